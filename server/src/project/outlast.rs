//! Makes an outdated result current with no analysis, where no edit has touched what it uses.
//!
//! Invariant: such a result holds no place in an earlier text.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Project;
use super::results::{Standing, VariantResult};
use crate::rules::Finding;
use crate::source::{Mover, Placed, Shift, SourceFile};

/// While someone types, results lag behind by different numbers of versions.
const KEPT_SHIFTS: usize = 8;

/// The latest comparisons of two texts, since hundreds of builds ask for the same one.
#[derive(Default)]
pub(super) struct Shifts(Mutex<VecDeque<Arc<Compared>>>);

struct Compared {
    files: [Arc<SourceFile>; 2],
    shift: Option<Shift>,
}

impl Shifts {
    fn between(&self, files: [Arc<SourceFile>; 2]) -> Arc<Compared> {
        let mut known = self.0.lock();
        let is_same =
            |it: &&Arc<Compared>| it.files.iter().zip(&files).all(|(a, b)| Arc::ptr_eq(a, b));
        known.iter().find(is_same).cloned().unwrap_or_else(|| {
            let new = Arc::new(Compared { shift: Shift::between(&files[0], &files[1]), files });
            known.truncate(KEPT_SHIFTS - 1);
            known.push_front(Arc::clone(&new));
            new
        })
    }
}

impl Project {
    pub(super) fn outlast(&self, old: &VariantResult) -> Option<VariantResult> {
        let mut result =
            (old.uptake.is_some() && old.standing == Standing::Due).then(|| old.clone())?;
        for path in std::mem::take(&mut result.edited) {
            let uptake = result.uptake.take()?;
            let compared =
                self.shifts.between([Arc::clone(uptake.text_of(&path)?), self.read(&path).ok()?]);
            let shift = compared.shift.as_ref()?;
            result.uptake = Some(Arc::new(uptake.after(shift)?));
            let mut mover = Mover::new(shift);
            // A message may quote the text at any of its places.
            if result.findings.iter().flat_map(Finding::places).any(|it| mover.concerns(it)) {
                return None;
            }
            result.declarations = self.declarations.moved(&result.declarations, &mut mover)?;
            result.interfaces = result.interfaces.moved(&mut mover)?;
        }
        Some(VariantResult { standing: Standing::Current, ..result })
    }
}
