//! The user's GLSL as a module ships it.

use std::sync::LazyLock;

use regex::Regex;

use crate::graft::Graft;
use crate::patch::NeedleKind;

/// Leaves out comments and blank lines, unless a regex of the material could be looking for them.
pub fn shipped(glsl: &str, graft: &Graft) -> String {
    static COMMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"//.*|/\*(?s:.)*?\*/").unwrap());
    static BLANKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[ \t]*\n(?:[ \t]*\n)*").unwrap());
    let mut patterns = graft.material.patches.edits().flat_map(|edit| &edit.place.pattern);
    let has_regex = patterns.any(|needle| matches!(needle.kind, NeedleKind::Regex(_)));
    // A line may be continued, and a comment may be opened by one action and closed by another.
    let bare = COMMENT.replace_all(glsl, " ");
    if has_regex || glsl.contains("\\\n") || bare.contains("/*") || bare.contains("*/") {
        return glsl.to_owned();
    }
    BLANKS.replace_all(&bare, "\n").into_owned()
}
