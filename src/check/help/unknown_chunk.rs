//! What became of a chunk that an `#include` names.

use super::history::{self, Namespace};
use super::{Advice, rewrite};
use crate::base::diagnostic::Fix;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::suggest::Guess;
use crate::graft::Graft;

/// `span` is the name between the angle brackets.
pub fn explain(name: &str, span: &Span, stage: Stage, graft: &Graft) -> Advice {
    let catalog = &graft.catalog;
    // A name that a parameter gives is not written here.
    let places = if span.text() == name { std::slice::from_ref(span) } else { &[] };
    let Some(absence) = history::absence(Namespace::Chunk, name, catalog.library.revision()) else {
        return match Guess::new(name, catalog.chunks().map(|chunk| &*chunk.name)) {
            Some(guess) => Advice::from(guess.help()).fixes(guess.fixes(places)),
            None => "`shadergraft chunks` lists the chunks that there are".to_owned().into(),
        };
    };
    let mut advice = Advice::from(absence.describe());
    let view = graft.documents[stage].view();
    for relative in absence.relatives.iter().filter(|relative| catalog.chunk(relative).is_some()) {
        // An heir that is older than the change stood beside the chunk, and has taken its work over.
        let is_merged = absence.is_past
            && history::absence(Namespace::Chunk, relative, Some(*absence.revisions.end())).is_none()
            && view.includes.iter().any(|(included, _)| included == relative);
        let fix = match directive_around(span) {
            Some(line) if is_merged => {
                advice.help.push(format!("this program includes `{relative}` already, so drop this line"));
                Fix::safe(format!("delete `#include <{name}>`")).replace(line, "")
            }
            _ => Fix::writing(relative, places),
        };
        advice.fixes.extend(rewrite::for_each_release(fix.safe_if(absence.relatives.len() == 1), &absence, graft));
    }
    advice
}

fn directive_around(name: &Span) -> Option<Span> {
    let text = &name.source.text;
    let before = text[..name.range.start].strip_suffix('<')?.trim_end_matches(' ').strip_suffix("#include")?;
    text[name.range.end..].starts_with('>').then(|| name.source.span(before.len()..name.range.end + 1))
}
