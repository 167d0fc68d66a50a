//! A small interpreter of C++, which runs the functions of one file on values that may be unknown.
//!
//! Each function that nothing in the file calls is run once, with unknown arguments. Calls into the
//! project are followed, and the calls of Direct3D and Vulkan that make layouts and pipelines are
//! recorded. Members and globals that a run has not written are [`Value::Stored`], and are matched
//! with what other runs leave there only at the end, so the order of the runs does not matter.
//!
//! Invariant: what is not understood becomes unknown, and never stays as it was.

mod call;
mod construct;
mod direct3d;
mod expression;
mod foreign;
mod library;
mod measure;
mod measure_class;
mod memory;
mod names;
mod overload;
mod record;
mod relevance;
mod shaders;
mod signature;
mod size;
mod statement;
mod supply;
mod types;
mod value;
mod vulkan;

use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use self::measure::Measured;
use self::memory::{Memory, State};
use self::names::Variable;
use self::overload::Prototype;
use self::types::{Declared, Type};
use self::value::{Address, Operand, Origin, Place, Trace, Value};
use super::cpp::{self, Function, Goal, Scope, ScopeId, ScopeKind, Simple, Unit};
use super::reading::Reading;
use super::{HostStruct, Program, Structs};
use crate::source::{Cancel, Cancelled, Files, Include, IncludeError, SourceFile, Symbol, Tokens};

/// The expressions and blocks that one run may evaluate, and all runs of a file together.
const MAX_RUN_STEPS: usize = 400_000;
const MAX_FILE_STEPS: usize = 2_000_000;
/// A run ends once it has recorded nothing for this long. Only loops inside loops get there.
const MAX_IDLE_RUN_STEPS: usize = 50_000;
/// Joining this many values where paths meet takes as long as a step, and counts as one.
const JOINS_PER_STEP: usize = 8;
const MAX_NESTING: usize = 400;

/// Indices into [`Machine::units`].
const PRELUDE: usize = 0;
const MAIN: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct ScopeRef {
    unit: usize,
    id: ScopeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct FunctionRef {
    unit: usize,
    index: usize,
}

#[derive(Clone)]
enum Local {
    Variable(Operand),
    Type(Type),
    Scope(ScopeRef),
}

/// A lambda. It sees its surroundings by reference, whatever it captures.
#[derive(Clone)]
struct Closure {
    tokens: Tokens,
    scope: ScopeRef,
    locals: Vec<(Symbol, Local)>,
    usings: Vec<ScopeRef>,
    this: Option<Operand>,
}

/// The states that wait at the end of a loop or a `switch`, and at the end of a loop's body.
#[derive(Default)]
struct Jumps {
    is_loop: bool,
    breaks: Vec<State>,
    continues: Vec<State>,
}

struct Frame {
    number: u32,
    scope: ScopeRef,
    function: Option<FunctionRef>,
    this: Option<Operand>,
    locals: Vec<(Symbol, Local)>,
    usings: Vec<ScopeRef>,
    /// The call that it answers.
    call: Origin,
    /// Its values count as written at that call: it runs the prelude, or a default argument.
    is_transparent: bool,
    statement: Tokens,
    result: Declared,
    returns: Vec<(State, Operand)>,
    jumps: Vec<Jumps>,
}

/// What is known of the text, whichever function is run.
#[derive(Default)]
struct Caches {
    syntax: FxHashMap<(usize, Tokens, Goal), Option<Rc<Simple>>>,
    bases: FxHashMap<ScopeRef, Rc<[ScopeRef]>>,
    /// By unit and the token of the name.
    variables: FxHashMap<(usize, usize), Variable>,
    prototypes: FxHashMap<FunctionRef, Rc<Prototype>>,
    definitions: FxHashMap<FunctionRef, Option<FunctionRef>>,
    relevance: FxHashMap<FunctionRef, bool>,
    /// The functions that have run for long to no purpose.
    idlers: FxHashSet<FunctionRef>,
    measured: FxHashMap<ScopeRef, Option<Measured>>,
    /// Whether a unit has a name anywhere.
    mentions: FxHashMap<(usize, &'static str), bool>,
}

#[derive(Default)]
struct Run {
    steps_left: usize,
    /// Counts the writes to descriptions of layouts and pipelines, and of their handles.
    layout_work: usize,
    /// How much the reading held when it was last seen to grow, and the steps that were left then.
    last_news: (usize, usize),
    /// `exit` was called in the statement that is running.
    has_exited: bool,
    globals: FxHashMap<u64, Operand>,
    /// The class whose method the run started in, then its bases.
    owners: Vec<u64>,
    /// Those of the call that is being made.
    type_arguments: Vec<Type>,
    /// Holds the root signatures in force.
    command_lists: Option<Place>,
    /// Holds what is set on Direct3D 11's device context.
    slots: Option<Place>,
}

/// What a file is run for, which decides the functions that are worth running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Layouts,
    Supplies,
}

/// Nearly every step copies one. Counting them apart keeps threads off each other's counts.
type HeldUnit = Rc<Arc<Unit>>;

struct Machine<'a> {
    program: &'a Program<'a>,
    purpose: Purpose,
    units: Vec<HeldUnit>,
    caches: Caches,
    entered: FxHashSet<FunctionRef>,
    run: Run,
    memory: Memory,
    /// The frames that wait for `current` to return.
    frames: Vec<Frame>,
    current: Frame,
    frame_count: u32,
    nesting: usize,
    reading: Reading,
}

