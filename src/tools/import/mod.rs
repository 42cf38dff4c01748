//! Turns an `onBeforeCompile` function into a patch.
//!
//! The hook runs in the sandbox on a stock shader. The patch comes from comparing the text before and after,
//! so it does not matter how the hook got there; what it searched for only guides the choice of places.
//! `docs/reference/import.md` is the manual.

mod difference;
mod edits;
mod hunks;
mod modules;
mod run;
mod tables;
mod warnings;
mod write;

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use self::difference::Difference;
use self::edits::Editor;
use self::run::{Outcome, Runner};
use self::tables::Tables;
use self::write::{Edit, Patch, Place};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Files, Owner, Source, Span};
use crate::base::stage::{Stage, Stages};
use crate::base::suggest::{did_you_mean, listed};
use crate::glsl::outline;
use crate::graft::Graft;
use crate::library::{Catalog, Kind, Pass, three};
use crate::patch::{Action, Document, Patches};
use crate::project::Material;

pub struct Request<'a> {
    pub file: &'a Path,
    /// The folder of a three.js package.
    pub three: &'a Path,
    pub base: &'a str,
    pub function: Option<&'a str>,
}

/// A patch that gives the same program as the hook.
pub struct Imported {
    pub text: String,
    pub edits: usize,
    pub uniforms: usize,
    pub library: String,
}

/// What is wrong with the hook goes to `warnings`, whether or not a patch comes of it.
pub fn import(request: &Request, files: &Files, warnings: &mut Vec<Diagnostic>) -> Result<Imported> {
    let source = files.text(request.file, Owner::User)?;
    let file = source.span(0..0);
    let catalog = Catalog { library: Arc::new(three::open(request.three, files)?), own: Arc::default() };
    let (library, programs) = (catalog.library.name(), catalog.library.programs());
    let tops = programs.get(request.base).ok_or_else(|| {
        let known = programs.keys().map(String::as_str);
        let help = did_you_mean(request.base, known.clone()).unwrap_or(format!("its bases are {}", listed(known)));
        Diagnostic::new(Code::Usage, format!("{library} has no base `{}`", request.base)).help(help)
    })?;
    let stock = graft(&catalog, request.base, Patches::default(), &file)?;

    let runner = Runner::new(&source, request.three, files)?;
    let outcome = runner.run(request)?;
    warnings.extend(warnings::of(&outcome, &runner, &stock, &file));
    warnings::refuse_unknown_values(&outcome, &file)?;

    let changes: Vec<_> = outcome.searches.iter().filter_map(|search| search.change.as_ref()).collect();
    let differences = Stages::from_fn(|stage| Difference::of(&tops[stage], &outcome.stages[stage], &changes, &catalog));
    let whole = |stage: Stage, tables: &Tables| {
        let (difference, place) =
            (&differences[stage], Place { chunk: Some(tops[stage].name.to_string()), ..Place::default() });
        let glsl = difference.glsl(0..difference.new.keys.len(), &|unit| tables.statements[stage].contains(unit));
        let edit = Edit { stage, place, nth: None, actions: vec![(Action::Replace, glsl)] };
        if difference.hunks.is_empty() { Vec::new() } else { vec![edit] }
    };
    // If separate edits do not give the hook's program, replacing each stage as a whole will.
    for is_separate in [true, false] {
        let tables = Tables::of(
            &outcome,
            &differences,
            &stock,
            is_separate && !differences.iter().any(|(_, one)| one.is_rewritten()),
        )?;
        let separate = |stage: Stage| {
            let difference =
                Some(&differences[stage]).filter(|difference| is_separate && !difference.is_rewritten())?;
            Editor::new(difference, &stock, stage).edits(&|unit| tables.statements[stage].contains(unit))
        };
        let edits = Stage::ALL.into_iter().flat_map(|stage| separate(stage).unwrap_or_else(|| whole(stage, &tables)));
        let edits: Vec<_> = edits.collect();
        if edits.is_empty() && tables.uniforms.is_empty() && outcome.defines.is_empty() {
            let message = format!("the hook changes nothing in the `{}` shaders of {library}", request.base);
            return Err(Diagnostic::new(Code::Import, message).at(file).into());
        }
        let name = request.file.file_name().unwrap_or_default().to_string_lossy();
        let description = request
            .function
            .map_or(format!("Imported from {name}"), |function| format!("Imported from {function} in {name}"));
        let text = Patch { description, defines: &outcome.defines, tables: &tables, edits: &edits }.to_string();
        let patches = Patches::parse(&Source::new("<the imported patch>", &text, Owner::User))?;
        if is_same_program(&graft(&catalog, request.base, patches, &file)?, &outcome, &tables) {
            return Ok(Imported { text, edits: edits.len(), uniforms: tables.uniforms.len(), library: library.into() });
        }
    }
    let fault = Diagnostic::new(Code::Import, "no patch gives the same program as this hook").at(file);
    Err(fault.help("look for an `#include` that shares its line with other code").into())
}

fn graft(catalog: &Catalog, base: &str, patches: Patches, file: &Span) -> Result<Graft> {
    let kind = Kind::Base(base.to_owned());
    let material = Material {
        name: "imported".into(),
        qualified_name: String::new(),
        span: file.clone(),
        kinds: vec![(kind.clone(), file.clone())],
        sources: None,
        patches,
        needs: Default::default(),
        cast_shadow: None,
        variants: None,
        allow: Vec::new(),
    };
    Ok(Graft::new(catalog, &Arc::new(material), &kind, Pass::Color)?)
}

/// Whether each stage has the hook's tokens, in every `#if` branch. The declarations that went into tables
/// must be the same too, but may stand elsewhere.
fn is_same_program(patched: &Graft, outcome: &Outcome, tables: &Tables) -> bool {
    let take_apart = |text: &str| {
        let (mut rest, mut declared) = (text.to_owned(), Vec::new());
        for statement in
            outline::variables(text).into_iter().rev().filter(|found| tables.lifted.contains(found.names[0].0))
        {
            rest.replace_range(statement.range.clone(), " ");
            let alone = |name| outline::Variables { names: vec![name], range: Range::default(), ..statement.clone() };
            declared.extend(statement.names.iter().map(|name| format!("{:?}", alone(*name))));
        }
        declared.sort();
        (rest, declared)
    };
    Stage::ALL.into_iter().all(|stage| {
        // What is still to expand here is a chunk under an old name.
        let theirs = Source::new("hook", &outcome.stages[stage].expanded, Owner::User).whole();
        let theirs = Document::of_source(&theirs, &patched.catalog, &mut Vec::new()).view().text;
        let (ours, theirs) = (take_apart(&patched.body[stage]), take_apart(&theirs));
        outline::same_tokens(&ours.0, &theirs.0) && ours.1 == theirs.1
    })
}
