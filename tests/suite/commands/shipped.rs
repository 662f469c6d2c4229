//! Everything that ships as an example works: scenarios, programs, the docs and `--help`.

use super::*;

#[path = "../../../examples/compare.rs"]
mod compare;
#[path = "../../../examples/estimate.rs"]
mod estimate;
#[path = "../../../examples/plan.rs"]
mod plan;

/// The first plan will do, since these tests are of the inputs and not of the search.
fn assert_plans(desk: &Desk, scenario: &Path) {
    let text = desk.text(&format!("plan {} --gap 100%", quoted(scenario)));
    assert_has(&text, "Total cost $");
    assert_fits(&text);
    assert!(!text.contains("NaN") && !text.contains("$0 "), "{text}");
}

#[test]
fn every_scenario_plans() {
    let scenarios = files_in(root().join("scenarios"), "yaml");
    assert!(scenarios.len() >= 3);
    for scenario in &scenarios {
        assert_plans(&Desk::new(), scenario);
    }
}

#[test]
fn every_example_runs() {
    let programs = [
        ("compare", compare::main as fn() -> _),
        ("estimate", estimate::main),
        ("plan", plan::main),
    ];
    let files = files_in(root().join("examples"), "rs");
    let names: Vec<_> = files.iter().map(|file| file.file_stem().unwrap()).collect();
    assert_eq!(names, programs.map(|(name, _)| name));
    for (name, main) in programs {
        main().unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

fn pages() -> Vec<PathBuf> {
    [files_in(root(), "md"), files_in(root().join("docs"), "md")].concat()
}

/// The fenced blocks of one language in a page.
fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2);
    fenced
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into()))
        .collect()
}

/// The arguments of each line that runs `fleetmix`, without any redirection or remark.
fn invocations(script: &str) -> Vec<String> {
    let script = script.replace("\\\n", "");
    let lines = script.lines().filter_map(|line| line.trim().strip_prefix("fleetmix "));
    let bare = |line: &str| {
        let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
        [" #", " >", " |", " &&"]
            .iter()
            .fold(line.as_str(), |line, end| line.split(end).next().unwrap())
            .into()
    };
    lines.map(bare).collect()
}

#[test]
fn every_whole_scenario_in_the_docs_plans() {
    let is_whole = |block: &String| {
        block.lines().any(|line| line.starts_with("workloads:") || line.starts_with("jobs:"))
    };
    let whole: Vec<_> =
        pages().iter().flat_map(|page| blocks(page, "yaml")).filter(is_whole).collect();
    assert!(!whole.is_empty());
    for scenario in &whole {
        let desk = Desk::with(scenario);
        let ran = desk.run("plan s.yaml --gap 100% --format json");
        assert_eq!(ran.status, 0, "{scenario}\n{}", ran.err);
    }
}

#[test]
fn the_first_plan_can_be_followed_step_by_step() {
    let page = root().join("docs/first-plan.md");
    let desk = Desk::new();
    let mut scenario = String::new();
    for block in blocks(&page, "yaml") {
        scenario += &format!("{block}\n");
    }
    fs::write(desk.path("chat.yaml"), scenario).unwrap();
    let steps = invocations(&blocks(&page, "sh").join("\n"));
    assert!(steps.len() >= 5);
    for step in &steps {
        assert_ne!(desk.text(step), "", "{step}");
    }
    assert!(desk.path("review/report.html").exists());
}

#[test]
fn every_command_in_the_docs_and_the_help_has_real_flags() {
    let desk = Desk::new();
    let help = desk.text("--help");
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands = listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let mut scripts: Vec<_> = pages().iter().flat_map(|page| blocks(page, "sh")).collect();
    let manual = fs::read_to_string(root().join("docs/commands.md")).unwrap();
    for command in commands.filter(|command| !["", "help"].contains(command)) {
        let help = desk.text(&format!("{command} --help"));
        assert!(manual.contains(&format!("`{command}")), "docs/commands.md leaves out {command}");
        let examples =
            help.split_once("Examples:").unwrap_or_else(|| panic!("{command} has no examples")).1;
        // Three spaces or more part an example from its remark.
        let lines = examples.replace("\\\n", "");
        scripts.extend(
            lines.lines().filter_map(|line| line.trim().split("   ").next()).map(String::from),
        );
    }
    for arguments in scripts.iter().flat_map(|script| invocations(script)) {
        // Arguments are parsed in order, so a bad one is reported before help is reached.
        desk.text(&format!("{arguments} --help"));
    }
}
