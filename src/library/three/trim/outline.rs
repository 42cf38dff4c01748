//! Finds the functions of three.js's build by its layout: a head that ends its line, and a `}` under its start.
//!
//! Parsing would take as long as it saves. In a build that is laid out otherwise, nothing is found.

use std::ops::Range;

use memchr::{memmem, memrchr};

use super::scan::{Mark, Scanner};

/// The deepest head that is looked at: that of the functions inside the renderer's constructor.
const DEEPEST: usize = 2;
const CLOSERS: [&str; DEEPEST + 1] = ["\n}", "\n\t}", "\n\t\t}"];

pub enum Piece<'a> {
    /// A block comment that starts its line.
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
    /// Its line, up to and with the `{`.
    pub head: Range<usize>,
    indent: usize,
}

pub struct Outline<'a> {
    source: &'a str,
    scanner: Scanner<'a>,
    owner: &'a str,
    is_in_class: bool,
}

impl<'a> Outline<'a> {
    pub fn of(source: &'a str) -> Self {
        Outline { source, scanner: Scanner::of(source), owner: "", is_in_class: false }
    }

    /// Whether the whole text has been read, and so what was found can be trusted.
    pub fn is_finished(&self) -> bool {
        self.scanner.is_finished()
    }

    /// Steps over the body of the function that was just found. It gives the end of the `}`, if the body can be left
    /// out: the layout and the braces agree on where it ends, and nothing in it runs before it is called.
    pub fn skip_body(&mut self, function: &Function) -> Option<usize> {
        let closer = CLOSERS[function.indent];
        let rest = &self.source.as_bytes()[function.head.end..];
        let end = function.head.end + memmem::find(rest, closer.as_bytes())? + closer.len();
        if function.is_class && has_initializer(&self.source[function.head.end..end]) {
            return None;
        }
        let depth = self.scanner.depth();
        loop {
            if let Mark::Close(at) = self.scanner.next()?
                && self.scanner.depth() < depth
            {
                return (at + 1 == end).then_some(end);
            }
        }
    }

    /// The function that a line opens, if it opens one.
    fn opened_by(&mut self, head: Range<usize>) -> Option<Function<'a>> {
        let code = self.source[head.clone()].trim_start_matches('\t');
        let indent = head.len() - code.len();
        let mut name = function_name(code, self.is_in_class && indent == 1);
        if indent == 0 {
            let class = class_name(code);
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
        if self.owner.is_empty() || indent > DEEPEST {
            return None;
        }
        Some(Function { owner: self.owner, name: name?, is_class: self.is_in_class && indent == 0, head, indent })
    }
}

impl<'a> Iterator for Outline<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let bytes = self.source.as_bytes();
        loop {
            match self.scanner.next()? {
                Mark::Comment(range) if self.source[..range.start].trim_end_matches('\t').ends_with('\n') => {
                    return Some(Piece::Comment(range));
                }
                Mark::Open(at) if self.scanner.depth() <= DEEPEST + 1 && bytes.get(at + 1) == Some(&b'\n') => {
                    let line = memrchr(b'\n', &bytes[..at]).map_or(0, |end| end + 1);
                    if let Some(function) = self.opened_by(line..at + 1) {
                        return Some(Piece::Function(function));
                    }
                }
                _ => {}
            }
        }
    }
}

/// Whether a class may have a static block or field, which runs as the class is made.
fn has_initializer(class: &str) -> bool {
    memmem::find_iter(class.as_bytes(), "static").any(|at| {
        let start = class[..at].rfind('\n').map_or(0, |end| end + 1);
        let line = class[start..].lines().next().unwrap_or_default().trim();
        let is_method =
            line.strip_prefix("static ").and_then(|rest| rest.split_once('(')).is_some_and(|(name, _)| is_name(name));
        !(is_method || line.starts_with("* ") || class[..at].ends_with('.'))
    })
}

/// The name in `class Name {` or `class Name extends Other {`.
fn class_name(code: &str) -> Option<&str> {
    let names = code.strip_prefix("class ")?.strip_suffix(" {")?;
    let (name, parent) = names.split_once(" extends ").unwrap_or((names, ""));
    (is_name(name) && is_name(parent)).then_some(name)
}

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '$')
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

fn last_word(text: &str) -> &str {
    text.rsplit([' ', '.']).next().unwrap_or(text)
}
