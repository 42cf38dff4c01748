//! `stale-shadow`: a patch moves vertices or discards fragments, and the shadows do not follow.
//!
//! three.js draws shadow maps with its own depth and distance programs, so the object casts the shadow of
//! the shape that it had before the patch. Set `castShadow = true` on the material to give those programs
//! the edits too, or `castShadow = false` to say that the difference does not matter.

use std::cell::LazyCell;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Coverage;
use super::analysis::is_own;
use super::removal::Removed;
use crate::base::diagnostic::{Code, Diagnostic, Fix};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::variant::{Setting, Variant};
use crate::glsl::outline::{self, Item, Outline};
use crate::graft::Graft;

/// The variables through which a vertex's position passes.
const POSITIONS: [&str; 3] = ["transformed", "mvPosition", "gl_Position"];

/// The bases that cast no shadow: those that draw one, the one that only shows one, and sprites.
const NEVER_CAST: [&str; 4] = ["depth", "distance", "shadow", "sprite"];

pub fn stale_shadow(graft: &Graft, coverage: &Coverage, listed: &[Variant], is_swept: bool) -> Option<Diagnostic> {
    if graft.base().is_some_and(|base| NEVER_CAST.contains(&base)) || graft.material.cast_shadow.is_some() {
        return None;
    }
    let variant = with_shadows(graft, listed, is_swept)?;
    let (stage, span) = Stage::ALL.into_iter().find_map(|stage| Some((stage, culprit(graft, stage, coverage)?)))?;
    let deed = if stage == Stage::Vertex { "moves vertices" } else { "discards fragments" };
    let warning =
        Diagnostic::new(Code::StaleShadow, format!("this patch {deed}, and the object's shadow does not follow"))
            .at(span)
            .help(
                "set `castShadow = true` on the material to patch the shadow programs too, or `false` if it casts none",
            );
    let table = graft.material.table();
    let choices = ["true", "false"].map(|value| table.as_ref()?.fix_key("castShadow", value));
    let warning = warning.fixes(choices.into_iter().flatten().map(Fix::into_guess));
    Some(graft.present(warning, Some(stage), Some(&variant)))
}

/// The first checked variant in which shadows are drawn.
fn with_shadows(graft: &Graft, listed: &[Variant], is_swept: bool) -> Option<Variant> {
    let is_on = |variant: &Variant, key: &str| variant.features.get(key).map(Setting::is_on);
    let mut enabled = listed.iter().filter(|variant| is_on(variant, "shadowMapEnabled") != Some(false));
    if let Some(variant) = enabled.clone().find(|variant| is_on(variant, "shadows") == Some(true)) {
        return Some(variant.clone());
    }
    let mut swept = enabled.find(|variant| is_swept && is_on(variant, "shadows").is_none())?.clone();
    swept.set("shadows", Setting::Bool(true));
    (graft.material.needs.admits(&swept) && graft.setups(&swept).is_ok()).then_some(swept)
}

/// The patch's part in the first compiled statement that moves a vertex or discards.
fn culprit(graft: &Graft, stage: Stage, coverage: &Coverage) -> Option<Span> {
    let body = &graft.body[stage];
    let tokens: Vec<_> = outline::items(body)
        .map(|item| match item {
            Item::Token(token) => token.range,
            Item::Directive(directive) => directive.range.end..directive.range.end,
        })
        .collect();
    let removed = Removed::of(graft, stage);
    let unseen = coverage.unseen.lock().unwrap();
    let is_compiled_patch = |span: &Span| {
        let is_on = |line: &Span| line.source.path == span.source.path && line.range.contains(&span.range.start);
        let is_patch =
            graft.material.sources.is_none() || graft.material.patches.list.iter().any(|patch| patch.holds(span));
        // An effect's shadows follow by themselves.
        let is_effect = graft.material.patches.list.iter().any(|patch| patch.effect.is_some() && patch.holds(span));
        is_own(span) && is_patch && !is_effect && !unseen.iter().any(is_on)
    };
    let outline = LazyCell::new(|| Outline::of(body));
    let mut unmoved = FxHashSet::default();
    tokens.split(|token| matches!(&body[token.clone()], ";" | "{" | "}" | "")).find_map(|statement| {
        let words: Vec<_> = statement.iter().map(|token| &body[token.clone()]).collect();
        if stage == Stage::Vertex {
            follow_locals(&words, body, &mut unmoved);
        }
        // Another function may have a local of the same name.
        let is_position = |at: usize| {
            words[at] == "gl_Position" || outline.function_at(statement[at].start).is_none_or(|name| name == "main")
        };
        let at = (0..words.len()).find(|&at| match stage {
            Stage::Vertex => POSITIONS.contains(&words[at]) && is_written(&words, at, body) && is_position(at),
            Stage::Fragment => words[at] == "discard",
        })?;
        let origin = |token: &Range<usize>| body.origin(token.start..statement[statement.len() - 1].end);
        let own = statement[at..].iter().filter_map(origin).find(is_compiled_patch)?;
        // A patch that replaces a chunk often repeats a statement of it, which then moves nothing.
        let is_restated = stage == Stage::Vertex && (is_usual_projection(&words, &unmoved) || removed.has(words));
        (!is_restated).then_some(own)
    })
}

/// Keeps track of the variables that hold the position as the matrices alone leave it.
fn follow_locals<'a>(words: &[&'a str], body: &str, unmoved: &mut FxHashSet<&'a str>) {
    if let ["vec3" | "vec4", name, "=", value @ ..] = words
        && is_usual_projection(value, unmoved)
    {
        unmoved.insert(name);
    } else if !is_usual_projection(words, unmoved) {
        unmoved.retain(|name| !(0..words.len()).any(|at| words[at] == *name && is_written(words, at, body)));
    }
}

/// Whether a statement only takes the position through the matrices, as the shadow programs do too.
fn is_usual_projection(words: &[&str], unmoved: &FxHashSet<&str>) -> bool {
    let is_usual = |word: &str| {
        matches!(word, "projectionMatrix" | "modelViewMatrix" | "modelMatrix" | "viewMatrix" | "instanceMatrix")
            || matches!(word, "position" | "vec3" | "vec4")
            || unmoved.contains(word)
            || matches!(word, "=" | "*" | "(" | ")" | "," | "1.0" | "1.")
    };
    words.iter().all(|word| is_usual(word) || POSITIONS.contains(word))
}

/// Whether the variable at `at` is assigned to, or is handed to a function that has an `out` parameter.
fn is_written(words: &[&str], at: usize, body: &str) -> bool {
    let mut rest = &words[at + 1..];
    while let [".", _, after @ ..] | ["[", _, "]", after @ ..] = rest {
        rest = after;
    }
    let writes_arguments = |function: &str| {
        outline::definitions(body, function).any(|found| body[found.whole.start..found.body.start].contains("out "))
    };
    match (words, rest.first()) {
        (_, Some(&("=" | "+=" | "-=" | "*=" | "/=" | "++" | "--"))) => true,
        ([function, "(", ..], Some(&("," | ")"))) => writes_arguments(function),
        _ => false,
    }
}
