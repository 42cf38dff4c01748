//! Makes a patch of what a hook has done, and proves that the two give the same program.

use std::ops::Range;
use std::sync::Arc;

use super::difference::Difference;
use super::edits::Editor;
use super::run::Outcome;
use super::tables::Tables;
use super::warnings::{self, Places};
use super::write::{Draft, PatchText, Spot};
use super::{Form, Imported};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::{Stage, Stages};
use crate::glsl::outline;
use crate::graft::Graft;
use crate::library::{Catalog, Kind, Pass};
use crate::patch::{Action, Document, Patches};
use crate::project::Material;

pub fn make(
    outcome: &Outcome,
    base: &str,
    description: String,
    catalog: &Catalog,
    places: &Places,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Imported> {
    let (site, tops) = (&places.site, &catalog.library.programs()[base]);
    let stock = graft(catalog, base, Patches::default(), site)?;
    warnings.extend(warnings::of(outcome, places, &stock));
    warnings::refuse_unknown_chunks(outcome, places, catalog)?;

    let differences = Stages::from_fn(|stage| Difference::of(&tops[stage], stage, outcome, catalog));
    let is_tested = |name: &String| stock.body.iter().any(|(_, body)| body.contains(name));
    if !outcome.defines.keys().any(is_tested) && differences.iter().all(|(_, difference)| difference.hunks.is_empty()) {
        let message = format!("the hook changes nothing in the `{base}` shaders of {}", catalog.library.name());
        return Err(Diagnostic::new(Code::Import, message).at(site.clone()).into());
    }
    warnings.extend(warnings::switches_left_off(outcome, &differences, places, &stock));
    let features = catalog.library.features(&stock.subject)?;
    let needs: Vec<_> = outcome.needs.iter().filter(|key| features.iter().any(|known| known.name == **key)).collect();

    // If separate edits do not give the hook's program, replacing each stage as a whole will.
    for is_separate in [true, false] {
        let is_rewritten = differences.iter().any(|(_, difference)| difference.is_rewritten());
        let tables = Tables::of(outcome, &differences, &stock, is_separate && !is_rewritten)?;
        let mut edits = Vec::new();
        for (stage, difference) in differences.iter().filter(|(_, difference)| !difference.hunks.is_empty()) {
            let is_lifted = |unit: &Range<usize>| tables.statements[stage].contains(unit);
            let mut separate = None;
            if is_separate && !difference.is_rewritten() {
                separate = Editor::new(difference, &stock, stage, &outcome.changes).edits(&is_lifted);
            }
            edits.extend(separate.unwrap_or_else(|| {
                let spot = Spot { chunk: Some(tops[stage].name.to_string()), ..Spot::default() };
                let glsl = difference.glsl(0..difference.new.keys.len(), &is_lifted);
                vec![Draft { stage, spot, nth: None, actions: vec![(Action::Replace, glsl)] }]
            }));
        }
        let (description, defines) = (&description, &outcome.defines);
        let text = PatchText { description, needs: &needs, defines, tables: &tables, edits: &edits }.to_string();
        // The proof is of the file as `check` will read it.
        let patches = Patches::parse(&Source::new("<the imported patch>", &text, Owner::User));
        let patched = patches.and_then(|patches| graft(catalog, base, patches, site));
        if patched.is_ok_and(|patched| is_same_program(&patched, outcome, &tables)) {
            let form = Form::Patch { edits: edits.len() };
            return Ok(Imported { text, base: base.to_owned(), uniforms: tables.uniforms.len(), form });
        }
    }
    let fault = Diagnostic::new(Code::Import, "no patch gives the same program as this hook").at(site.clone());
    Err(fault.help("look for an `#include` that shares its line with other code, or a `${` in the GLSL").into())
}

fn graft(catalog: &Catalog, base: &str, patches: Patches, site: &Span) -> Result<Graft> {
    let kind = Kind::Base(base.to_owned());
    let material = Material {
        name: "imported".into(),
        qualified_name: String::new(),
        span: site.clone(),
        kinds: vec![(kind.clone(), site.clone())],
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
    Stage::ALL.into_iter().all(|stage| {
        // What is still to expand here is a chunk under an old name.
        let theirs = Source::new("hook", &outcome.stages[stage].expanded, Owner::User).whole();
        let theirs = Document::of_source(&theirs, &patched.catalog, &mut Vec::new()).view().text;
        let (our_code, our_declarations) = take_apart(&patched.body[stage], tables);
        let (their_code, their_declarations) = take_apart(&theirs, tables);
        outline::same_tokens(&our_code, &their_code) && our_declarations == their_declarations
    })
}

/// A stage without the declarations that went into tables, and those in a fixed order.
fn take_apart(text: &str, tables: &Tables) -> (String, Vec<String>) {
    let (mut code, mut declarations) = (text.to_owned(), Vec::new());
    for statement in outline::variables(text).into_iter().rev() {
        if !tables.lifted.contains(statement.names[0].0) {
            continue;
        }
        code.replace_range(statement.range.clone(), " ");
        for name in &statement.names {
            let alone = outline::Variables { names: vec![*name], range: Range::default(), ..statement.clone() };
            declarations.push(format!("{alone:?}"));
        }
    }
    declarations.sort();
    (code, declarations)
}
