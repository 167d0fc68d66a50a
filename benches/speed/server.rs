//! Just enough of an editor to time the server. It reads on the measuring thread.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde_json::{Value, json};
use tower_lsp::lsp_types::Url;

pub struct Server {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    last_id: u64,
    pub has_indexed: bool,
}

fn uri(path: &Path) -> Result<String> {
    Url::from_file_path(path)
        .map(String::from)
        .map_err(|()| anyhow!("{} is not absolute", path.display()))
}

impl Server {
    pub fn start(folder: &Path) -> Result<Self> {
        let mut process = Command::new(crate::BINARY)
            .arg("server")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, output) =
            process.stdin.take().zip(process.stdout.take()).context("the server has pipes")?;
        let mut server =
            Self { process, input, output: BufReader::new(output), last_id: 0, has_indexed: false };
        let capabilities = json!({ "window": { "workDoneProgress": true }, "general": { "positionEncodings": ["utf-8"] } });
        server.request(
            "initialize",
            &json!({ "rootUri": uri(folder)?, "capabilities": capabilities }),
        )?;
        server.send(json!({ "method": "initialized", "params": {} }))?;
        Ok(server)
    }

    fn send(&mut self, mut message: Value) -> Result<()> {
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        Ok(self
            .input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }

    pub fn request(&mut self, method: &str, params: &Value) -> Result<()> {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({ "id": id, "method": method, "params": params }))?;
        let response =
            self.wait_for(|message| message["id"] == id && message.get("method").is_none())?;
        response.get("error").map_or(Ok(()), |error| Err(anyhow!("{method}: {error}")))
    }

    pub fn wait_until_indexed(&mut self) -> Result<()> {
        while !self.has_indexed {
            self.wait_for(|_| true)?;
        }
        Ok(())
    }

    fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        loop {
            let headers = self
                .output
                .by_ref()
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty());
            let length = headers
                .filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())
                .last();
            let mut body = vec![0; length.context("the server has ended")?];
            self.output.read_exact(&mut body)?;
            let message: Value = serde_json::from_slice(&body)?;
            self.has_indexed |= message["params"]["value"]["kind"] == "end";
            if let (Some(id), Some(_)) = (message.get("id"), message.get("method")) {
                self.send(json!({ "id": id, "result": null }))?;
            }
            if wanted(&message) {
                return Ok(message);
            }
        }
    }

    /// The resident memory, where the system tells it as Linux does.
    pub fn megabytes(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.process.id())).ok()?;
        let kilobytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))?
            .trim()
            .strip_suffix(" kB")?;
        Some(kilobytes.parse::<u64>().ok()? / 1024)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// Where a new declaration is typed.
pub enum Edit {
    /// In the last block at the margin, or else before all includes.
    LastFunction,
    /// In the first block after this text.
    After(String),
    /// A resource before all includes, each time on another register.
    Register,
}

pub struct Document {
    pub uri: String,
    /// As it was opened.
    pub text: String,
    version: usize,
}

impl Document {
    pub fn open(server: &mut Server, path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path).with_context(|| path.display().to_string())?;
        let document = Self { uri: uri(path)?, text, version: 0 };
        let item = json!({ "uri": document.uri, "languageId": "hlsl", "version": 0, "text": document.text });
        server.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": item } }),
        )?;
        document.wait_for_diagnostics(server, 0)?;
        Ok(document)
    }

    pub fn position(&self, offset: usize) -> Value {
        let before = &self.text[..offset];
        json!({ "line": before.matches('\n').count(), "character": offset - before.rfind('\n').map_or(0, |end| end + 1) })
    }

    /// Changes the code, not just a comment.
    pub fn type_something_new(&mut self, server: &mut Server, edit: &Edit) -> Result<()> {
        self.version += 1;
        let version = self.version;
        let constant = format!("static const uint probe{version} = {version};\n");
        let (offset, text) = match edit {
            Edit::LastFunction => (self.text.rfind("\n{").map_or(0, |at| at + 2), constant),
            Edit::After(text) => {
                let brace = |at: usize| Some(at + self.text[at..].find('{')? + 1);
                (self.text.find(text).and_then(brace).context("no block follows `--at`")?, constant)
            }
            Edit::Register => (0, format!("Texture2D probe : register(t{});\n", version + 100)),
        };
        let start = self.position(offset);
        let next_line =
            json!({ "line": start["line"].as_u64().map(|line| line + 1), "character": 0 });
        // Each edit replaces the one before it.
        let end = if version > 1 { &next_line } else { &start };
        let change = json!({ "range": { "start": start, "end": end }, "text": text });
        let params = json!({ "textDocument": { "uri": self.uri, "version": version }, "contentChanges": [change] });
        server.send(json!({ "method": "textDocument/didChange", "params": params }))?;
        self.wait_for_diagnostics(server, version)
    }

    fn wait_for_diagnostics(&self, server: &mut Server, version: usize) -> Result<()> {
        server
            .wait_for(|message| {
                message["params"]["uri"] == self.uri && message["params"]["version"] == version
            })
            .map(drop)
    }
}
