//! What is kept of a build's declarations, used or not.
//!
//! Hundreds of shaders read the same header to the same effect, so equal lists are stored once.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Spot;
use crate::analysis::{Analysis, Unit};
use crate::shader::ResourceId;
use crate::source::{Location, Mover, Placed, placed};

/// A build's declarations, in one list for each file.
pub(in crate::project) type Declarations = Vec<Arc<[Declaration]>>;

#[derive(Clone)]
pub(crate) struct Declaration {
    pub(crate) name: String,
    pub(crate) type_name: String,
    pub(crate) site: Location,
    /// `None` where only an entry point decides it, or it is unknown.
    pub(crate) spot: Option<Spot>,
}

placed!(Declaration { site; name, type_name, spot });

#[derive(Default)]
pub(in crate::project) struct DeclarationPool(Mutex<FxHashMap<u64, Weak<[Declaration]>>>);

impl Declaration {
    /// Another text of the file makes another declaration, since the lines may have moved.
    fn identity(&self) -> impl Eq + Hash + use<'_> {
        (&self.name, &self.type_name, Arc::as_ptr(&self.site.file), self.site.range, self.spot)
    }
}

impl PartialEq for Declaration {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Declaration {}

impl Hash for Declaration {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl DeclarationPool {
    pub(in crate::project) fn of(&self, analysis: &Analysis) -> Declarations {
        let all = Vec::from_iter(analysis.units.iter().flat_map(declared_in));
        let (mut by_file, mut seen) = (BTreeMap::<_, Vec<_>>::new(), FxHashSet::default());
        for declaration in all.iter().filter(|it| seen.insert(*it)) {
            by_file.entry(declaration.site.file.path().as_os_str()).or_default().push(declaration);
        }
        by_file.into_values().map(|list| self.share(&list)).collect()
    }

    pub(in crate::project) fn moved(
        &self,
        all: &Declarations,
        mover: &mut Mover<'_>,
    ) -> Option<Declarations> {
        let moved = |list: &Arc<[Declaration]>| {
            if list.first().is_none_or(|it| !mover.concerns(&it.site)) {
                return Some(Arc::clone(list));
            }
            let list = list.iter().map(|it| it.moved(mover)).collect::<Option<Vec<_>>>()?;
            Some(self.share(&Vec::from_iter(&list)))
        };
        all.iter().map(moved).collect()
    }

    fn share(&self, list: &[&Declaration]) -> Arc<[Declaration]> {
        let (hash, mut pool) = (FxBuildHasher.hash_one(list), self.0.lock());
        let known = pool.get(&hash).and_then(Weak::upgrade);
        known.filter(|known| known.iter().eq(list.iter().copied())).unwrap_or_else(|| {
            // Typing leaves a dead list behind at each key.
            if pool.len() == pool.capacity() {
                pool.retain(|_, it| it.strong_count() > 0);
            }
            let new = Arc::from_iter(list.iter().copied().cloned());
            pool.insert(hash, Arc::downgrade(&new));
            new
        })
    }
}

fn declared_in(unit: &Unit) -> impl Iterator<Item = Declaration> {
    let declare = |id: ResourceId, name: &str, spot| Declaration {
        name: name.to_owned(),
        type_name: unit.shader.type_name(&unit.shader.resources[id]),
        site: unit.name_location(id),
        spot,
    };
    let registers = unit.shader.resources.iter_enumerated().filter_map(move |(id, resource)| {
        Some(declare(id, &resource.name, unit.declared_register(id)?.slot().map(Spot::from)))
    });
    let descriptors = unit.descriptors.iter().filter_map(move |descriptor| {
        Some(declare(descriptor.resource()?, &descriptor.name, descriptor.place.map(Spot::from)))
    });
    registers.chain(descriptors)
}
