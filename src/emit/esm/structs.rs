//! Reads the fields of a struct that GLSL declares, so that a uniform of it can start at zero.

use crate::base::source::Span;
use crate::glsl::outline::{self, Item};
use crate::patch::{Element, Length, Type};

/// The fields of the first `struct name` in a stage, in all its `#if` branches. Their types are placed at `span`.
pub fn fields_in(text: &str, name: &str, span: &Span) -> Option<Vec<(String, Type)>> {
    let mut tokens = Vec::new();
    for item in outline::items(text) {
        if let Item::Token(token) = item {
            tokens.push(&text[token.range]);
        }
    }
    let open = tokens.windows(3).position(|head| head == ["struct", name, "{"])? + 3;
    let close = open + tokens[open..].iter().position(|token| *token == "}")?;

    let mut fields = Vec::new();
    for statement in tokens[open..close].split(|token| *token == ";") {
        let has_precision = matches!(statement.first(), Some(&("lowp" | "mediump" | "highp")));
        let Some((element, rest)) = statement[usize::from(has_precision)..].split_first() else { continue };
        let (common_length, names) = take_length(rest);
        for declarator in names.split(|token| *token == ",") {
            let (field, rest) = declarator.split_first()?;
            let length = take_length(rest).0.or(common_length.clone());
            fields.push(((*field).to_owned(), Type { length, ..Type::new(Element::named(element), span.clone()) }));
        }
    }
    Some(fields)
}

/// The length in the brackets with which the tokens start, if they do, and the tokens after that.
fn take_length<'a>(tokens: &'a [&'a str]) -> (Option<Length>, &'a [&'a str]) {
    match (tokens.first(), tokens.iter().position(|token| *token == "]")) {
        (Some(&"["), Some(close)) => (Some(Length::parse(&tokens[1..close].join(" "))), &tokens[close + 1..]),
        _ => (None, tokens),
    }
}
