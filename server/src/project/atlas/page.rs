//! The map as one HTML page that needs nothing else.
//!
//! Invariant: the project's text enters the page only as JSON that holds no `<`, and the script puts
//! it in text nodes. The script and the styles lie with the extension, whose linters check them.

use super::Atlas;

const SCRIPT: &str = include_str!("../../../../editors/vscode/page/page.js");
const STYLE: &str = include_str!("../../../../editors/vscode/page/page.css");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

impl Atlas {
    pub(crate) fn page(&self) -> serde_json::Result<String> {
        let data = serde_json::to_string(self)?.replace('<', r"\u003c");
        Ok(format!(
            r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Project Map</title>
<style>
{STYLE}</style>
</head>
<body>
<noscript>This page needs scripts. <code>hlsl-bindings map</code> prints the same as text.</noscript>
<script type="application/json" id="atlas">{data}</script>
<script type="module">
{SCRIPT}</script>
</body>
</html>
"#
        ))
    }
}
