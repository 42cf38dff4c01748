//! The whole shader around a cursor, and what its names mean there.
//!
//! A mark is put at the cursor, the material is grafted as a check would graft it, and the mark is found again. What
//! stands in the way of that, such as a half-written table elsewhere in the file, is taken out first.

use std::path::Path;
use std::sync::Arc;

use lsp_types::Location;

use super::document::has_ending;
use super::focus::Cursor;
use super::index::is_lone_effect;
use super::toml_tokens::{self, Token};
use crate::base::files::{FileSystem, Files, Overlay};
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::driver::stage_of;
use crate::glsl::{Version, outline};
use crate::graft::{Failure, Graft};
use crate::library::Catalog;
use crate::patch::effect;
use crate::patch::include::Includer;
use crate::patch::{Global, Type};
use crate::project::{Material, Project};

/// A comment, so that it changes no program.
const MARK: &str = "/*@cursor@*/";
/// How many faults are taken out before the file's own text has to do.
const MOST_REPAIRS: usize = 8;

pub struct Surroundings {
    pub text: Traced,
    /// The start of the name under the cursor.
    pub at: usize,
    /// Absent where both stages share the text.
    pub stage: Option<Stage>,
    pub version: Version,
    /// Present if the text is a graft's.
    pub catalog: Option<Catalog>,
    pub is_effect: bool,
}

impl Surroundings {
    pub fn of(cursor: &Cursor) -> Option<Surroundings> {
        let path = cursor.document.path();
        let project = cursor.project();
        if is_lone_effect(path) || project.as_ref().is_some_and(|(project, _)| lists_effect(project, path)) {
            return Surroundings::alone(cursor, true);
        }
        // A file that a material reads, and whose comments are in none of its programs, is a part of an effect.
        let is_read = has_ending(path, ".glsl") && project.as_ref().is_some_and(|(_, materials)| !materials.is_empty());
        project
            .filter(|(project, _)| !project.is_lone_effect())
            .and_then(|(project, materials)| in_project(cursor, project, &materials))
            .or_else(|| Surroundings::alone(cursor, is_read))
    }

    /// The file, or the string that the cursor is in, with what it includes.
    fn alone(cursor: &Cursor, is_effect: bool) -> Option<Surroundings> {
        let marked = Source::new(cursor.document.path(), &marked(cursor), Owner::User);
        let code = match &cursor.token {
            Some(token) => marked.span(token.range.start..token.range.end + MARK.len()),
            None => marked.whole(),
        };
        let (own, files) = (Traced::from(&code), cursor.workspace.session.files.fork());
        let included = Includer::new(&files).expand_what_exists(own.clone()).map(|included| included.text);
        let mut text = if is_effect { generated(&effect::predefinitions()) } else { Traced::default() };
        text.push(included.as_ref().ok().filter(|text| text.contains(MARK)).unwrap_or(&own));
        let stage = stage_of(cursor.document.path());
        Some(Surroundings { is_effect, ..Surroundings::around_mark(&text, stage)? })
    }

    fn around_mark(marked: &Traced, stage: Option<Stage>) -> Option<Surroundings> {
        let at = marked.find(MARK)?;
        let mut text = marked.part(0..at);
        text.push_part(marked, at + MARK.len()..marked.len());
        let is_es300 =
            stage.is_none() || outline::directives(&text).any(|line| line.name == "version" && line.rest != "100");
        let version = if is_es300 { Version::Es300 } else { Version::Es100 };
        Some(Surroundings { text, at, stage, version, catalog: None, is_effect: false })
    }

    /// Whether a name was made up for an effect or a glslify module, and is no one else's to use.
    pub fn is_private(&self, name: &str) -> bool {
        let is_glue = name.starts_with("sg_") || name.starts_with("SG_");
        is_glue || effect::unmask(name) != name
    }

    /// Where some bytes were written: for a chunk of three.js, in its `src/`.
    pub fn origin(&self, bytes: std::ops::Range<usize>) -> Option<Span> {
        let origin = self.text.origin(bytes)?;
        Some(self.catalog.as_ref().map_or_else(|| origin.clone(), |catalog| catalog.authored(&origin)))
    }

    /// The same for the editor, whose text has no mark.
    pub fn location(&self, bytes: std::ops::Range<usize>, cursor: &Cursor) -> Option<Location> {
        let origin = self.origin(bytes)?;
        let text = &origin.source.text;
        let Some(mark) = text.find(MARK) else { return cursor.workspace.location(&origin) };
        let unmarked = Source::new(&origin.source.path, &text.replacen(MARK, "", 1), Owner::User);
        let moved = |offset: usize| if offset > mark { offset.saturating_sub(MARK.len()).max(mark) } else { offset };
        cursor.workspace.location(&unmarked.span(moved(origin.range.start)..moved(origin.range.end)))
    }
}

/// Whether a material has this file among its patches as an effect. The effect itself may be too broken to say.
fn lists_effect(project: &Project, path: &Path) -> bool {
    let text = &project.source.text;
    let is_listing = |token: &Token| {
        token.path.last().is_some_and(|key| key == "patches")
            && project.files.real_path(&project.source.sibling(&text[token.range.clone()])) == path
    };
    has_ending(path, ".glsl") && toml_tokens::scan(text, None).iter().any(is_listing)
}

