//! Shows how time and memory grow with each dimension of a generated project.
//!
//! The sizes take turns, so that a machine whose speed drifts slows them all alike.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use crate::project::{self, Size};
use crate::server::{Document, Edit, Server};
use crate::timing::{Times, time_check, timed};

const ROUNDS: usize = 5;
const EDITS_PER_ROUND: usize = 40;

struct Subject {
    root: PathBuf,
    checks: Times,
    /// In the entry point, and in a function that it reaches through others.
    edits: [Times; 2],
    megabytes: Option<u64>,
    _folder: TempDir,
}

impl Subject {
    fn generate(size: Size) -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let root = dunce::canonicalize(folder.path())?;
        project::write(&root, size)?;
        Ok(Self {
            root,
            checks: Times::default(),
            edits: Default::default(),
            megabytes: None,
            _folder: folder,
        })
    }

    fn take_turn(&mut self) -> Result<()> {
        self.checks.push(time_check(&self.root, &self.root)?);
        let mut server = Server::start(&self.root)?;
        server.wait_until_indexed()?;
        for (file, times) in
            [project::FIRST_SHADER, project::DEEPEST_HEADER].iter().zip(&mut self.edits)
        {
            let mut document = Document::open(&mut server, &self.root.join(file))?;
            for _ in 0..EDITS_PER_ROUND {
                times
                    .push(timed(|| document.type_something_new(&mut server, &Edit::LastFunction))?);
            }
        }
        self.megabytes = self.megabytes.max(server.megabytes());
        Ok(())
    }

    fn figures(&self) -> [f64; 4] {
        let megabytes = self.megabytes.map_or(f64::NAN, |megabytes| megabytes as f64);
        let [entry, callee] = self.edits.each_ref().map(|it| it.percentile(50));
        [self.checks.percentile(50), entry, callee, megabytes]
    }
}

pub fn measure() -> Result<()> {
    let subjects = project::SIZES.iter().map(|(_, size)| Subject::generate(*size));
    let mut subjects = subjects.collect::<Result<Vec<_>>>()?;
    for _ in 0..ROUNDS {
        subjects.iter_mut().try_for_each(Subject::take_turn)?;
    }
    let titles = ["check, ms", "edit of main, ms", "of a callee, ms", "memory, MB"];
    println!("{:26}{}", "", titles.map(|it| format!("{it:>20}")).concat());
    let usual = subjects[0].figures();
    for ((name, _), subject) in project::SIZES.iter().zip(&subjects) {
        let cells = subject.figures().into_iter().zip(usual);
        let cells = cells.map(|(figure, usual)| format!("{figure:12.1} {:6.1}x", figure / usual));
        println!("{name:26}{}", cells.collect::<String>());
    }
    Ok(())
}
