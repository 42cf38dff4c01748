//! What the checked programs of a graft have shown: which of its patches' lines they compile.

use std::sync::Mutex;

use rustc_hash::FxHashSet;

use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::check::{Program, Verdict};
use crate::glsl::outline::{self, Item};
use crate::graft::Graft;

pub struct Coverage {
    /// The first token of each line of the edits' GLSL that is in the graft. Directives do not count.
    pub(super) lines: Vec<Span>,
    pub(super) unseen: Mutex<FxHashSet<Span>>,
}

impl Coverage {
    pub fn new(graft: &Graft) -> Coverage {
        // A later edit may have removed a line, which then needs no checking.
        let is_kept = |line: &Span| graft.body.iter().any(|(_, body)| body.offsets_of(line).next().is_some());
        // The glue of an effect, and a package's code, are not the user's to check.
        let is_kept = |line: &Span| line.is_users() && !line.source.is_in_package() && is_kept(line);
        let actions = graft.edits().flat_map(|edit| &edit.actions);
        let lines: Vec<_> = actions.flat_map(|(_, glsl)| line_starts(&glsl.text)).filter(is_kept).collect();
        Coverage { unseen: Mutex::new(lines.iter().cloned().collect()), lines }
    }

    pub fn mark(&self, program: &Program, verdict: &Verdict) {
        let is_live = |line: &Span, stage: Stage| {
            let shader = &program.shaders[stage];
            shader.body.offsets_of(line).any(|offset| verdict.is_live(stage, shader.in_text(offset)))
        };
        self.unseen.lock().unwrap().retain(|line| !Stage::ALL.into_iter().any(|stage| is_live(line, stage)));
    }
}

fn line_starts(glsl: &Traced) -> Vec<Span> {
    let (mut lines, mut next_line, mut is_unrolled) = (Vec::new(), 0, false);
    for item in outline::items(glsl) {
        match item {
            Item::Directive(directive) => {
                is_unrolled = matches!(directive.rest.trim(), "unroll_loop" | "unroll_loop_start");
            }
            // Unrolling takes out a loop's head and its braces, so no program has them.
            Item::Token(token) if is_unrolled => is_unrolled = &glsl[token.range] != "{",
            Item::Token(token) if token.range.start < next_line || matches!(&glsl[token.range.clone()], "$" | "}") => {}
            Item::Token(token) => {
                next_line = outline::line_end(glsl, token.range.start);
                lines.extend(glsl.origin(token.range.start..glsl[..next_line].trim_end().len()));
            }
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::source::{Owner, Source};

    #[test]
    fn only_the_inside_of_an_unrolled_loop_needs_checking() {
        let text =
            "#pragma unroll_loop_start\nfor ( int i = 0; i < 2; i ++ ) {\na();\n}\n#pragma unroll_loop_end\nb();";
        let lines = line_starts(&Traced::from(&Source::new("", text, Owner::User).whole()));
        assert_eq!(lines.iter().map(Span::text).collect::<Vec<_>>(), ["a();", "b();"]);
    }
}
