//! `stale-shadow`: a patch moves vertices or discards fragments, and the shadows do not follow.
//!
//! three.js draws shadow maps with its own depth and distance programs, so the object casts the shadow of
//! the shape that it had before the patch. Set `castShadow = true` on the material to give those programs
//! the edits too, or `castShadow = false` to say that the difference does not matter.

use std::ops::Range;

use super::Coverage;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::variant::Variant;
use crate::glsl::lex;
use crate::glsl::outline::{self, Item};
use crate::graft::Graft;

/// The variables through which a vertex's position passes.
const POSITIONS: [&str; 3] = ["transformed", "mvPosition", "gl_Position"];

/// `variant` is one of the graft's that has shadows on.
pub fn stale_shadow(graft: &Graft, coverage: &Coverage, variant: &Variant) -> Option<Diagnostic> {
    // A material on one of these bases is itself what draws a shadow.
    let is_shadow = matches!(graft.subject.kind.base(), Some("depth" | "distance"));
    if is_shadow || graft.material.cast_shadow.is_some() {
        return None;
    }
    let (stage, span) = Stage::ALL.into_iter().find_map(|stage| Some((stage, culprit(graft, stage, coverage)?)))?;
    let deed = if stage == Stage::Vertex { "moves vertices" } else { "discards fragments" };
    let warning =
        Diagnostic::new(Code::StaleShadow, format!("this patch {deed}, and the object's shadow does not follow"))
            .at(span)
            .help(
                "set `castShadow = true` on the material to patch the shadow programs too, or `false` if it casts none",
            );
    Some(graft.present(warning, Some(stage), Some(variant)))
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
    let removed = graft.documents[stage].removed_text();
    let removed: Vec<_> = lex(&removed).map(|token| &removed[token.range]).collect();
    let unseen = coverage.unseen.lock().unwrap();
    let is_compiled_patch = |span: &Span| {
        let is_on = |line: &Span| line.source.path == span.source.path && line.range.contains(&span.range.start);
        let is_patch =
            graft.material.sources.is_none() || graft.material.patches.list.iter().any(|patch| patch.holds(span));
        // An effect's shadows follow by themselves.
        let is_effect = graft.material.patches.list.iter().any(|patch| patch.effect.is_some() && patch.holds(span));
        span.is_users() && is_patch && !is_effect && !unseen.iter().any(is_on)
    };
    tokens.split(|token| matches!(&body[token.clone()], ";" | "{" | "}" | "")).find_map(|statement| {
        let words: Vec<_> = statement.iter().map(|token| &body[token.clone()]).collect();
        let at = (0..words.len()).find(|&at| match stage {
            Stage::Vertex => POSITIONS.contains(&words[at]) && is_written(&words, at, body),
            Stage::Fragment => words[at] == "discard",
        })?;
        let origin = |token: &Range<usize>| body.origin(token.start..statement[statement.len() - 1].end);
        let own = statement[at..].iter().filter_map(origin).find(is_compiled_patch)?;
        // A patch that replaces a chunk often repeats a statement of it, which then moves nothing.
        let is_restated = stage == Stage::Vertex && removed.windows(words.len()).any(|run| run == words);
        (!is_restated).then_some(own)
    })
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
