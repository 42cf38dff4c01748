//! Fixes that change more than the text at fault: an edit's keys, a patch's tables, the top of a shader.

use super::history::Absence;
use super::redefinition::statement_at;
use crate::base::diagnostic::{Change, Fix};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::toml_string;
use crate::base::toml_table::WrittenTable;
use crate::check::program::Program;
use crate::glsl::Place;
use crate::glsl::outline::{self, Item, Outline};
use crate::graft::Graft;
use crate::patch::{Edit, Needle, Versions};

/// The edit whose place or GLSL is written at a span.
pub fn edit_at<'a>(graft: &'a Graft, span: &Span) -> Option<&'a Edit> {
    graft.edits().find(|edit| {
        edit.place.steps().flatten().any(|needle| needle.span == *span)
            || edit
                .actions
                .iter()
                .any(|(_, glsl)| glsl.span.first_line() == *span || glsl.text.offsets_of(span).next().is_some())
    })
}

/// Adds to the list of places that ends with `last`. The first that exists is used, so where one of the others does,
/// nothing changes.
pub fn add_alternative(last: &Needle, text: &str) -> Fix {
    let Span { source, range } = &last.span;
    let spelt = toml_string::spelt_like(last.span.text(), text);
    let fix = Fix::safe(format!("add `{text}` to the places"));
    if source.text[..range.start].trim_end_matches([' ', '\t']).ends_with('=') {
        fix.insert_before(last.span.clone(), "[").insert_after(last.span.clone(), format!(", {spelt}]"))
    } else {
        fix.insert_after(last.span.clone(), format!(", {spelt}"))
    }
}

/// A fix that suits this release and not those that have the absent name, and after it the same for both: the edit is
/// fixed for one range of releases, and a copy stays as it was for the other.
pub fn for_each_release(fix: Fix, absence: &Absence, graft: &Graft) -> Vec<Fix> {
    let split = || {
        graft.catalog.library.revision()?;
        let edit = edit_at(graft, &fix.changes.first()?.place)?;
        let is_in_table = |change: &Change| {
            change.place.source.path == edit.span.source.path
                && edit_at(graft, &change.place).is_some_and(|other| other.span == edit.span)
        };
        if !fix.changes.iter().all(is_in_table) {
            return None;
        }
        let (older, newer) = edit.versions.clone().unwrap_or(Versions::ALL).split_at(absence.boundary())?;
        let (ours, theirs) = if absence.is_past { (newer, older) } else { (older, newer) };
        let table = edit.table()?;
        let title = format!("{} for `versions = \"{ours}\"`, and keep a copy of the edit for the others", fix.title);
        let limited = Fix { title, spares_other_releases: true, ..fix.clone() }
            .with(table.set("versions", &format!("\"{ours}\""))?);
        Some(limited.with(table.repeat_with("versions", &format!("\"{theirs}\""))?))
    };
    let split = split();
    [fix].into_iter().chain(split).collect()
}

/// Defines a macro for the code at a span: in its patch's `[defines]`, or at the top of both own sources.
pub fn define(name: &str, span: &Span, graft: &Graft) -> Option<Fix> {
    if let Some(edit) = edit_at(graft, span) {
        let change = WrittenTable::root(&edit.span.source)?.set_in("defines", name, "true")?;
        return Some(Fix::safe(format!("add `{name} = true` to `[defines]`")).with(change));
    }
    let mut fix = Fix::safe(format!("add `#define {name}` to both stages"));
    for (_, source) in graft.material.sources.as_ref()?.iter() {
        let top = outline::header_end(source);
        fix = fix.insert_before(source.origin(top..top + 1)?, format!("#define {name}\n"));
    }
    Some(fix)
}

/// Lists the uniform that an edit declares at a place under `[uniforms]`. Its value is still the user's to give.
pub fn list_uniform(place: &Place, program: &Program) -> Option<Fix> {
    let (statement, origin) = (statement_at(place, program)?, program.origin(place));
    let (name, length) = statement.names.iter().find(|(name, _)| *name == origin.text())?;
    let length = length.map(|length| format!("[{length}]")).unwrap_or_default();
    let entry = format!("{{ type = \"{}{length}\", declare = false }}", statement.ty);
    let change = WrittenTable::root(&edit_at(program.graft, &origin)?.span.source)?.set_in("uniforms", name, &entry)?;
    Some(Fix::guess(format!("list `{name}` under `[uniforms]`")).with(change))
}

/// Puts a line among the declarations, ahead of the code at a place. A patch gets an edit for it, and in a second fix
/// that edit is only for this release and later ones.
pub fn declare_ahead(line: &str, place: &Place, program: &Program) -> Vec<Fix> {
    let title = format!("add `{line}`");
    let text = &program.shaders[place.stage].text;
    let start = item_start(text, place.range.start);
    let head = Place { stage: place.stage, range: start..start + 1 };
    let gap = if text[..start].trim_end_matches([' ', '\t']).ends_with('\n') { "" } else { "\n" };
    let in_place = Fix::safe(&title).insert_before(head, format!("{gap}{line}\n"));
    if let Some(fix) = program.trace_fix(&in_place) {
        return vec![fix];
    }
    let Some(table) = edit_at(program.graft, &program.origin(place)).and_then(Edit::table) else { return Vec::new() };
    let mut entries = new_edit(place.stage, line, program.graft);
    let mut fixes = vec![Fix::safe(&title).with(table.insert_ahead(&entries))];
    if let Some(revision) = program.graft.catalog.library.revision() {
        entries.push(("versions", format!("\">={revision}\"")));
        fixes.push(Fix::safe(format!("{title} from r{revision} on")).with(table.insert_ahead(&entries)));
    }
    fixes
}

fn new_edit(stage: Stage, line: &str, graft: &Graft) -> Vec<(&'static str, String)> {
    let values = match graft.documents[stage].view().includes.iter().any(|(name, _)| name == "common") {
        true => [("stage", stage.name()), ("chunk", "common"), ("after", line)],
        false => [("stage", stage.name()), ("function", "main"), ("before", line)],
    };
    values.into_iter().map(|(key, value)| (key, toml_string::spelt_like("\"\"", value))).collect()
}

/// Where the function or the declaration around a byte starts.
fn item_start(text: &str, offset: usize) -> usize {
    let name = Outline::of(text).function_bytes(offset).map_or(offset, |function| function.start);
    let mut start = None;
    for item in outline::items(&text[..name]) {
        start = match item {
            Item::Token(token) if !matches!(&text[token.range.clone()], ";" | "}") => start.or(Some(token.range.start)),
            _ => None,
        };
    }
    start.unwrap_or(name)
}
