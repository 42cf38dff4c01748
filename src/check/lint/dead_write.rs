//! `dead-write`: nothing of what a patch assigns to one of the library's variables reaches an output, in any checked
//! variant.
//!
//! The edit stands after the variable's last reader, or before a line that overwrites it, so it changes no pixel. Move
//! it to where the help says.

use std::collections::BTreeMap;

use super::analysis::Analysis;
use super::removal::{Removed, tokens};
use crate::base::diagnostic::{Cause, Code, Diagnostic};
use crate::base::source::{Owner, Span};
use crate::base::stage::{Stage, Stages};
use crate::check::Program;
use crate::glsl::Place;
use crate::glsl::flow::{NodeId, Op, Slot, Variable};
use crate::glsl::outline::Outline;
use crate::graft::Graft;

const OPAQUE: &str = "an opaque material has an alpha of 1: set `transparent` on it, and list it in `variants`";

/// Gathers over the programs of one material, since a write that any of them needs is not dead.
#[derive(Default)]
pub(super) struct DeadWrites {
    /// What to say of each write if it stays dead, and `None` once it is seen to matter.
    writes: BTreeMap<(Span, Stage), Option<Diagnostic>>,
    /// Whether some program's stage was too large to follow, and so may use any write.
    is_in_doubt: Stages<bool>,
}

impl DeadWrites {
    /// Only a listed variant brings a write under suspicion. One that takes several features to compile, and more to be
    /// read, could look dead in every sample of a proof.
    pub fn add(&mut self, stage: Stage, analysis: Option<&Analysis>, is_listed: bool) {
        self.is_in_doubt[stage] |= analysis.is_none();
        let (Some(analysis), false) = (analysis, self.is_in_doubt[stage]) else {
            self.writes.retain(|(_, own), _| *own != stage);
            return;
        };
        for (span, nodes) in own_writes(analysis) {
            let key = (span.clone(), stage);
            if nodes.iter().any(|&node| analysis.live[node]) {
                self.writes.insert(key, None);
                continue;
            }
            let is_wanted = match self.writes.get(&key) {
                // This program may have the reader that the earlier ones lacked.
                Some(known) => known.as_ref().is_some_and(|warning| warning.labels.is_empty()),
                None => is_listed,
            };
            if is_wanted {
                self.writes.insert(key, warning(analysis, span, &nodes));
            }
        }
    }

    /// Whether a write in this stage of a graft has been dead in every program so far.
    pub fn has_suspects(&self, graft: &Graft, stage: Stage) -> bool {
        let mut suspects = self.writes.iter().filter(|((_, own), warning)| *own == stage && warning.is_some());
        suspects.any(|((span, _), _)| graft.body[stage].offsets_of(span).next().is_some())
    }

    pub fn finish(self) -> impl Iterator<Item = Diagnostic> {
        self.writes.into_values().flatten()
    }
}

/// The user's writes to the library's variables and to slots. Each has a node for each scalar, each time that it runs.
fn own_writes(analysis: &Analysis) -> BTreeMap<Span, Vec<NodeId>> {
    let mut writes = BTreeMap::<Span, Vec<NodeId>>::new();
    for (write, node) in analysis.flow.nodes() {
        if let Op::Write { slot, .. } = node.op
            && analysis.is_own(write)
            && (is_librarys(analysis, slot) || is_of_a_slot(analysis, slot))
            && let Some(span) = analysis.own(write)
        {
            writes.entry(span).or_default().push(write);
        }
    }
    writes
}

/// The outputs of own sources are their author's, though the language or the prefix declares them.
fn is_librarys(analysis: &Analysis, slot: Slot) -> bool {
    let program = analysis.program;
    match analysis.flow.declaration(slot) {
        Some(place) if !program.shaders[place.stage].prefix.contains(&place.range.start) => {
            program.origin(&place).source.owner == Owner::Library
        }
        _ => program.graft.base().is_some(),
    }
}

/// Whether a variable is the struct that one of an effect's slots is given.
fn is_of_a_slot(analysis: &Analysis, slot: Slot) -> bool {
    let Variable::Local(function, local) = analysis.flow.variable(slot) else { return false };
    let mut hooks = analysis.program.graft.material.patches.effects().flat_map(|effect| &effect.hooks);
    std::ptr::eq(local, &function.locals[0]) && hooks.any(|hook| hook.function == *function.signature.name)
}