struct NoFiles;

impl Files for NoFiles {
    fn include(&self, _: &Include<'_>) -> Result<Arc<SourceFile>, IncludeError> {
        Err(IncludeError::NotFound)
    }
}

fn prelude(purpose: Purpose) -> Result<Arc<Unit>, Cancelled> {
    const TEXTS: [&str; 3] = [
        include_str!("../prelude/direct3d.hpp"),
        include_str!("../prelude/vulkan.hpp"),
        include_str!("../prelude/supply.hpp"),
    ];
    static UNITS: [OnceLock<Result<Arc<Unit>, Cancelled>>; 2] = [const { OnceLock::new() }; 2];
    let texts = if purpose == Purpose::Supplies { &TEXTS[..] } else { &TEXTS[..2] };
    let read = || {
        Unit::read(&SourceFile::new("<api>", texts.concat()), &NoFiles, &Cancel::default())
            .map(Arc::new)
    };
    UNITS[purpose as usize].get_or_init(read).clone()
}

/// The layouts of the structs that a unit has from one file.
pub(super) fn structs(
    unit: &Arc<Unit>,
    file: &Path,
    program: &Program<'_>,
) -> Result<Structs, Cancelled> {
    let (mut machine, mut all) =
        (Machine::new(Arc::clone(unit), Purpose::Layouts, program)?, Vec::new());
    let mut steps_left = MAX_FILE_STEPS;
    for (id, scope) in unit.outline.scopes() {
        let brace = unit.code.locate(&(scope.head.end..scope.head.end + 1));
        if scope.kind != ScopeKind::Class
            || scope.data.is_empty()
            || scope.template.is_some()
            || brace.file.path() != file
        {
            continue;
        }
        let (class, steps) = (ScopeRef { unit: MAIN, id }, steps_left.min(MAX_RUN_STEPS));
        (machine.memory, machine.run) =
            (Memory::default(), Run { steps_left: steps, ..Run::default() });
        let locals = Some(machine.local_types(class)).filter(|it| !it.is_empty());
        all.extend(
            machine.measure_class(class, locals).map(|it| HostStruct { brace, layout: it.layout }),
        );
        steps_left -= steps - machine.run.steps_left;
    }
    program.cancel.check()?;
    Ok(Structs { all, inputs: machine.reading.inputs })
}

pub(super) fn read(
    unit: Arc<Unit>,
    purpose: Purpose,
    program: &Program<'_>,
) -> Result<Reading, Cancelled> {
    let mut machine = Machine::new(unit, purpose, program)?;
    let mut steps_left = MAX_FILE_STEPS;
    for start in machine.starting_points() {
        program.cancel.check()?;
        if !machine.entered.contains(&start) && steps_left > 0 && !machine.only_repeats(start) {
            machine.start(start);
            tracing::debug!(
                function = %machine.units[MAIN].code.text(machine.function(start).parameters.start.saturating_sub(2)),
                steps = MAX_RUN_STEPS - machine.run.steps_left,
            );
            steps_left = steps_left.saturating_sub(MAX_RUN_STEPS - machine.run.steps_left);
        }
    }
    program.cancel.check()?;
    Ok(machine.reading)
}

impl Frame {
    fn new(number: u32, scope: ScopeRef, call: Origin) -> Self {
        let (locals, usings, statement, result, returns, jumps) = Default::default();
        let (function, this, is_transparent) = (None, None, false);
        Self {
            number,
            scope,
            function,
            this,
            locals,
            usings,
            call,
            is_transparent,
            statement,
            result,
            returns,
            jumps,
        }
    }
}

impl<'a> Machine<'a> {
    fn new(unit: Arc<Unit>, purpose: Purpose, program: &'a Program<'a>) -> Result<Self, Cancelled> {
        Ok(Self {
            program,
            purpose,
            reading: Reading::of(&unit),
            units: vec![Rc::new(prelude(purpose)?), Rc::new(unit)],
            caches: Caches::default(),
            entered: FxHashSet::default(),
            run: Run { steps_left: MAX_RUN_STEPS, ..Run::default() },
            memory: Memory::default(),
            frames: Vec::new(),
            current: Frame::new(0, ScopeRef { unit: MAIN, id: cpp::Outline::GLOBAL }, None),
            frame_count: 0,
            nesting: 0,
        })
    }

