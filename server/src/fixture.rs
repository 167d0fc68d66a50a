//! Shaders for tests, written as one string.
//!
//! An optional first line `// flags: ...` gives DXC's flags, and `//- /name` starts a file. The root
//! is `/main.hlsl`, which is also the name of text that has no header. A line `// compiler: dxc-1.9`
//! gives that setting.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::{Analysis, Cache, Detail, Environment, FileRole, STACK_BYTES, analyze};
use crate::options::{Flags, Options};
use crate::rules::{Finding, judge};
use crate::source::{Cancel, Cancelled, Files, Include, IncludeError, SourceFile};

const ROOT: &str = "/main.hlsl";

pub(crate) struct Fixture {
    pub(crate) files: Vec<Arc<SourceFile>>,
    #[cfg(test)]
    pub(crate) flags: Vec<String>,
    pub(crate) options: Options,
}

impl Fixture {
    pub(crate) fn parse(text: &str) -> Self {
        let text = text.strip_prefix('\n').unwrap_or(text);
        let flags =
            text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
        let flags: Vec<_> = flags
            .split_whitespace()
            .take_while(|word| !word.starts_with("//"))
            .map(str::to_owned)
            .collect();
        let mut parts = text.split("//- ");
        let unnamed = parts.next().map(|text| SourceFile::new(ROOT, text));
        let named = parts
            .filter_map(|part| part.split_once('\n'))
            .map(|(path, text)| SourceFile::new(path.trim(), text));
        let mut files: Vec<_> = named.collect();
        if files.iter().all(|file| file.path() != Path::new(ROOT)) {
            files.extend(unnamed);
        }
        let compiler = text.lines().find_map(|line| line.strip_prefix("// compiler: "));
        let mut reader =
            Flags::for_compiler(compiler.map(|name| name.parse().expect("it names a compiler")));
        reader.read(&flags, Path::new("/")).expect("the flags are valid");
        Self {
            files,
            #[cfg(test)]
            flags,
            options: reader.into_options(),
        }
    }

    pub(crate) fn root(&self) -> &Arc<SourceFile> {
        self.files
            .iter()
            .find(|file| file.path() == Path::new(ROOT))
            .expect("every fixture has a root")
    }

    #[cfg(test)]
    pub(crate) fn analyze(&self) -> Analysis {
        self.analyze_with(&Cache::default())
    }

    #[cfg(test)]
    pub(crate) fn analyze_with(&self, cache: &Cache) -> Analysis {
        self.judge(cache, Detail::Exact).0
    }

    pub(crate) fn judge(&self, cache: &Cache, detail: Detail) -> (Analysis, Vec<Finding>) {
        self.within(cache, detail, |environment| {
            judge(analyze(self.root(), FileRole::Shader, &self.options, environment)?, environment)
        })
    }

    pub(crate) fn within<T: Send>(
        &self,
        cache: &Cache,
        detail: Detail,
        work: impl FnOnce(Environment<'_>) -> Result<T, Cancelled> + Send,
    ) -> T {
        let work = || {
            work(Environment {
                files: self,
                cache,
                cancel: &Cancel::default(),
                detail,
                uptake: None,
            })
        };
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        std::thread::scope(|scope| {
            thread.spawn_scoped(scope, work).expect("a thread starts").join()
        })
        .expect("the analysis does not panic")
        .expect("nothing cancels it")
    }
}

impl Files for Fixture {
    fn include(&self, include: &Include<'_>) -> Result<Arc<SourceFile>, IncludeError> {
        let path = Path::new("/").join(include.name);
        self.files.iter().find(|file| file.path() == path).cloned().ok_or(IncludeError::NotFound)
    }
}
