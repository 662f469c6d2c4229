# Short names for the README's commands. All use the release profile, so HiGHS is built once.
SCENARIO = scenarios/chat.yaml

.PHONY: plan test install ci

plan:
	.ci/cargo run --release -- plan $(SCENARIO)

test:
	.ci/cargo test --release

install:
	.ci/cargo install --locked --path .

ci:
	.ci/run
