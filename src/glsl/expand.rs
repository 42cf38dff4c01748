//! The preprocessor alone, for a caller that rearranges the tokens before they are compiled.

use std::ops::Range;

use super::lexer::LexemeKind;
use super::preprocess::preprocess;
use super::problem::Problem;
use super::token::{Bytes, Text};
use super::tree::Name;
use super::webgl::WebGl;
use crate::base::stage::Stage;

/// A token of live code, after macros.
pub(crate) struct ExpandedToken {
    pub spelling: Name,
    pub kind: LexemeKind,
    /// For a token from the body of a macro, the bytes of the macro's use. Otherwise the same as `spelled`.
    pub used: Range<usize>,
    pub spelled: Range<usize>,
}

/// Obeys the directives of a text and expands its macros. The problems' places name the fragment stage.
pub(crate) fn expand_macros(text: &str) -> Result<Vec<ExpandedToken>, Vec<Problem>> {
    let text = Text::new(WebGl::TWO, Stage::Fragment, text);
    let source = preprocess(&text);
    if !source.problems.is_empty() {
        return Err(source.problems);
    }
    let original = |bytes: Bytes| {
        let range = text.range(bytes);
        range.start as usize..range.end as usize
    };
    let tokens = source.tokens.iter().map(|token| ExpandedToken {
        spelling: Name::new(text.spelling(token)),
        kind: token.kind,
        used: original(token.used),
        spelled: original(token.spelled),
    });
    Ok(tokens.collect())
}
