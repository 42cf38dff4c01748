//! Cuts one stage's GLSL into its top-level pieces, and joins two stages into one file.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::glsl::lex;
use crate::glsl::outline::{self, Item, Outline, Role};

/// A directive, a declaration or a function.
#[derive(Clone)]
pub struct Piece {
    /// The white space and comments in front of it.
    pub lead: String,
    pub code: String,
    /// Whether it is an `#if` line, or stands inside one.
    pub is_conditional: bool,
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    lex(code).map(|token| &code[token.range])
}

/// Code with some names replaced. What follows a dot is a field, and stays.
pub fn renamed(code: &str, names: &FxHashMap<String, String>) -> String {
    let (mut result, mut copied, mut previous) = (String::new(), 0, "");
    for token in lex(code) {
        let word = &code[token.range.clone()];
        if previous != "."
            && let Some(new) = names.get(word)
        {
            result.extend([&code[copied..token.range.start], new]);
            copied = token.range.end;
        }
        previous = word;
    }
    result + &code[copied..]
}

pub fn cut(text: &str) -> Vec<Piece> {
    let (mut pieces, mut done) = (Vec::new(), 0);
    let (mut start, mut braces, mut conditionals) = (None, 0_usize, 0_usize);
    let (mut previous, mut is_function) = ("", false);
    for item in outline::items(text) {
        let mut is_conditional = conditionals > 0;
        let end = match item {
            Item::Directive(_) if start.is_some() => continue,
            Item::Directive(directive) => {
                if directive.name.starts_with("if") {
                    (conditionals, is_conditional) = (conditionals + 1, true);
                } else if directive.name == "endif" {
                    conditionals = conditionals.saturating_sub(1);
                }
                start = Some(directive.range.start);
                directive.range.end
            }
            Item::Token(token) => {
                let word = &text[token.range.clone()];
                start.get_or_insert(token.range.start);
                if word == "{" {
                    is_function |= braces == 0 && previous == ")";
                    braces += 1;
                } else if word == "}" {
                    braces = braces.saturating_sub(1);
                }
                previous = word;
                if braces > 0 || !(word == ";" || is_function) {
                    continue;
                }
                token.range.end
            }
        };
        let start = start.take().unwrap_or(done);
        pieces.push(Piece { lead: text[done..start].into(), code: text[start..end].into(), is_conditional });
        (done, is_function) = (end, false);
    }
    // What is unfinished is kept, so that the check finds it.
    pieces.extend(start.map(|start| Piece {
        lead: text[done..start].into(),
        code: text[start..].into(),
        is_conditional: true,
    }));
    pieces
}

impl Piece {
    /// The global names that it declares.
    pub fn names(&self) -> Vec<String> {
        let is_global = |role| matches!(role, Role::Macro | Role::Function | Role::Struct | Role::Global);
        let declarations = Outline::of(&self.code).declarations;
        declarations.iter().filter(|found| is_global(found.role)).map(|found| found.name.to_owned()).collect()
    }

    fn is_shared_by_stages(&self) -> bool {
        matches!(words(&self.code).next(), Some("uniform" | "layout" | "varying" | "flat"))
    }
}

/// Leaves out of the fragment stage what the vertex stage has too, and renames what only has the same name.
pub fn keep_apart(vertex: &[Piece], fragment: &mut Vec<Piece>) {
    let plain = || vertex.iter().filter(|piece| !piece.is_conditional);
    let taken: FxHashSet<_> = plain().flat_map(Piece::names).filter(|name| name != "main").collect();
    let is_repeated = |piece: &Piece| {
        let is_same_variable = piece.is_shared_by_stages() && piece.names().iter().all(|name| taken.contains(name));
        let is_same_code = !piece.is_conditional && plain().any(|other| outline::same_tokens(&other.code, &piece.code));
        is_same_variable || is_same_code
    };
    // A function that calls one that is renamed is no longer the same.
    loop {
        let own = fragment.iter().filter(|piece| !is_repeated(piece) && !piece.is_conditional);
        let clashes = own.flat_map(Piece::names).filter(|name| taken.contains(name));
        let names: FxHashMap<_, _> = clashes.map(|name| (name.clone(), format!("{name}InFragment"))).collect();
        if names.is_empty() {
            break;
        }
        for piece in fragment.iter_mut() {
            piece.code = renamed(&piece.code, &names);
        }
    }
    fragment.retain(|piece| !is_repeated(piece));
}
