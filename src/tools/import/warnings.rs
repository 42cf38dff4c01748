//! What is wrong with a hook as it stands, and what of it a patch cannot say.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashSet;

use super::run::{Outcome, Runner, Search};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::check::help;
use crate::graft::Graft;
use crate::patch::{Lost, Needle, NeedleKind, find_in_text};

pub fn of(outcome: &Outcome, runner: &Runner, stock: &Graft, file: &Span) -> Vec<Diagnostic> {
    // A regex in a loop, such as one that expands includes, need not match in every round.
    let identity = |search: &Search| (search.pattern.clone(), runner.place(&search.stack));
    let mut said: FxHashSet<_> =
        outcome.searches.iter().filter(|search| search.is_regex && search.is_found).map(identity).collect();
    let missed = outcome.searches.iter().filter(|search| !search.is_found && said.insert(identity(search)));
    let mut warnings: Vec<_> =
        missed.map(|search| miss(search, runner.place(&search.stack).unwrap_or(file.clone()), stock)).collect();

    for parameter in &outcome.parameters {
        let message = format!("the hook sets `shader.{parameter}`, which a patch cannot do");
        let at = file.source.text.find(&format!(".{parameter}")).map_or(0..0, |dot| dot + 1..dot + 1 + parameter.len());
        let help = "use `[defines]` or a property of the material to the same end";
        warnings.push(Diagnostic::new(Code::PartialImport, message).at(file.source.span(at)).help(help));
    }
    for chunk in &outcome.other_chunks {
        let message = format!("the file edits the chunk `{chunk}`, which this base's shaders do not include");
        let at = file.source.text.find(chunk).map_or(0..0, |start| start..start + chunk.len());
        let note = "it belongs to another base or to the prefix that three.js generates, so the patch leaves it out";
        warnings.push(Diagnostic::new(Code::PartialImport, message).at(file.source.span(at)).note(note));
    }
    warnings.extend(outcome.has_other_forms.then(|| {
        Diagnostic::new(Code::PartialImport, "this hook gives other materials other GLSL")
            .at(file.clone())
            .note("the patch is that of the first material")
            .help("turn the values that differ into `[params]` of the patch")
    }));
    warnings.extend(outcome.fault.as_ref().map(|fault| {
        Diagnostic::new(Code::PartialImport, format!("the file stops early, with {}", fault.message))
            .at(runner.place(&fault.stack).unwrap_or(file.clone()))
            .note("the hook was found all the same, but the code from here on has not run")
    }));
    warnings
}

/// Fails if something that the file does not define has got into the GLSL.
pub fn refuse_unknown_values(outcome: &Outcome, file: &Span) -> Result<()> {
    // `js/stand-ins.js` marks its names. The others are what JavaScript makes of a missing value.
    static UNKNOWN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"//.*|/\*(?s:.)*?\*/|\x01([^\x01]*)\x01|(\bNaN\b|\bundefined\b|\[object \w+\])").unwrap()
    });
    let defines = outcome.defines.values().map(ToString::to_string);
    for text in outcome.stages.iter().map(|(_, shader)| shader.text.clone()).chain(defines) {
        let Some(found) = UNKNOWN.captures_iter(&text).find(|found| found.get(1).or(found.get(2)).is_some()) else {
            continue;
        };
        let (message, at) = match found.get(1).map(|name| name.as_str()) {
            Some(name) => {
                let mention = Regex::new(&format!(r"\b{}\b", regex::escape(name)))
                    .ok()
                    .and_then(|word| word.find(&file.source.text));
                (
                    format!("the GLSL depends on `{name}`, which this file does not define"),
                    mention.map(|word| word.range()),
                )
            }
            None => (format!("the GLSL has `{}` in it, so a value is missing", &found[2]), None),
        };
        let start = text[..found.get_match().start()].rfind('\n').map_or(0, |end| end + 1);
        let line = text[start..].lines().next().unwrap_or_default().trim().replace('\x01', "");
        let fault = Diagnostic::new(Code::Import, message).at(file.source.span(at.unwrap_or_default()));
        let help = "define it in the file, or add a function that passes it and name that with `--function`";
        return Err(fault.note(format!("in the line `{line}`")).help(help).into());
    }
    Ok(())
}

fn miss(search: &Search, call: Span, stock: &Graft) -> Diagnostic {
    let (pattern, text) = (search.pattern.trim(), &call.source.text);
    // The engine gives the place of the call, and the pattern may be on a later line.
    let first_line = pattern.lines().next().unwrap_or_default();
    let from = text[..call.range.start].rfind('\n').map_or(0, |end| end + 1);
    let written = text[from..].find(first_line).filter(|at| text[from..from + at].matches('\n').count() <= 2);
    let span = written.map_or(call.clone(), |at| call.source.span(from + at..from + at + first_line.len()));

    let chunk =
        pattern.strip_prefix("#include <").and_then(|name| name.strip_suffix('>')).filter(|name| !name.contains('>'));
    let kind = if chunk.is_some() { NeedleKind::Chunk } else { NeedleKind::Text };
    let needle = Needle { kind, text: chunk.unwrap_or(pattern).to_owned(), span: span.clone() };
    let shown = if pattern.contains('\n') { format!("{first_line} ...") } else { pattern.to_owned() };
    let library = stock.catalog.library.name();
    let warning =
        Diagnostic::new(Code::UnmatchedReplace, format!("this replace matches nothing in {library}: `{shown}`"))
            .at(span)
            .note("the hook does nothing here, and so neither does the patch");

    let is_vertex = search.text.contains("_vertex>") || search.text.contains("gl_Position");
    let stage = if is_vertex { Stage::Vertex } else { Stage::Fragment };
    let view = stock.documents[stage].view();
    let found = find_in_text(&needle, &view.text, 0).into_iter().next();
    if search.is_regex {
        warning
    } else if !find_in_text(&needle, &search.text, 0).is_empty() {
        warning.help("the text is there with other white space; a patch's `text` ignores that")
    } else if let Some(chunk) = found
        .and_then(|found| view.chunk_at(found.bytes.start))
        .filter(|chunk| search.text.contains(&format!("<{chunk}>")))
    {
        warning.help(format!(
            "it is in the chunk `{chunk}`, of which a hook sees only the `#include`; a patch's `text` looks inside"
        ))
    } else if chunk.is_some_and(|chunk| view.includes.iter().any(|(name, _)| name == chunk)) {
        warning.help(
            "an earlier replace has removed it, or it is inside another chunk; a patch's `chunk` looks at any depth",
        )
    } else {
        let lost = Lost { alternatives: vec![needle], inside: None };
        stock.catalog.present(help::lost_place(warning, &lost, stage, stock))
    }
}