    fn start(&mut self, function: FunctionRef) {
        self.memory = Memory::default();
        let last_news = (self.reading.count(), MAX_RUN_STEPS);
        self.run = Run { steps_left: MAX_RUN_STEPS, last_news, ..Run::default() };
        let class = self.owner(function);
        let this = (self.scope(class).kind != ScopeKind::Namespace).then(|| {
            let lineage = self.lineage(class);
            self.run.owners =
                lineage.iter().map(|it| self.identity(*it, self.scope(*it).head.start)).collect();
            let initial = Value::Stored(Address { is_member: true, path: 0, name: None });
            Operand::at(self.memory.allocate(initial, Type::Class(class)), Type::Class(class))
        });
        self.enter(function, this, &[], &[], &self.function(function).parameters.clone());
        if self.run.steps_left > 0 {
            self.publish_stores();
        }
    }

    fn frame(&self) -> &Frame {
        &self.current
    }

    fn frame_mut(&mut self) -> &mut Frame {
        &mut self.current
    }

    /// The unit whose code is running.
    fn unit(&self) -> HeldUnit {
        Rc::clone(&self.units[self.current.scope.unit])
    }

    fn scope(&self, scope: ScopeRef) -> &Scope {
        self.units[scope.unit].outline.scope(scope.id)
    }

    fn function(&self, function: FunctionRef) -> &Function {
        &self.units[function.unit].outline.functions[function.index]
    }

    fn owner(&self, function: FunctionRef) -> ScopeRef {
        ScopeRef { unit: function.unit, id: self.function(function).scope }
    }

    /// The units of the source files that may define what a header declares.
    fn companions(&mut self, header: &SourceFile) -> Vec<usize> {
        let found = self.program.companions(header);
        let numbers = found.into_iter().map(|unit| {
            let known = self.units.iter().position(|it| it.file.path() == unit.file.path());
            known.unwrap_or_else(|| {
                self.reading.note_inputs(&unit);
                self.units.push(Rc::new(unit));
                self.units.len() - 1
            })
        });
        numbers.collect()
    }

    fn here(&self, tokens: &Tokens) -> Origin {
        let frame = &self.current;
        if frame.is_transparent {
            return frame.call.clone();
        }
        let (unit, caller) = (frame.scope.unit, frame.call.clone());
        Some(Rc::new(Trace { unit, tokens: tokens.clone(), frame: frame.number, caller }))
    }

    fn new_frame(&mut self, scope: ScopeRef, call: &Tokens) -> Frame {
        self.frame_count += 1;
        Frame::new(self.frame_count, scope, self.here(call).filter(|_| self.current.number > 0))
    }

    fn in_frame<T>(&mut self, frame: Frame, run: impl FnOnce(&mut Self) -> T) -> T {
        self.frames.push(std::mem::replace(&mut self.current, frame));
        let result = run(self);
        if let Some(caller) = self.frames.pop() {
            self.current = caller;
        }
        result
    }

    /// Evaluates a declaration's part where it is written, and not where it is used.
    fn within<T>(&mut self, scope: ScopeRef, run: impl FnOnce(&mut Self) -> T) -> T {
        let mut frame = self.new_frame(scope, &self.current.statement.clone());
        frame.is_transparent = scope.unit == PRELUDE;
        // A type that a function defines may use the others that it defines.
        if scope.unit == self.current.scope.unit
            && self.scope(scope).parent == Some(self.current.scope.id)
        {
            let types =
                self.current.locals.iter().filter(|(_, local)| matches!(local, Local::Scope(_)));
            frame.locals = types.cloned().collect();
        }
        self.in_frame(frame, run)
    }

    /// Takes one step and one level of the stack. When either runs out the whole run ends, since
    /// what was skipped may have changed anything.
    fn nested<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.nesting == MAX_NESTING && self.run.steps_left > 0 {
            let place = self.unit().code.locate(&self.current.statement);
            tracing::debug!(file = ?place.file, "nested too deeply at {}", place.text());
            self.run.steps_left = 0;
        }
        self.run.steps_left = self.run.steps_left.checked_sub(1)?;
        self.nesting += 1;
        let result = run(self);
        self.nesting -= 1;
        Some(result)
    }

    /// Goes on with what holds on this path and on the other. A run that has ended needs no state.
    fn join(&mut self, other: &State) {
        if self.run.steps_left > 0 {
            let steps = self.memory.join(other) / JOINS_PER_STEP;
            self.run.steps_left = self.run.steps_left.saturating_sub(steps);
        }
        if self.idle_steps() > MAX_IDLE_RUN_STEPS {
            self.run.steps_left = 0;
        }
    }

    fn parsed(&mut self, tokens: &Tokens, goal: Goal) -> Option<Rc<Simple>> {
        let unit = self.current.scope.unit;
        let parse = || cpp::parse(&self.units[unit].code, tokens, goal).map(Rc::new);
        self.caches.syntax.entry((unit, tokens.clone(), goal)).or_insert_with(parse).clone()
    }
}
