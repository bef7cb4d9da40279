fn main() -> std::process::ExitCode {
    strictest_cli::run(std::env::args_os()).into()
}
