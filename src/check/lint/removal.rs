//! What a graft's edits have taken out of the library's text.

use super::analysis::{Analysis, is_own};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::glsl::lex;
use crate::graft::Graft;
use crate::patch::Content;

/// The tokens that the edits of one stage removed, each between spaces.
pub(super) struct Removed(String);

impl Removed {
    pub fn of(graft: &Graft, stage: Stage) -> Removed {
        Removed(spaced(tokens(&graft.documents[stage].removed_text())))
    }

    /// Whether some tokens are a run of the removed ones. A patch that replaces a chunk often repeats most of it.
    pub fn has<'t>(&self, tokens: impl IntoIterator<Item = &'t str>) -> bool {
        let run = spaced(tokens);
        run.len() > 1 && self.0.contains(&run)
    }
}

pub(super) fn tokens(code: &str) -> impl Iterator<Item = &str> {
    lex(code).map(|token| &code[token.range])
}

fn spaced<'t>(tokens: impl IntoIterator<Item = &'t str>) -> String {
    tokens.into_iter().fold(String::from(" "), |all, token| all + token + " ")
}

/// The user's last edit that removes a mention of `word`.
pub(super) fn removing_edit(graft: &Graft, stage: Stage, word: &str) -> Option<Span> {
    let removals = graft.documents[stage].segments.iter().filter_map(|segment| match &segment.content {
        Content::Text(text) if segment.removed.is_some() && text.contains(word) => segment.removed,
        _ => None,
    });
    let edit = graft.edits().filter(|edit| edit.stages.contains(&stage)).nth(removals.max()?.checked_sub(1)?)?;
    // Empty quotes say less than the name of what is gone.
    let headline = edit.headline();
    let is_blank = headline.text().trim_matches(['"', '\'', ' ']).is_empty();
    let place = edit.place.steps().flatten().last().filter(|_| is_blank);
    Some(place.map_or(headline, |needle| needle.span.clone())).filter(is_own)
}

/// Where code that has `word` is missing: at the edit that took it out, or in the `main` of own sources.
pub(super) fn missing_code(analysis: &Analysis, word: &str) -> Option<Span> {
    let (graft, shader) = (analysis.program.graft, analysis.flow.shader);
    removing_edit(graft, shader.stage, word).or_else(|| {
        graft.material.sources.as_ref()?;
        analysis.own_name(shader.main())
    })
}
