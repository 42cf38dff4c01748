//! Which lines of a graft's patches some checked program has compiled.

use std::sync::Mutex;

use rustc_hash::FxHashSet;

use crate::assemble::Graft;
use crate::check::{Program, Verdict};
use crate::outline::{self, Item};
use crate::source::Span;
use crate::stage::Stage;
use crate::traced::Traced;

pub struct Coverage {
    /// The first token of each line of the edits' GLSL that is in the graft. Directives do not count.
    pub(super) lines: Vec<Span>,
    pub(super) unseen: Mutex<FxHashSet<Span>>,
}

impl Coverage {
    pub fn new(graft: &Graft) -> Coverage {
        // A later edit may have removed a line, which then needs no checking.
        let is_kept = |line: &Span| graft.body.iter().any(|(_, body)| body.offsets_of(line).next().is_some());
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
    let (mut lines, mut next_line) = (Vec::new(), 0);
    for item in outline::items(glsl) {
        if let Item::Token(token) = item
            && token.range.start >= next_line
            && &glsl[token.range.clone()] != "$"
        {
            next_line = outline::line_end(glsl, token.range.start);
            lines.extend(glsl.origin(token.range.start..glsl[..next_line].trim_end().len()));
        }
    }
    lines
}