/// The file with the mark in it, and with the cursor's string closed.
fn marked(cursor: &Cursor) -> String {
    let mut text = cursor.document.source.text.clone();
    if let Some(token) = &cursor.token
        && !token.is_closed
    {
        let line_end = text[cursor.offset..].find('\n').map_or(text.len(), |length| cursor.offset + length);
        text.insert_str(line_end, &format!(" {}", token.quotes));
    }
    text.insert_str(cursor.range.start, MARK);
    text
}

/// In the first program of these materials that has the mark.
fn in_project(cursor: &Cursor, project: Project, materials: &[String]) -> Option<Surroundings> {
    let overlay = Arc::new(Overlay::new(cursor.workspace.overlay.clone()));
    overlay.set(cursor.document.path(), &marked(cursor));
    let project = Project { files: Files::new(overlay.clone()), ..project };
    let catalog = cursor.workspace.session.catalog(&project, None).ok()?;
    for material in materials.iter().filter_map(|name| read_despite_faults(&project, name, &overlay)) {
        for graft in Graft::all(&catalog, &Arc::new(material)) {
            let graft = match graft {
                Ok(graft) => graft,
                Err(Failure::Incomplete { graft, .. }) => *graft,
                Err(Failure::Refused(_)) => continue,
            };
            if let Some((stage, _)) = graft.body.iter().find(|(_, body)| body.contains(MARK)) {
                let surroundings = Surroundings::around_mark(&shader(&graft, stage), Some(stage))?;
                return Some(Surroundings { catalog: Some(catalog), ..surroundings });
            }
        }
    }
    None
}

fn read_despite_faults(project: &Project, name: &str, overlay: &Overlay) -> Option<Material> {
    for _ in 0..MOST_REPAIRS {
        let fault = match project.material(name) {
            Ok(material) => return Some(material),
            Err(error) => error.diagnostics.into_iter().next()?.span?,
        };
        let path = &fault.source.path;
        if overlay.real_path(path) == overlay.real_path(&project.source.path) {
            return None;
        }
        overlay.set(path, &without_fault(&fault, path)?);
    }
    None
}

/// A patch with the line of a fault emptied, or its table if that line is a header. `None` if the mark would go too.
fn without_fault(fault: &Span, path: &Path) -> Option<String> {
    let mut lines: Vec<_> = fault.source.text.split('\n').collect();
    let first = fault.line() - 1;
    let faulty = if !has_ending(path, ".toml") {
        0..lines.len()
    } else if lines[first].starts_with('[') {
        first..(first + 1..lines.len()).find(|&line| lines[line].starts_with('[')).unwrap_or(lines.len())
    } else {
        first..first + 1
    };
    if lines[faulty.clone()].iter().any(|line| line.contains(MARK)) {
        return None;
    }
    lines[faulty].fill("");
    Some(lines.join("\n"))
}

/// A stage before its loops are unrolled, behind the prefix of the first listed variant and all that the patches'
/// tables declare. The graft has only those declarations that are used already.
fn shader(graft: &Graft, stage: Stage) -> Traced {
    let setups = graft.setups(&graft.material.listed_variants()[0]).or_else(|_| graft.setups(&Default::default()));
    let mut text = generated(setups.iter().flatten().next().map_or("", |setup| &setup.prefix[stage]));
    let declarations = &graft.material.patches.declarations;
    let mut declare = |before: String, name: &str, written: &Span, after: String| {
        if has_ending(&written.source.path, ".toml") {
            text.push(&generated(&before));
            text.push_for(name, written);
            text.push(&generated(&after));
        }
    };
    for (name, define) in &declarations.defines {
        let line = define.value.directive(name);
        if let Some((before, after)) = line.split_once(&format!(" {name}")) {
            declare(format!("{before} "), name, &define.name, after.to_owned());
        }
    }
    for (name, global) in &declarations.globals {
        let (qualifier, ty) = match &global.value {
            Global::Struct(fields) => {
                let fields = fields.iter().map(|(field, ty)| format!("{} {field}{}; ", element(ty), length(ty)));
                declare("struct ".into(), name, &global.name, format!(" {{ {}}};\n", fields.collect::<String>()));
                continue;
            }
            Global::Uniform(uniform) => ("uniform", &uniform.ty),
            Global::Attribute(ty) if stage == Stage::Vertex => ("attribute", ty),
            Global::Attribute(_) => continue,
            Global::Varying { ty, .. } => ("varying", ty),
        };
        declare(format!("{qualifier} {} ", element(ty)), name, &global.name, format!("{};\n", length(ty)));
    }
    text.push(&graft.body[stage]);
    text
}

fn element(ty: &Type) -> String {
    ty.element.in_glsl()
}

fn length(ty: &Type) -> String {
    ty.length.as_ref().map(|length| format!("[ {length} ]")).unwrap_or_default()
}

fn generated(text: &str) -> Traced {
    Traced::from(&Source::new("<prefix>", text, Owner::Generated).whole())
}
