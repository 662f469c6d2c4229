//! Arguments, progress and exit status: the only module that prints.

/// Runs the command line.
pub fn main() -> std::process::ExitCode {
    std::process::ExitCode::FAILURE
}
