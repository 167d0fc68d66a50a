//! Starts the `hlsl-bindings` that is on `PATH`, and hands it the user's settings. It downloads nothing.

use zed_extension_api::serde_json::Value;
use zed_extension_api::settings::LspSettings;
use zed_extension_api::{
    Command, Extension, LanguageServerId, Result, Worktree, register_extension,
};

struct HlslBindings;

impl Extension for HlslBindings {
    fn new() -> Self {
        Self
    }

    fn language_server_command(
        &mut self,
        _: &LanguageServerId,
        worktree: &Worktree,
    ) -> Result<Command> {
        let command = worktree.which("hlsl-bindings").ok_or("hlsl-bindings is not on PATH")?;
        Ok(Command { command, args: vec!["server".to_owned()], env: Vec::new() })
    }

    fn language_server_workspace_configuration(
        &mut self,
        server: &LanguageServerId,
        worktree: &Worktree,
    ) -> Result<Option<Value>> {
        Ok(LspSettings::for_worktree(server.as_ref(), worktree)?.settings)
    }
}

register_extension!(HlslBindings);
