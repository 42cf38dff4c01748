//! The `Program`s of `runtime/types.d.ts`, and what they share.

use indexmap::{IndexMap, IndexSet};

use super::{edits, glsl, own};
use crate::base::stage::Stage;
use crate::emit::esm::Module;
use crate::emit::esm::code::Code;
use crate::glsl::outline::{Outline, Role};
use crate::graft::Graft;
use crate::library::{self, BASES};
use crate::patch::{Action, Content, Document, Global, Group};

/// The name of a stage's text in three.js.
pub fn property(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vertexShader",
        Stage::Fragment => "fragmentShader",
    }
}

/// One program for each class of material. A class has a graft on each library, and a shadow's has one for each base.
pub fn by_class(module: &mut Module, grafts: &[&Graft]) -> IndexMap<&'static str, Code> {
    let mut classes = IndexMap::<_, Vec<&Graft>>::new();
    for graft in grafts {
        let class = graft.base().and_then(library::base).map_or(own::class(graft), |base| base.material);
        classes.entry(class).or_default().push(graft);
    }
    let mut programs: IndexMap<_, _> =
        classes.iter().map(|(class, grafts)| (*class, program(module, grafts))).collect();

    // A physical material is a standard one, with the same shaders, and a glTF file may hold either.
    for heir in BASES.iter() {
        let parent = heir.parent.and_then(library::base);
        if let Some(program) = parent.and_then(|parent| programs.get(parent.material)).cloned() {
            programs.entry(heir.material).or_insert(program);
        }
    }
    programs
}

fn program(module: &mut Module, grafts: &[&Graft]) -> Code {
    let mut fields = Vec::new();
    if let Some(base) = grafts[0].base() {
        // A line is drawn with the shaders of `basic`.
        fields.push(("base", Code::text(if base == "line" { "basic" } else { base })));
    }
    for stage in Stage::ALL {
        let mut changes = Vec::new();
        let declarations: IndexSet<_> = grafts.iter().flat_map(|graft| declarations(graft, stage)).collect();
        if !declarations.is_empty() {
            changes.push(("declarations", Code::array(declarations.into_iter().map(Code::Glsl))));
        }
        let edits = edits::of_stage(module, grafts, stage);
        if !edits.is_empty() {
            changes.push(("edits", Code::Array(edits)));
        }
        changes.extend(grafts.iter().find_map(|graft| named_top(graft, stage)).map(|top| ("top", Code::text(top))));
        if !changes.is_empty() {
            fields.push((property(stage), Code::object(changes)));
        }
    }
    Code::object(fields)
}

/// What goes in front of a stage. Modules that have one of these alike share it.
fn declarations(graft: &Graft, stage: Stage) -> Vec<String> {
    let text = declared_text(&graft.documents[stage]);
    // three.js writes the defines of a raw shader itself.
    let defines: String = graft.subject.defines.iter().map(|(name, value)| value.directive(name)).collect();
    let mut rest = if own::is_raw(graft) { text.strip_prefix(&defines).unwrap_or(&text) } else { &text };

    // A table declares each name on a line, and an effect's definitions come in blocks.
    let mut declarations = Vec::new();
    for block in graft.material.patches.list.iter().flat_map(|patch| &patch.prelude[stage]) {
        if let Some((before, after)) = rest.split_once(block.trim()) {
            declarations.extend(before.lines().chain([block.trim()]));
            rest = after;
        }
    }
    declarations.extend(rest.lines());
    declarations.into_iter().filter(|text| !text.trim().is_empty()).map(String::from).collect()
}

fn declared_text(document: &Document) -> String {
    let segments = &document.segments;
    let open = segments.iter().position(|segment| matches!(segment.content, Content::Open(Group::Declarations)));
    let mut text = String::new();
    for segment in open.map_or(&[][..], |open| &segments[open..document.group_end(open)]) {
        if let Content::Text(part) = &segment.content {
            text += part;
        }
    }
    text
}

/// The chunk that a whole stage is, if the project overrides it or an edit names it.
fn named_top(graft: &Graft, stage: Stage) -> Option<&str> {
    let top = &*graft.catalog.library.programs().get(graft.base()?)?[stage].name;
    let is_named = graft.edits().flat_map(|edit| &edit.place.chunk).any(|needle| needle.text == top);
    (is_named || graft.catalog.own.contains_key(top)).then_some(top)
}

/// The project's chunks that some program includes.
pub fn own_chunks(grafts: &[&Graft]) -> Option<Code> {
    let mut chunks = IndexMap::new();
    for graft in grafts {
        for segment in graft.documents.iter().flat_map(|(_, document)| &document.segments) {
            if let Content::Open(Group::Include(include)) = &segment.content
                && include.chunk.code.is_users()
            {
                let shipped = || Code::Glsl(glsl::shipped(include.chunk.code.text(), graft));
                chunks.entry(&include.name).or_insert_with(shipped);
            }
        }
    }
    (!chunks.is_empty()).then(|| Code::object(chunks))
}

/// The names that TOML patches bring and that only their own GLSL uses. Those of effects are private already.
pub fn renamable(grafts: &[&Graft]) -> Option<Code> {
    let mut names = IndexSet::new();
    for graft in grafts.iter().filter(|graft| graft.base().is_some()) {
        for (name, global) in &graft.material.patches.declarations.globals {
            let is_renamable = match &global.value {
                Global::Uniform(uniform) => uniform.declare && uniform.names.contains(name),
                Global::Varying { .. } => true,
                Global::Struct(_) | Global::Attribute(_) => false,
            };
            if is_renamable {
                names.insert(name.as_str());
            }
        }
        // What replaces a function of the library has to keep its name.
        let additions = graft.edits().flat_map(|edit| &edit.actions).filter(|(action, _)| *action != Action::Replace);
        for (_, glsl) in additions {
            let declarations = Outline::of(&glsl.text).declarations.into_iter();
            names.extend(declarations.filter(|found| found.role == Role::Function).map(|found| found.name));
        }
    }
    (!names.is_empty()).then(|| Code::array(names.into_iter().map(Code::text)))
}
