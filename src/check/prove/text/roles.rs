//! What each word of a statement may be doing, by the look of its neighbours in any variant.

use super::{Branches, Word};

#[derive(Clone, Copy, Default)]
pub struct Role {
    /// It may name a variable, a function or a type.
    pub uses: bool,
    /// It may follow a dot.
    pub selects: bool,
    pub declares: bool,
    /// It does nothing but declare, in every variant.
    pub is_sure: bool,
    pub is_in_parentheses: bool,
    /// It is in the first value of a variable that is no constant, and so means nothing to the variable's users.
    pub is_initial: bool,
}

/// `follows_struct` says that the statement starts after the `}` of a struct or a uniform block.
pub fn roles_of(words: &[Word], branches: &Branches, follows_struct: bool) -> Vec<Role> {
    let is_constant = has(words, "const");
    let end = words[words.len() - 1].branch;
    let (mut depth, mut declaring_at, mut is_initial) = (0, None, false);
    let mut roles = Vec::with_capacity(words.len());
    for (index, word) in words.iter().enumerate() {
        match word.text {
            "(" | "[" => depth += 1,
            ")" | "]" => depth -= 1,
            "=" if depth == 0 && !is_constant && branches.implies(end, word.branch) => is_initial = true,
            "," if depth == 0 => is_initial = false,
            _ => {}
        }
        let mut role = Role { is_in_parentheses: depth > 0, is_initial, ..Role::default() };
        if word.is_name() && !is_basic_type(word.text) {
            let before = || neighbours(word, words[..index].iter().rev(), branches);
            let is_followed_by_name =
                neighbours(word, words[index + 1..].iter(), branches).all(|next| next.is_some_and(Word::is_name));
            let may_lead_a_name = |previous: Option<&Word>| match previous {
                None => follows_struct,
                Some(comma) if comma.text == "," => declaring_at == Some(depth),
                Some(previous) => previous.text == "]" || is_type_or_qualifier(previous),
            };
            let is_type = |previous: &Word| is_type_or_qualifier(previous) && !is_qualifier(previous.text);
            let is_dot = |previous: Option<&Word>| previous.is_some_and(|previous| previous.text == ".");
            role.declares = !is_followed_by_name && before().any(may_lead_a_name);
            role.is_sure = role.declares && before().all(|previous| previous.is_some_and(is_type));
            role.selects = before().any(is_dot);
            role.uses = !role.is_sure && !before().all(is_dot);
            if role.declares {
                declaring_at = Some(depth);
            }
        }
        roles.push(role);
    }
    roles
}

/// Whether a statement has `[]` in some variant.
pub fn may_be_unsized(words: &[Word], branches: &Branches) -> bool {
    let mut opens = words.iter().enumerate().filter(|(_, word)| word.text == "[");
    opens.any(|(at, open)| neighbours(open, words[at + 1..].iter(), branches).flatten().any(|next| next.text == "]"))
}

/// Whether the value of a constant can decide a statement's verdict, outside square brackets.
pub fn may_need_a_value(words: &[Word]) -> bool {
    // The first value of a `bool` can make a loop endless.
    has_any(words, &["const", "case", "layout", "for", "while", "bool"])
        || words.iter().any(|word| word.text.ends_with("Offset"))
}

pub fn has(words: &[Word], text: &str) -> bool {
    words.iter().any(|word| word.text == text)
}

pub fn has_any(words: &[Word], texts: &[&str]) -> bool {
    words.iter().any(|word| texts.contains(&word.text))
}

/// The words that can stand next to `word`, of `others` from the nearest on. `None` is the edge of the statement.
fn neighbours<'w, 'a: 'w>(
    word: &'w Word<'a>,
    others: impl Iterator<Item = &'w Word<'a>>,
    branches: &'w Branches,
) -> impl Iterator<Item = Option<&'w Word<'a>>> {
    let mut others = others.filter(move |other| !branches.exclude(word.branch, other.branch));
    let mut is_done = false;
    std::iter::from_fn(move || {
        if is_done {
            return None;
        }
        let other = others.next();
        is_done = other.is_none_or(|other| branches.implies(word.branch, other.branch));
        Some(other)
    })
}

fn is_type_or_qualifier(word: &Word) -> bool {
    word.is_name() && !matches!(word.text, "return" | "else" | "case" | "do")
}

fn is_qualifier(text: &str) -> bool {
    matches!(text, "const" | "uniform" | "attribute" | "varying" | "in" | "out" | "inout" | "invariant")
        || matches!(text, "flat" | "smooth" | "centroid" | "lowp" | "mediump" | "highp")
}

/// The types that no version lets a shader use as names.
fn is_basic_type(text: &str) -> bool {
    let shape = text.strip_suffix(['2', '3', '4']);
    matches!(text, "void" | "float" | "int" | "bool") || matches!(shape, Some("vec" | "ivec" | "bvec" | "mat"))
}

/// The type whose `precision` statement a type follows, if it may lack one.
pub fn precision_class(text: &str) -> Option<&str> {
    if text == "float" || (text.len() <= 6 && (text.starts_with("vec") || text.starts_with("mat"))) {
        Some("float")
    } else {
        text.trim_start_matches(['i', 'u']).starts_with("sampler").then_some(text)
    }
}

/// Whether a word may mean something else once an extension is on.
pub fn may_be_of_an_extension(text: &str) -> bool {
    match text {
        "gl_Position" | "gl_PointSize" | "gl_FragColor" | "gl_FragCoord" | "gl_FrontFacing" | "gl_PointCoord" => false,
        "dFdx" | "dFdy" | "fwidth" | "layout" => true,
        _ => text.starts_with("gl_") || text.ends_with("EXT"),
    }
}