fn warning(analysis: &Analysis, span: Span, writes: &[NodeId]) -> Option<Diagnostic> {
    let (flow, program) = (&analysis.flow, analysis.program);
    let Place { stage, range } = flow.place(writes[0]);
    let statement = tokens(&program.shaders[stage].text[range.start..]).take_while(|token| *token != ";");
    if Removed::of(program.graft, stage).has(statement.chain([";"])) {
        return None;
    }
    let slots: Vec<_> = writes.iter().filter_map(|&write| flow[write].op.slot()).collect();
    let target = span.text().split_whitespace().collect::<String>();
    let message = format!("nothing uses this value of `{target}`, so the assignment has no effect");
    let warning = Diagnostic::new(Code::DeadWrite, message).at(span).caused_by(Cause::Text);

    let warning = if let Some(overwriter) = overwriter(analysis, writes) {
        let help = match chunk_of(analysis, &flow.place(overwriter)) {
            _ if is_when_opaque(analysis, overwriter) => OPAQUE.into(),
            Some(chunk) => format!("`{target}` is overwritten in `{chunk}`; edit after it"),
            None => "move this after the line that overwrites it, or remove it".into(),
        };
        warning.label(analysis.origin(overwriter), "it is overwritten here").help(help)
    } else if is_of_a_slot(analysis, slots[0]) {
        // A field that the base lacks is `idle-slot`.
        let is_opaque = program.setup.macros(stage).any(|(name, _)| name == "OPAQUE");
        if !is_opaque || !(target.ends_with(".color.a") || target.ends_with(".color.w")) {
            return None;
        }
        warning.help(OPAQUE)
    } else if let Some(reader) = last_reader(analysis, &slots, writes[0]) {
        let help = before_reader(analysis, &target, slots[0], reader);
        warning.label(analysis.origin(reader), "it is last read here").help(help)
    } else {
        warning.help(format!("no checked variant has a use for `{target}`: list one that has, or remove this"))
    };
    Some(program.graft.present(warning, Some(stage), None))
}

/// The help for a write that comes after the last read.
fn before_reader(analysis: &Analysis, target: &str, slot: Slot, reader: NodeId) -> String {
    let read = analysis.flow.place(reader);
    let Some(chunk) = chunk_of(analysis, &read) else {
        return match chunk_before(analysis.program, &read) {
            Some(chunk) => format!("`{target}` is last read just after `{chunk}`; edit there or earlier"),
            None => format!("edit before the last read of `{target}`"),
        };
    };
    let is_local = analysis.flow.variable(slot).global().is_none();
    let maker = analysis.flow.declaration(slot).and_then(|place| chunk_of(analysis, &place));
    match maker.filter(|maker| is_local && *maker != chunk) {
        Some(maker) => format!("`{target}` is last read in `{chunk}`; edit before it, and after `{maker}`"),
        None => format!("`{target}` is last read in `{chunk}`; edit before it"),
    }
}

fn chunk_of<'a>(analysis: &Analysis<'a>, place: &Place) -> Option<&'a str> {
    included_chunk(analysis.program.graft, &analysis.program.origin(place))
}

/// The nearest chunk that ends before a place.
fn chunk_before<'a>(program: &Program<'a>, place: &Place) -> Option<&'a str> {
    let shader = &program.shaders[place.stage];
    let offset = shader.in_body(place.range.start)?;
    let earlier: Vec<_> = shader.body.runs().take_while(|(bytes, _)| bytes.end <= offset).collect();
    earlier.into_iter().rev().find_map(|(_, origin)| included_chunk(program.graft, origin))
}

/// The chunk that holds a span, unless it is the top of a program, before and after which nothing can be edited.
fn included_chunk<'a>(graft: &'a Graft, span: &Span) -> Option<&'a str> {
    let chunk = graft.catalog.chunk_at(span)?;
    let mut tops = graft.catalog.library.programs().values().flat_map(|stages| stages.iter());
    tops.all(|(_, top)| top.name != chunk.name).then_some(&chunk.name)
}

/// The first write that replaces what the dead ones left, or what was made of it in the same variable.
fn overwriter(analysis: &Analysis, writes: &[NodeId]) -> Option<NodeId> {
    let flow = &analysis.flow;
    let is_dead = |node| writes.binary_search(&node).is_ok();
    let written = flow.spread(|node, marks| if is_dead(node) { 1 } else { marks.union(flow.data(node)) });
    let variable = flow[writes[0]].op.slot()?.variable;
    let replaces_it = |write: NodeId| match flow[write].op {
        Op::Write { slot, replaced: Some(replaced) } => {
            slot.variable == variable && written[replaced] != 0 && written[write] == 0
        }
        _ => false,
    };
    flow.nodes().map(|(write, _)| write).find(|&write| analysis.live[write] && replaces_it(write))
}

/// The library's last read of some scalars before a write, of those that reach an output.
fn last_reader(analysis: &Analysis, slots: &[Slot], write: NodeId) -> Option<NodeId> {
    let is_reader = |read: NodeId, op: Op| {
        matches!(op, Op::Read(slot) if slots.contains(&slot)) && analysis.live[read] && !analysis.is_own(read)
    };
    analysis.flow.nodes().rfind(|&(read, node)| read < write && is_reader(read, node.op)).map(|(read, _)| read)
}

/// Whether a write is the one by which the library sets alpha back on an opaque material.
fn is_when_opaque(analysis: &Analysis, write: NodeId) -> bool {
    let Place { stage, range } = analysis.flow.place(write);
    let outline = Outline::of(&analysis.program.shaders[stage].text);
    outline.guards(range.start).any(|guard| guard.macros() == ["OPAQUE"])
}
