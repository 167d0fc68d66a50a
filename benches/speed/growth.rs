//! Shows how time and memory grow with each dimension of a generated project.
//!
//! The sizes take turns, so that a machine whose speed drifts slows them all alike.

use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;

use crate::project::{self, Size};
use crate::server::{Document, Edit, Server};
use crate::timing::{Times, time_check, timed};

const ROUNDS: usize = 7;
const EDITS_PER_ROUND: usize = 15;

struct Subject {
    root: PathBuf,
    checks: Times,
    edits: Times,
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
            edits: Times::default(),
            megabytes: None,
            _folder: folder,
        })
    }

    fn take_turn(&mut self) -> Result<()> {
        self.checks.push(time_check(&self.root, &self.root)?);
        let mut server = Server::start(&self.root)?;
        server.wait_until_indexed()?;
        let mut document = Document::open(&mut server, &self.root.join(project::FIRST_SHADER))?;
        for _ in 0..EDITS_PER_ROUND {
            self.edits
                .push(timed(|| document.type_something_new(&mut server, &Edit::LastFunction))?);
        }
        self.megabytes = self.megabytes.max(server.megabytes());
        Ok(())
    }

    fn figures(&self) -> [f64; 3] {
        let megabytes = self.megabytes.map_or(f64::NAN, |megabytes| megabytes as f64);
        [self.checks.percentile(50), self.edits.percentile(50), megabytes]
    }
}

pub fn measure() -> Result<()> {
    let subjects = project::SIZES.iter().map(|(_, size)| Subject::generate(*size));
    let mut subjects = subjects.collect::<Result<Vec<_>>>()?;
    for _ in 0..ROUNDS {
        subjects.iter_mut().try_for_each(Subject::take_turn)?;
    }
    println!("{:26}{:>20}{:>20}{:>20}", "", "check, ms", "edit, ms", "memory, MB");
    let usual = subjects[0].figures();
    for ((name, _), subject) in project::SIZES.iter().zip(&subjects) {
        let cells = subject.figures().into_iter().zip(usual);
        let cells = cells.map(|(figure, usual)| format!("{figure:12.1} {:6.1}x", figure / usual));
        println!("{name:26}{}", cells.collect::<String>());
    }
    Ok(())
}
