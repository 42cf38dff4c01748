//! Finds the definitions of a function.

use std::ops::Range;

use super::{Braces, Item, items};
use crate::glsl::LexemeKind;

pub struct Definition {
    /// From the return type to the closing brace.
    pub whole: Range<usize>,
    /// Between the braces.
    pub body: Range<usize>,
}

/// Every overload of `name` that has a body, in every branch.
pub fn definitions(text: &str, name: &str) -> impl Iterator<Item = Definition> {
    let items: Vec<_> = items(text).collect();
    let spelling = |index: usize| match items.get(index) {
        Some(Item::Token(token)) => &text[token.range.clone()],
        _ => "",
    };
    let range = |index: usize| match &items[index] {
        Item::Token(token) => token.range.clone(),
        Item::Directive(directive) => directive.range.clone(),
    };
    let is_word = |index: usize| matches!(&items[index], Item::Token(token) if token.kind == LexemeKind::Word);

    let mut found = Vec::<Definition>::new();
    for at in (1..items.len()).filter(|&at| spelling(at) == name && spelling(at + 1) == "(") {
        let mut first = at - 1;
        if spelling(first) == "]" {
            first = (0..first).rfind(|&index| spelling(index) == "[").unwrap_or(0).saturating_sub(1);
        }
        if !is_word(first) || matches!(spelling(first), "return" | "else") {
            continue;
        }
        if first > 0 && matches!(spelling(first - 1), "lowp" | "mediump" | "highp") {
            first -= 1;
        }
        let open = (at..items.len()).find(|&index| matches!(spelling(index), "{" | ";" | "}"));
        let Some(open) = open.filter(|&open| spelling(open) == "{") else { continue };
        // Branches that give one body different heads make one definition.
        let is_new = found.last().is_none_or(|last| last.whole.end <= range(first).start);
        if is_new && let Some(length) = closing_brace(&items[open..], text) {
            let close = open + length;
            found.push(Definition {
                whole: range(first).start..range(close).end,
                body: range(open).end..range(close).start,
            });
        }
    }
    found.into_iter()
}

/// The index of the brace that closes the one at the start of `items`.
fn closing_brace(items: &[Item], text: &str) -> Option<usize> {
    let mut braces = Braces::default();
    // Nesting within the later branches of a conditional that the opening brace stands in.
    let mut skipped = 0;
    items.iter().position(|item| {
        match (item, skipped) {
            (Item::Directive(line), 0) if matches!(line.name, "else" | "elif") && braces.at_conditionals.is_empty() => {
                skipped = 1;
            }
            (_, 0) => braces.pass(item, text),
            (Item::Directive(line), _) if line.name.starts_with("if") => skipped += 1,
            (Item::Directive(line), _) if line.name == "endif" => skipped -= 1,
            _ => {}
        }
        braces.depth == 0
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bodies<'a>(text: &'a str, name: &str) -> Vec<&'a str> {
        definitions(text, name).map(|found| text[found.body].trim()).collect()
    }

    #[test]
    fn calls_and_prototypes_are_not_definitions() {
        let text = "float f( float x );\nhighp float f( float x ) { return f( x ); }\nvoid main() { if ( f( 1.0 ) > 0.0 ) { } }";
        assert_eq!(bodies(text, "f"), ["return f( x );"]);
        assert!(text[definitions(text, "f").next().unwrap().whole].starts_with("highp float f"));
    }

    #[test]
    fn branches_may_share_braces() {
        let text = "#ifdef A\nvoid f( int a ) {\n#else\nvoid g() {\n#endif\n#if B\nif ( b ) {\n#else\nif ( c ) {\n#endif\n} last; }\nvoid h() {}";
        assert!(bodies(text, "f")[0].ends_with("} last;"));
        assert!(bodies(text, "g")[0].ends_with("} last;"));
    }
}
