//! The names that GLSL declares, with their types and scopes, in all its `#if` branches at once.
//!
//! Text that is being typed does not compile, so this goes by the look of tokens, as `glsl::outline` does.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::glsl::outline::{self, Directive, Item};
use crate::glsl::{LexemeKind, Type, lex};

const QUALIFIERS: [&str; 15] = [
    "const",
    "uniform",
    "attribute",
    "varying",
    "in",
    "out",
    "inout",
    "flat",
    "smooth",
    "centroid",
    "invariant",
    "lowp",
    "mediump",
    "highp",
    "precision",
];

#[derive(Clone, Debug)]
pub struct Symbol<'a> {
    pub name: &'a str,
    pub role: Role<'a>,
    /// The bytes of the name.
    pub range: Range<usize>,
    /// That of a variable, of an array's elements or of a function's result. For a macro, what it stands for.
    pub ty: &'a str,
    pub is_array: bool,
    /// As written, on one line, with no body and no initialiser but a constant's.
    pub declaration: String,
    /// How many scopes it is inside.
    pub depth: usize,
    pub scope_end: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    Macro,
    Function,
    Struct,
    /// Of this struct.
    Field(&'a str),
    Variable,
}

impl Symbol<'_> {
    pub fn is_visible_at(&self, offset: usize) -> bool {
        !matches!(self.role, Role::Field(_)) && (self.range.start..=self.scope_end).contains(&offset)
    }
}

pub fn declared_in(text: &str) -> Vec<Symbol<'_>> {
    let items: Vec<_> = outline::items(text).collect();
    let mut reader = Reader { text, items: &items, ..Reader::default() };
    for (index, item) in items.iter().enumerate() {
        match item {
            Item::Directive(directive) => reader.directive(directive),
            Item::Token(token) if token.kind == LexemeKind::Word => reader.word(index),
            Item::Token(_) => reader.punctuation(index),
        }
    }
    reader.symbols
}

