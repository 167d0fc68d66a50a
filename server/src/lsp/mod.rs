//! The language server.

pub(crate) fn serve() -> anyhow::Result<std::process::ExitCode> {
    anyhow::bail!("the language server is not built yet")
}
