//! The `fleetmix` command.

fn main() -> std::process::ExitCode {
    fleetmix::cli::main()
}
