//! A temporary folder, and the command line run inside it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;
use url::Url;

pub struct Tree {
    root: PathBuf,
    _folder: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Tree {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("shaders").tempdir().unwrap();
        let tree = Self { root: dunce::canonicalize(folder.path()).unwrap(), _folder: folder };
        files.iter().for_each(|(name, text)| tree.write(name, text));
        tree
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// A name with a colon is a URI already.
    pub fn uri(&self, name: &str) -> String {
        if name.contains(':') {
            return name.to_owned();
        }
        Url::from_file_path(self.path(name)).unwrap().into()
    }

    /// The reverse of [`Self::uri`].
    pub fn name(&self, uri: &str) -> String {
        let url = Url::parse(uri).unwrap();
        let path = url.to_file_path().ok().filter(|_| url.scheme() == "file");
        let name = path.as_ref().and_then(|path| path.strip_prefix(&self.root).ok());
        name.map_or(uri.to_owned(), |name| name.to_str().unwrap().replace('\\', "/"))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_hlsl-bindings"));
        command.args(arguments).current_dir(&self.root);
        command.env_remove("HLSL_BINDINGS_LOG").env("NO_COLOR", "1");
        command
    }

    /// The line is cut at spaces.
    pub fn run(&self, line: &str) -> Run {
        self.run_in("", line)
    }

    pub fn run_in(&self, folder: &str, line: &str) -> Run {
        let arguments: Vec<_> = line.split_whitespace().collect();
        let output = self.command(&arguments).current_dir(self.path(folder)).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(!stderr.contains("panicked"), "{stderr}");
        let stdout = String::from_utf8(output.stdout).unwrap();
        Run { code: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn findings(&self, arguments: &str) -> Vec<Value> {
        let run = self.run(&format!("check --format json {arguments}"));
        assert!(run.code < 2, "{run:?}");
        serde_json::from_str(&run.stdout).unwrap()
    }

    /// Each finding as `file:line rule`.
    pub fn check(&self, arguments: &str) -> Vec<String> {
        let brief = |it: &Value| {
            let (file, rule) = (it["file"].as_str().unwrap(), it["code"].as_str().unwrap());
            format!("{file}:{} {rule}", it["line"])
        };
        self.findings(arguments).iter().map(brief).collect()
    }

    /// The message of the only finding.
    #[track_caller]
    pub fn message(&self, arguments: &str) -> String {
        let findings = self.findings(arguments);
        assert_eq!(findings.len(), 1, "{findings:#?}");
        findings[0]["message"].as_str().unwrap().to_owned()
    }

    /// Asserts that the command exits with 2 and one line that holds `reason`.
    #[track_caller]
    pub fn refuses(&self, line: &str, reason: &str) {
        let run = self.run(line);
        assert_eq!((run.code, run.stderr.lines().count(), &*run.stdout), (2, 1, ""), "{run:?}");
        assert!(run.stderr.contains(reason), "{run:?}");
    }
}
