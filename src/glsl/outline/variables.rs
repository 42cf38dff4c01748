//! Finds the statements that declare uniforms, attributes and varyings.

use std::ops::Range;

use super::{Braces, Item, items};
use crate::glsl::{Lexeme, LexemeKind};

/// A statement such as `uniform highp vec3 a, b[ 2 ];`, outside any function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variables<'a> {
    pub qualifier: Qualifier,
    pub is_flat: bool,
    pub precision: Option<&'a str>,
    pub ty: &'a str,
    /// Each name, with the text between its brackets if it is an array.
    pub names: Vec<(&'a str, Option<&'a str>)>,
    pub range: Range<usize>,
    /// Whether it stands inside an `#if`.
    pub is_conditional: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Uniform,
    Attribute,
    Varying,
}

pub fn variables(text: &str) -> Vec<Variables<'_>> {
    let (mut found, mut braces, mut statement) = (Vec::new(), Braces::default(), Vec::new());
    for item in items(text) {
        braces.pass(&item, text);
        match item {
            Item::Token(token) if braces.depth == 0 && &text[token.range.clone()] != "}" => {
                let is_last = &text[token.range.clone()] == ";";
                statement.push(token);
                if is_last {
                    found.extend(read(&std::mem::take(&mut statement), text, !braces.at_conditionals.is_empty()));
                }
            }
            _ => statement.clear(),
        }
    }
    found
}

fn read<'a>(tokens: &[Lexeme], text: &'a str, is_conditional: bool) -> Option<Variables<'a>> {
    let mut rest = tokens.iter().peekable();
    let mut take = |wanted: &[&str]| {
        let fits = |token: &&Lexeme| match wanted {
            [] => token.kind == LexemeKind::Word,
            _ => wanted.contains(&&text[token.range.clone()]),
        };
        let token = rest.next_if(fits)?;
        let close = (wanted == ["["]).then(|| rest.find(|token| &text[token.range.clone()] == "]")).flatten();
        Some(close.map_or(&text[token.range.clone()], |close| text[token.range.end..close.range.start].trim()))
    };
    let is_flat = take(&["flat"]).is_some();
    let qualifier = match take(&[])? {
        "uniform" => Qualifier::Uniform,
        "attribute" => Qualifier::Attribute,
        "varying" => Qualifier::Varying,
        _ => return None,
    };
    let (precision, ty, shared_length) = (take(&["lowp", "mediump", "highp"]), take(&[])?, take(&["["]));
    let mut names = vec![(take(&[])?, take(&["["]).or(shared_length))];
    while take(&[","]).is_some() {
        names.push((take(&[])?, take(&["["]).or(shared_length)));
    }
    take(&[";"])?;
    let range = tokens.first()?.range.start..tokens.last()?.range.end;
    Some(Variables { qualifier, is_flat, precision, ty, names, range, is_conditional })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_way_to_declare() {
        let text = "uniform highp vec3 a, b[ 2 * N ];\n#ifdef A\nflat varying int[3] c;\n#endif\n\
                    uniform Block { float d; };\nvoid f() { float e; }\nattribute float g; // uniform float h;";
        let found = variables(text);
        let names: Vec<_> = found.iter().flat_map(|found| found.names.clone()).collect();
        assert_eq!(names, [("a", None), ("b", Some("2 * N")), ("c", Some("3")), ("g", None)]);
        assert_eq!((found[0].precision, found[0].ty, found[0].is_conditional), (Some("highp"), "vec3", false));
        assert!(found[1].is_flat && found[1].is_conditional);
        assert_eq!(&text[found[2].range.clone()], "attribute float g;");
    }
}
