//! Takes times and sums them up.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

#[derive(Default)]
pub struct Times(Vec<Duration>);

impl Times {
    pub fn push(&mut self, time: Duration) {
        self.0.push(time);
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// In milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort();
        sorted
            .get(sorted.len() * percent / 100)
            .map_or(f64::NAN, |time| time.as_secs_f64() * 1000.0)
    }
}

impl FromIterator<Duration> for Times {
    fn from_iter<I: IntoIterator<Item = Duration>>(times: I) -> Self {
        Self(Vec::from_iter(times))
    }
}

pub fn timed(work: impl FnOnce() -> Result<()>) -> Result<Duration> {
    let start = Instant::now();
    work().map(|()| start.elapsed())
}

/// One run of `check`, as a new process.
pub fn time_check(folder: &Path, path: &Path) -> Result<Duration> {
    let mut command = Command::new(crate::BINARY);
    command.arg("check").arg(path).current_dir(folder).stdout(Stdio::null()).stderr(Stdio::null());
    timed(|| {
        let status = command.status()?;
        ensure!(
            matches!(status.code(), Some(0 | 1)),
            "`check {}` failed: {status}",
            path.display()
        );
        Ok(())
    })
}
