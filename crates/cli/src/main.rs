//! The `mashair` command.

fn main() -> std::process::ExitCode {
    mashair_cli::run(std::env::args_os()).into()
}