#[derive(Default)]
struct Reader<'a, 'b> {
    text: &'a str,
    items: &'b [Item<'a>],
    symbols: Vec<Symbol<'a>>,
    /// The names of structs, and of macros that stand for a type.
    types: FxHashSet<&'a str>,
    /// The open scopes, each with the index of the first symbol inside it.
    scopes: Vec<(Enclosure<'a>, usize)>,
    /// How many scopes were open at each open `#if`.
    at_conditionals: Vec<usize>,
    parentheses: usize,
    /// The declaration that a comma would go on with: the index of its type, and its depth in parentheses.
    declaring: Option<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Enclosure<'a> {
    Block,
    /// A function's parameters or the head of a `for`, which last until the end of its body.
    Head,
    /// A struct or a uniform block, and the index of its name.
    Struct(&'a str, usize),
}

impl<'a> Reader<'a, '_> {
    fn directive(&mut self, directive: &Directive<'a>) {
        match directive.name {
            "if" | "ifdef" | "ifndef" => self.at_conditionals.push(self.scopes.len()),
            // Each branch may open or close the same brace.
            "elif" | "else" => {
                let depth = self.at_conditionals.last().copied().unwrap_or(self.scopes.len());
                while self.scopes.len() > depth {
                    self.close(directive.range.start);
                }
                self.scopes.resize(depth, (Enclosure::Block, self.symbols.len()));
            }
            "endif" => drop(self.at_conditionals.pop()),
            "define" => self.define(directive),
            _ => {}
        }
    }

    fn define(&mut self, directive: &Directive<'a>) {
        let Some(first) = lex(directive.rest).next() else { return };
        let (name, meaning) = (&directive.rest[first.range.clone()], directive.rest[first.range.end..].trim());
        if Type::named(meaning).is_some() {
            self.types.insert(name);
        }
        let start = directive.range.end - directive.rest.len();
        self.symbols.push(Symbol {
            name,
            role: Role::Macro,
            range: start + first.range.start..start + first.range.end,
            ty: meaning,
            is_array: false,
            declaration: one_line(&self.text[directive.range.clone()]),
            depth: 0,
            scope_end: self.text.len(),
        });
    }

    fn word(&mut self, index: usize) {
        let (word, previous, next) =
            (self.spelling(index), self.spelling(index.wrapping_sub(1)), self.spelling(index + 1));
        if previous == "struct" || (previous == "uniform" && next == "{") {
            self.types.insert(word);
            self.declare(index, Role::Struct, index, format!("{previous} {word}"));
            return;
        }
        if self.is_type(word) || QUALIFIERS.contains(&word) {
            return;
        }
        let Some(ty) = self.type_before(index) else { return };
        let mut start = ty;
        while QUALIFIERS.contains(&self.spelling(start.wrapping_sub(1))) {
            start -= 1;
        }
        if next == "(" && self.scopes.is_empty() {
            let declaration = self.written(start, self.find(index, &[")", "{", ";"]));
            self.declare(index, Role::Function, ty, declaration);
        } else if matches!(next, "=" | ";" | "," | "[" | ")" | "") {
            let last = match next {
                "=" if self.scopes.is_empty() && self.spelling(start) == "const" => self.find(index, &[";"]) - 1,
                "[" => self.find(index, &["]", ";"]),
                _ => index,
            };
            let role = match self.scopes.last() {
                Some((Enclosure::Struct(owner, _), _)) => Role::Field(owner),
                _ => Role::Variable,
            };
            let type_end = if self.spelling(ty + 1) == "[" { self.find(ty, &["]"]) } else { ty };
            self.declare(
                index,
                role,
                ty,
                format!("{} {}", self.written(start, type_end), self.written(index, last.max(index))),
            );
            self.declaring = Some((ty, self.parentheses));
        }
    }

    /// The index of the type that makes the word at `index` the name of a declaration.
    fn type_before(&self, index: usize) -> Option<usize> {
        let previous = index.checked_sub(1)?;
        let ty = match self.spelling(previous) {
            "," | "}" => match self.declaring {
                Some((ty, parentheses)) if parentheses == self.parentheses => ty,
                _ => return None,
            },
            "]" => (previous.saturating_sub(8)..previous).rfind(|&at| self.spelling(at) == "[")?.checked_sub(1)?,
            _ => previous,
        };
        self.is_type(self.spelling(ty)).then_some(ty)
    }

    fn punctuation(&mut self, index: usize) {
        let (at, previous) = (self.range(index).start, self.spelling(index.wrapping_sub(1)));
        let last = self.symbols.last().filter(|last| index > 0 && last.range == self.range(index - 1));
        match self.spelling(index) {
            "(" => {
                if previous == "for" || last.is_some_and(|last| last.role == Role::Function) {
                    self.scopes.push((Enclosure::Head, self.symbols.len()));
                }
                self.parentheses += 1;
            }
            ")" => self.parentheses = self.parentheses.saturating_sub(1),
            "{" => {
                let is_struct = last.is_some_and(|last| last.role == Role::Struct);
                let scope = if is_struct { Enclosure::Struct(previous, index - 1) } else { Enclosure::Block };
                self.scopes.push((scope, self.symbols.len()));
                (self.parentheses, self.declaring) = (0, None);
            }
            "}" => {
                (self.parentheses, self.declaring) = (0, None);
                self.close_heads(at);
                if let Some(&(Enclosure::Struct(_, name), first)) = self.scopes.last() {
                    self.declaring = Some((name, 0));
                    // The members of a uniform block with no name of its own are globals.
                    if self.spelling(name - 1) == "uniform" && self.spelling(index + 1) == ";" {
                        for member in &mut self.symbols[first..] {
                            (member.role, member.depth) = (Role::Variable, 0);
                        }
                    }
                }
                self.close(at);
                self.close_heads(at);
            }
            ";" => {
                self.declaring = None;
                if self.parentheses == 0 {
                    self.close_heads(at);
                }
            }
            _ => {}
        }
    }

    fn close_heads(&mut self, end: usize) {
        while self.scopes.last().is_some_and(|(scope, _)| *scope == Enclosure::Head) {
            self.close(end);
        }
    }

    fn close(&mut self, end: usize) {
        let depth = self.scopes.len();
        let Some((_, first)) = self.scopes.pop() else { return };
        for symbol in self.symbols[first..].iter_mut().filter(|symbol| symbol.depth == depth) {
            symbol.scope_end = symbol.scope_end.min(end);
        }
    }

    fn declare(&mut self, index: usize, role: Role<'a>, ty: usize, declaration: String) {
        self.symbols.push(Symbol {
            name: self.spelling(index),
            role,
            range: self.range(index),
            ty: self.spelling(ty),
            is_array: self.spelling(index + 1) == "[" || self.spelling(ty + 1) == "[",
            declaration,
            depth: self.scopes.len(),
            scope_end: self.text.len(),
        });
    }

    fn is_type(&self, word: &str) -> bool {
        word == "void" || self.types.contains(word) || Type::named(word).is_some()
    }

    /// The index of the next of these tokens. In broken text there may be none near, and a few tokens must do.
    fn find(&self, from: usize, wanted: &[&str]) -> usize {
        const NEAR: usize = 128;
        let mut near = from..self.items.len().min(from + NEAR);
        near.find(|&index| wanted.contains(&self.spelling(index))).unwrap_or((from + 1).min(self.items.len() - 1))
    }

    fn written(&self, first: usize, last: usize) -> String {
        one_line(&self.text[self.range(first).start..self.range(last).end])
    }

    /// Empty for a directive, and outside the text.
    fn spelling(&self, index: usize) -> &'a str {
        match self.items.get(index) {
            Some(Item::Token(token)) => &self.text[token.range.clone()],
            _ => "",
        }
    }

    fn range(&self, index: usize) -> Range<usize> {
        match &self.items[index] {
            Item::Token(token) => token.range.clone(),
            Item::Directive(directive) => directive.range.clone(),
        }
    }
}

fn one_line(text: &str) -> String {
    text.split_whitespace().filter(|word| *word != "\\").collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The declarations that are visible at `|`.
    fn visible(marked: &str) -> Vec<String> {
        let (at, text) = (marked.find('|').unwrap(), marked.replace('|', ""));
        let symbols = declared_in(&text).into_iter();
        symbols.filter(|symbol| symbol.is_visible_at(at)).map(|symbol| symbol.declaration).collect()
    }

    #[test]
    fn a_name_is_visible_from_its_declaration_to_the_end_of_its_scope() {
        let text = "const float E = 2.7;\nstruct L { vec3 color; } sun;\nuniform B { float member; };\n\
                    float f( in float gone );\nvoid main() { L a[ 2 ], b = g( x, y ), c;\n\
                    for ( int i = 0; i < 2; i ++ ) { float inner; }\nfor ( int j = 0; ; ) { | } float later; }";
        let expected = [
            "const float E = 2.7",
            "struct L",
            "L sun",
            "uniform B",
            "float member",
            "float f( in float gone )",
            "void main()",
            "L a[ 2 ]",
            "L b",
            "L c",
            "int j",
        ];
        assert_eq!(visible(text), expected);
    }

    #[test]
    fn branches_may_share_a_brace_and_text_may_be_broken() {
        let text =
            "#ifdef A\nvoid f( int a ) {\n#else\nvoid f( int b ) {\n#endif\n}\nvoid g() { half\n x = ( ; float y; |";
        assert_eq!(visible(text), ["void f( int a )", "void f( int b )", "void g()", "float y"]);
    }
}
