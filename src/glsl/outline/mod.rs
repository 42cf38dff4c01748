//! Reads GLSL that has not been preprocessed, in all its `#if` branches at once.
//!
//! Such text has no one parse, so this goes by the look of tokens. It finds places and explains faults;
//! it never decides whether a shader is valid.

mod functions;
mod names;
mod variables;

use std::ops::Range;

#[cfg(all(feature = "cli", feature = "three"))]
pub use functions::Definition;
pub use functions::definitions;
pub use names::{Declaration, Guard, Outline, Role};
pub use variables::{Qualifier, Variables, variables};

use crate::glsl::condition::Condition;
use crate::glsl::{Lexeme, lex};

/// A line that starts with `#`.
#[derive(Clone, Debug)]
pub struct Directive<'a> {
    pub name: &'a str,
    /// What follows the name, up to the line's last token.
    pub rest: &'a str,
    pub range: Range<usize>,
}

impl<'a> Directive<'a> {
    /// What an `#if`, `#ifdef`, `#ifndef` or `#elif` tests, if it parses as it is written.
    pub fn condition(&self) -> Option<Condition<&'a str>> {
        Condition::of_directive(self.name, self.rest)
    }

    /// The macro of a `#define`.
    pub fn defined(&self) -> Option<&'a str> {
        self.rest.split([' ', '\t', '(']).next().filter(|_| self.name == "define")
    }
}

#[derive(Clone, Debug)]
pub enum Item<'a> {
    Token(Lexeme),
    Directive(Directive<'a>),
}

/// The tokens of a text, with those of each directive taken together.
pub fn items(text: &str) -> impl Iterator<Item = Item<'_>> {
    let mut tokens = lex(text).peekable();
    std::iter::from_fn(move || {
        let first = tokens.next()?;
        if &text[first.range.clone()] != "#" {
            return Some(Item::Token(first));
        }
        let mut line_ends = text[first.range.start..].match_indices('\n').map(|(at, _)| first.range.start + at);
        let line_end = line_ends.find(|&at| !text[..at].ends_with('\\')).unwrap_or(text.len());
        let mut line = std::iter::from_fn(|| tokens.next_if(|token| token.range.start < line_end));
        let name = line.next().map_or(first.range.end..first.range.end, |name| name.range);
        let end = line.last().map_or(name.end, |last| last.range.end);
        let rest = text[name.end..end].trim_start();
        Some(Item::Directive(Directive { name: &text[name], rest, range: first.range.start..end }))
    })
}

pub fn directives(text: &str) -> impl Iterator<Item = Directive<'_>> {
    items(text).filter_map(|item| match item {
        Item::Directive(directive) => Some(directive),
        Item::Token(_) => None,
    })
}

/// Whether two texts have the same tokens, and their directives end at the same ones.
#[cfg(any(test, all(feature = "cli", feature = "three")))]
pub fn same_tokens(one: &str, other: &str) -> bool {
    fn spellings(text: &str) -> impl Iterator<Item = Vec<&str>> {
        items(text).map(|item| {
            let (Item::Token(Lexeme { range, .. }) | Item::Directive(Directive { range, .. })) = item;
            let part = &text[range];
            lex(part).map(|token| &part[token.range]).collect()
        })
    }
    spellings(one).eq(spellings(other))
}

/// The start of the first line after the `#version` and `#extension` lines at the top of a text, and
/// outside any `#if`. Declarations may stand from there on.
pub fn header_end(text: &str) -> usize {
    let (mut end, mut depth, mut is_in_header) = (0, 0, false);
    for item in items(text) {
        let Item::Directive(directive) = item else { break };
        match directive.name {
            "version" | "extension" => is_in_header = true,
            "if" | "ifdef" | "ifndef" => depth += 1,
            "endif" => depth -= 1,
            _ => {}
        }
        if is_in_header && depth == 0 {
            end = line_end(text, directive.range.end);
            is_in_header = false;
        }
    }
    end
}

/// The start of the line after the one that holds `offset`.
pub fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find('\n').map_or(text.len(), |length| offset + length + 1)
}

/// Counts braces through conditionals, whose branches may each open or close the same brace.
#[derive(Default)]
struct Braces {
    depth: isize,
    /// The depth at each open `#if`.
    at_conditionals: Vec<isize>,
}

impl Braces {
    fn pass(&mut self, item: &Item, text: &str) {
        match item {
            Item::Token(token) => match &text[token.range.clone()] {
                "{" => self.depth += 1,
                "}" => self.depth -= 1,
                _ => {}
            },
            Item::Directive(directive) => match directive.name {
                "if" | "ifdef" | "ifndef" => self.at_conditionals.push(self.depth),
                "elif" | "else" => self.depth = self.at_conditionals.last().copied().unwrap_or(self.depth),
                "endif" => drop(self.at_conditionals.pop()),
                _ => {}
            },
        }
    }
}

/// How many more braces a text opens than it closes.
pub fn brace_balance(text: &str) -> isize {
    let mut braces = Braces::default();
    items(text).for_each(|item| braces.pass(&item, text));
    braces.depth
}
