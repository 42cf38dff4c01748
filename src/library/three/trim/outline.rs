//! Finds the functions of three.js's build by its layout: a head that ends its line, and a `}` under its start.
//!
//! Parsing would take as long as it saves. In a build that is laid out otherwise, nothing is found.

use std::ops::Range;

use memchr::{memchr, memmem};

/// The deepest indent of a head that is looked at: that of the functions inside the renderer's constructor.
const DEEPEST: usize = 2;
const CLOSERS: [&str; DEEPEST + 1] = ["\n}", "\n\t}", "\n\t\t}"];

pub enum Piece<'a> {
    /// A documentation comment.
    Comment(Range<usize>),
    Function(Function<'a>),
}

/// A function, a method or a class.
pub struct Function<'a> {
    /// The class or function at the top of the module that it belongs to, or that it is.
    pub owner: &'a str,
    /// Empty for the owner itself.
    pub name: &'a str,
    pub is_class: bool,
    /// Just after the `{`.
    pub body_start: usize,
    depth: usize,
}

pub struct Outline<'a> {
    source: &'a str,
    /// The start of the next line, or a place before it with nothing of note in between.
    at: usize,
    owner: &'a str,
    is_in_class: bool,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a str) -> Self {
        Outline { source, at: 0, owner: "", is_in_class: false }
    }

    /// Steps over the body of the function that was just found, and gives its bytes. A class that has static
    /// members is of use with no instance, so it is not stepped over.
    pub fn skip_body(&mut self, function: &Function) -> Option<Range<usize>> {
        let body = function.body_start..self.position_of(CLOSERS[function.depth], function.body_start)?;
        if function.is_class && memmem::find(self.source[body.clone()].as_bytes(), b"\n\tstatic").is_some() {
            return None;
        }
        self.at = body.end + 1;
        Some(body)
    }

    fn position_of(&self, text: &str, from: usize) -> Option<usize> {
        Some(from + memmem::find(&self.source.as_bytes()[from..], text.as_bytes())?)
    }

    /// The function that a line opens, if it opens one.
    fn opened_by(&mut self, code: &'a str, depth: usize, body_start: usize) -> Option<Function<'a>> {
        let mut name = function_name(code, self.is_in_class && depth == 1);
        if depth == 0 {
            let class = code.strip_prefix("class ").map(first_word);
            self.is_in_class = class.is_some();
            self.owner = match code.split_once(".prototype") {
                Some((before, _)) => last_word(before),
                None => {
                    let own = class.or(name);
                    name = own.and(Some(""));
                    own.unwrap_or("")
                }
            };
        }
        let is_class = self.is_in_class && depth == 0;
        (!self.owner.is_empty()).then_some(Function { owner: self.owner, name: name?, is_class, body_start, depth })
    }
}

impl<'a> Iterator for Outline<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let bytes = self.source.as_bytes();
        loop {
            let start = self.at;
            let end = start + memchr(b'\n', &bytes[start..])?;
            self.at = end + 1;
            if end == start || !matches!(bytes[end - 1], b'{' | b'*') {
                continue;
            }
            let code = self.source[start..end].trim_start_matches('\t');
            let depth = end - start - code.len();
            if code == "/**" {
                self.at = self.position_of("*/", end)? + 2;
                return Some(Piece::Comment(start..self.at));
            }
            if depth <= DEEPEST
                && let Some(function) = self.opened_by(code, depth, end)
            {
                return Some(Piece::Function(function));
            }
        }
    }
}

/// The name in `function name( .. ) {`, `this.name = function ( .. ) {` or `name: function ( .. ) {`, and among
/// the members of a class in `name( .. ) {`.
fn function_name(code: &str, is_member: bool) -> Option<&str> {
    let (head, _) = code.strip_suffix(") {")?.split_once('(')?;
    let name = if let Some(name) = head.strip_prefix("function ") {
        name
    } else if let Some(target) = head.strip_suffix(" = function ").or(head.strip_suffix(": function ")) {
        last_word(target)
    } else if is_member {
        last_word(head)
    } else {
        return None;
    };
    (!name.is_empty()).then_some(name)
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}

fn last_word(text: &str) -> &str {
    text.rsplit([' ', '.']).next().unwrap_or(text)
}
