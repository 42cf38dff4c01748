//! Moves the compiler's problems from the assembled text to the text that was written.

use std::ops::Range;

use super::Verdict;
pub use super::program::Program;
use crate::base::diagnostic::{Code, Identity};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::check::lint;
use crate::glsl::outline;
use crate::glsl::{Detail, Place, Problem, Punctuation, lex};
use crate::graft::Graft;
use crate::patch::Content;

/// A problem or a warning, with its places traced.
#[derive(Clone, Debug)]
pub struct Fault {
    pub key: Key,
    pub problem: Problem,
    /// The user's text where the problem touches any, and otherwise the library's.
    pub span: Span,
    pub labels: Vec<(Span, String)>,
}

/// What makes two faults the same one, in different variants.
pub type Key = Identity;

impl Program<'_> {
    /// What the compiler says of the program, or if it is valid, what else is wrong with it.
    pub fn faults(&self, verdict: &Verdict) -> Vec<Fault> {
        let declarations = &self.graft.material.patches.declarations;
        let further = verdict.shaders().filter(|_| verdict.problems.is_empty()).map(|shaders| {
            let mismatches = shaders.iter().flat_map(|(_, shader)| super::listed_types::check(shader, declarations));
            mismatches.chain(lint::program(self, shaders)).collect::<Vec<_>>()
        });
        let mut faults: Vec<_> =
            verdict.problems.iter().chain(further.iter().flatten()).map(|problem| self.trace(problem)).collect();
        for stage in Stage::ALL {
            self.blame_braces(&mut faults, stage);
        }
        faults
    }

    fn trace(&self, problem: &Problem) -> Fault {
        let shown = self.origin(&problem.place);
        let mut labels: Vec<_> =
            problem.labels.iter().map(|(place, text)| (self.origin(place), text.clone())).collect();
        let in_stage = |range: &Range<usize>| Place { stage: problem.place.stage, range: range.clone() };
        let (previous, lacks_semicolon) = match &problem.detail {
            Detail::Syntax { previous, fault } => (
                Some(self.origin(&in_stage(previous))).filter(Span::is_users),
                *fault == Some(Punctuation::MissingSemicolon),
            ),
            _ => (None, false),
        };
        let in_another_text =
            |previous: &Span| previous.source.path != shown.source.path || !self.is_adjacent(previous, &shown);
        let span = match previous {
            // The parser trips on the token after the slip, and that may be someone else's.
            Some(previous) if !shown.is_users() || (lacks_semicolon && in_another_text(&previous)) => previous,
            _ if shown.is_users() => shown.clone(),
            _ => {
                let labelled = labels.iter().map(|(span, _)| span).find(|span| span.is_users());
                self.users_part(&problem.place).or(labelled.cloned()).unwrap_or(shown.clone())
            }
        };
        if span != shown {
            let text = match problem.detail {
                Detail::Redefinition { .. } => "defined again here",
                _ => "the compiler stops here",
            };
            labels.push((shown, text.into()));
            labels.extend(lacks_semicolon.then(|| (span.clone(), "add `;` after this".into())));
        }
        Fault { key: identity(problem, &span), problem: problem.clone(), span, labels }
    }

    /// Whether only white space and comments lie between two spans of one file.
    fn is_adjacent(&self, first: &Span, second: &Span) -> bool {
        first.source.text.get(first.range.end..second.range.start).is_some_and(|between| lex(between).next().is_none())
    }

    /// The first token of a place that the user wrote.
    fn users_part(&self, place: &Place) -> Option<Span> {
        let Place { stage, range } = place;
        let tokens = lex(&self.shaders[*stage].text[range.clone()]);
        let places = tokens.map(|token| Place {
            stage: *stage,
            range: range.start + token.range.start..range.start + token.range.end,
        });
        places.map(|place| self.origin(&place)).find(Span::is_users)
    }

    /// An edit that leaves a brace unmatched derails all that follows it. Only the first fault then means
    /// anything, and it is the edit's.
    fn blame_braces(&self, faults: &mut Vec<Fault>, stage: Stage) {
        let is_in_stage = |fault: &Fault| fault.problem.place.stage == stage;
        if !faults.iter().any(|fault| is_in_stage(fault) && fault.problem.code == Code::Syntax) {
            return;
        }
        let Some((brace, message)) = unmatched_brace(self.graft, stage) else { return };
        let mut is_first = true;
        faults.retain(|fault| !is_in_stage(fault) || std::mem::take(&mut is_first));
        let Some(first) = faults.iter_mut().find(|fault| is_in_stage(fault)) else { return };
        let shown = self.origin(&first.problem.place);
        if shown.is_users() {
            first.labels.push((brace, message.into()));
        } else {
            let help = "the braces of an edit's GLSL have to match, unless another edit makes up for them";
            let (message, help) = (message.into(), Some(help.into()));
            first.problem = Problem {
                code: Code::Syntax,
                message,
                help,
                detail: Detail::None,
                fixes: Vec::new(),
                ..first.problem.clone()
            };
            first.labels = vec![(shown, "the compiler stops here".into())];
            (first.key, first.span) = (identity(&first.problem, &brace), brace);
        }
    }
}

/// The brace of an edit that leaves a stage unbalanced, and what is wrong with it.
fn unmatched_brace(graft: &Graft, stage: Stage) -> Option<(Span, &'static str)> {
    let excess = outline::brace_balance(&graft.body[stage]).signum();
    let segments = &graft.documents[stage].segments;
    let edits: Vec<_> = graft.edits().filter(|edit| edit.stages.contains(&stage)).collect();
    edits.iter().enumerate().rev().find_map(|(index, edit)| {
        let balance = |segment: &crate::patch::Segment| match &segment.content {
            Content::Text(text) if segment.removed == Some(index + 1) => -outline::brace_balance(text),
            Content::Text(text) if segment.added == index + 1 => outline::brace_balance(text),
            _ => 0,
        };
        if excess == 0 || segments.iter().map(balance).sum::<isize>().signum() != excess {
            return None;
        }
        let (wanted, message) =
            if excess > 0 { ("{", "this `{` is never closed") } else { ("}", "this `}` closes nothing") };
        let own = edit.actions.iter().find_map(|(_, glsl)| {
            let mut unmatched = Vec::<Range<usize>>::new();
            for token in lex(&glsl.text) {
                match &glsl.text[token.range.clone()] {
                    "}" if unmatched.last().is_some_and(|last| &glsl.text[last.clone()] == "{") => {
                        unmatched.pop();
                    }
                    "{" | "}" => unmatched.push(token.range),
                    _ => {}
                }
            }
            glsl.text.origin(unmatched.into_iter().rfind(|brace| &glsl.text[brace.clone()] == wanted)?)
        });
        Some(own.map_or_else(
            || (edit.headline(), "this edit removes a brace, and leaves its partner"),
            |own| (own, message),
        ))
    })
}

fn identity(problem: &Problem, span: &Span) -> Identity {
    Identity::new(problem.code, Some(span), &problem.cause(), &problem.message)
}
