//! Has root signatures follow the resources that move, in shaders and in the host's C++.

use std::collections::BTreeMap;
use std::path::PathBuf;

use text_size::{TextRange, TextSize};

use crate::ide::View;
use crate::ide::actions::Action;
use crate::ide::rewrite::{Edit, Reach};
use crate::ide::signature_edit::Growth;
use crate::ide::users::User;
use crate::ide::wording::counted;
use crate::preprocess::integer_literal;
use crate::rootsig::{Clause, Relocation, RootSignature, TextEdit};
use crate::source::{Location, Token};
use crate::target::{Signature, SignatureOrigin};

type Way = fn(&RootSignature, &[Relocation]) -> Option<Vec<TextEdit>>;

/// The signatures that feed the user's resource.
pub(super) fn serving<'u, 'a>(user: &'u User<'a>) -> impl Iterator<Item = &'a Signature> + 'u {
    let layouts = user.interface.layout.iter().chain(&user.interface.host_layouts);
    layouts.filter_map(|layout| {
        Some(layout.fit(&user.binding, user.interface.stage).covering()?.signature)
    })
}

/// Equal for a signature that several builds have each read.
pub(super) fn identity(signature: &Signature) -> (u64, PathBuf, TextSize) {
    let start = signature.locate(TextRange::default());
    (signature.fingerprint.bits(), start.file.path().to_owned(), start.range.start())
}

impl<'a> View<'a> {
    /// The action with the signatures renumbered, and else with their old registers kept as well.
    pub(super) fn with_signatures(
        self,
        action: &Action,
        users: &[User<'a>],
        moves: &[Relocation],
    ) -> Vec<Action> {
        let signatures =
            BTreeMap::from_iter(users.iter().flat_map(serving).map(|it| (identity(it), it)));
        let object = match signatures.len() {
            0 => return Vec::new(),
            1 => "the root signature".to_owned(),
            count => counted(count as u64, "root signature"),
        };
        let ways: [(Way, _); 2] = [
            (RootSignature::relocate, None),
            (RootSignature::alias, Some("the old registers stay for other shaders")),
        ];
        let follow = |(way, note): (Way, Option<&str>)| {
            let mut action = Action { keeps_feeds: true, ..action.clone() };
            action.heading += &format!(" and update {object}");
            action.notes.extend(note.map(str::to_owned));
            for signature in signatures.values() {
                let edits = match signature.origin {
                    SignatureOrigin::Code => {
                        in_host(signature, moves).filter(|_| note.is_none())?
                    }
                    _ => self.in_literals(signature, way(&signature.parsed, moves)?)?,
                };
                // Signatures may share a macro.
                let new = Vec::from_iter(edits.into_iter().filter(|it| !action.edits.contains(it)));
                action.edits.extend(new);
            }
            Some(action)
        };
        ways.into_iter().filter_map(follow).collect()
    }

    fn in_literals(self, signature: &Signature, changes: Vec<TextEdit>) -> Option<Vec<Edit>> {
        let mut edits = self.edit_signature(signature, changes, Growth::None)?;
        let in_strings = edits.iter_mut().filter(|edit| edit.reach == Reach::Signatures);
        in_strings.for_each(|edit| edit.reach = Reach::SignatureUsers);
        Some(edits)
    }
}

/// Only whole clauses can move, and only where their numbers are written out.
fn in_host(signature: &Signature, moves: &[Relocation]) -> Option<Vec<Edit>> {
    let clauses = signature.parsed.clauses.iter();
    let edits = clauses.map(|clause| clause_in_host(signature, clause, moves));
    Some(edits.collect::<Option<Vec<_>>>()?.concat())
}

fn clause_in_host(
    signature: &Signature,
    clause: &Clause,
    moves: &[Relocation],
) -> Option<Vec<Edit>> {
    let (old, new, mut edits) = (clause.slot, clause.relocated(moves)?, Vec::new());
    let register = signature.locate(clause.register_range);
    let renumber = |place: Location, old: u32, new: u32| {
        (integer_literal(place.text()) == Some(old.into()))
            .then(|| Edit::replace(place, new.to_string()))
    };
    if old.range != new.range {
        edits.push(renumber(register.clone(), old.range.lower(), new.range.lower())?);
    }
    if old.space != new.space {
        // In Direct3D's structs and helpers, the space comes right after the register.
        let tokens = &register.file.lexed().tokens;
        let after = &tokens[tokens.partition_point(|it| it.range.start() < register.range.end())..];
        let text = |token: &Token| &register.file.text()[token.range];
        let is_in_order = clause.parameter().is_some();
        edits.push(match after {
            [end, ..] if is_in_order && text(end) == ")" => {
                Edit::after(register.clone(), format!(", {}", new.space))
            }
            [comma, space, end, ..]
                if is_in_order && text(comma) == "," && matches!(text(end), "," | ")" | "}") =>
            {
                renumber(Location::new(&register.file, space.range), old.space, new.space)?
            }
            _ => {
                let value = signature.locate(signature.parsed.space_range(clause)?);
                renumber(value, old.space, new.space)?
            }
        });
    }
    Some(edits)
}
