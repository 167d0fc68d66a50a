//! What the client can do, and what we therefore offer it.

use line_index::WideEncoding;
use tower_lsp::lsp_types::{
    ClientCapabilities, CodeActionKind, CodeActionOptions, CodeLensOptions, CompletionOptions,
    MarkupKind, OneOf, PositionEncodingKind, ServerCapabilities, TextDocumentSyncKind,
    TextDocumentSyncOptions, WorkspaceFoldersServerCapabilities, WorkspaceServerCapabilities,
};

use super::text::Encoding;

#[derive(Clone, Copy, Debug)]
pub(super) struct Abilities {
    pub(super) encoding: Encoding,
    pub(super) reads_markdown: bool,
    pub(super) refreshes_hints: bool,
    pub(super) refreshes_lenses: bool,
    pub(super) shows_progress: bool,
    pub(super) answers_configuration: bool,
    pub(super) registers_configuration: bool,
    pub(super) registers_watchers: bool,
    pub(super) takes_versioned_edits: bool,
    pub(super) nests_symbols: bool,
}

impl Abilities {
    pub(super) fn of(client: &ClientCapabilities) -> Self {
        let workspace = client.workspace.clone().unwrap_or_default();
        let document = client.text_document.clone().unwrap_or_default();
        let offered = client.general.iter().flat_map(|it| &it.position_encodings).flatten();
        let mut known = offered.filter_map(|kind| match kind.as_str() {
            "utf-8" => Some(Encoding::Utf8),
            "utf-16" => Some(Encoding::Wide(WideEncoding::Utf16)),
            "utf-32" => Some(Encoding::Wide(WideEncoding::Utf32)),
            _ => None,
        });
        let yes = |flag: Option<bool>| flag == Some(true);
        Self {
            encoding: known.next().unwrap_or(Encoding::Wide(WideEncoding::Utf16)),
            reads_markdown: (document.hover.and_then(|it| it.content_format))
                .is_none_or(|formats| formats.contains(&MarkupKind::Markdown)),
            refreshes_hints: yes(workspace.inlay_hint.and_then(|it| it.refresh_support)),
            refreshes_lenses: yes(workspace.code_lens.and_then(|it| it.refresh_support)),
            shows_progress: yes(client.window.as_ref().and_then(|it| it.work_done_progress)),
            answers_configuration: yes(workspace.configuration),
            registers_configuration: yes(workspace
                .did_change_configuration
                .and_then(|it| it.dynamic_registration)),
            registers_watchers: yes(workspace
                .did_change_watched_files
                .and_then(|it| it.dynamic_registration)),
            takes_versioned_edits: yes(workspace.workspace_edit.and_then(|it| it.document_changes)),
            nests_symbols: yes(document
                .document_symbol
                .and_then(|it| it.hierarchical_document_symbol_support)),
        }
    }

    pub(super) fn offer(self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![
                CodeActionKind::QUICKFIX,
                CodeActionKind::REFACTOR_REWRITE,
            ]),
            ..Default::default()
        };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        ServerCapabilities {
            position_encoding: Some(match self.encoding {
                Encoding::Utf8 => PositionEncodingKind::UTF8,
                Encoding::Wide(WideEncoding::Utf16) => PositionEncodingKind::UTF16,
                Encoding::Wide(_) => PositionEncodingKind::UTF32,
            }),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            code_lens_provider: Some(CodeLensOptions { resolve_provider: Some(false) }),
            completion_provider: Some(CompletionOptions {
                // Editors close the list at a blank, and inside a string never open it by themselves.
                trigger_characters: Some(["(", ",", "=", "|", " ", "\""].map(String::from).into()),
                ..Default::default()
            }),
            definition_provider: Some(OneOf::Left(true)),
            references_provider: Some(OneOf::Left(true)),
            document_highlight_provider: Some(OneOf::Left(true)),
            document_symbol_provider: Some(OneOf::Left(true)),
            workspace_symbol_provider: Some(OneOf::Left(true)),
            code_action_provider: Some(actions.into()),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                file_operations: None,
            }),
            ..Default::default()
        }
    }
}
