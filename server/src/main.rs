fn main() -> std::process::ExitCode {
    hlsl_bindings::run()
}
