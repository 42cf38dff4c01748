//! Compares our assembly with the library's own, so that a release that assembles differently is an error
//! and not a wrong verdict.

use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::stage::Stage;
use crate::base::variant::Variant;
use crate::glsl::lex;
use crate::graft::Graft;

/// Says nothing of a variant that fails for other reasons, since checking it reports those.
pub fn compare_with_library(graft: &Graft, variant: &Variant) -> Option<Diagnostic> {
    let library = &graft.catalog.library;
    // Ours comes first, because it refuses a loop that the library would go on unrolling.
    let ours = graft.assemble(graft.setups(variant).ok()?.first()?).ok()?;
    let theirs = library.reference(&graft.subject, variant, graft.body.as_ref().map(|body| &**body)).ok()??;
    Stage::ALL.into_iter().find_map(|stage| {
        let (ours, theirs) = (&ours[stage], &theirs[stage]);
        if ours.text == *theirs {
            return None;
        }
        let mut expected = lex(theirs).map(|token| &theirs[token.range]);
        let differs = lex(&ours.text).find(|token| expected.next() != Some(&ours.text[token.range.clone()]));
        let end = ours.text.len();
        let bytes = differs.map(|token| token.range).or_else(|| expected.next().map(|_| end..end))?;
        let message = format!("{} assembles this shader in a way that shadergraft does not know", library.name());
        let diagnostic = Diagnostic::new(Code::Library, message)
            .at(graft.material.span.clone())
            .label(graft.origin(ours, bytes), "the two first differ here")
            .help("upgrade shadergraft, or use an earlier release of three.js");
        Some(graft.present(diagnostic, Some(stage), Some(variant)))
    })
}
