//! Lists the names that a text declares, and the conditions under which each line is compiled.

use std::fmt;
use std::ops::Range;

use super::{Braces, Directive, Item, items};
use crate::glsl::{LexemeKind, lex};

/// The declarations and conditionals of a text.
#[derive(Debug, Default)]
pub struct Outline<'a> {
    pub declarations: Vec<Declaration<'a>>,
    /// Each branch of each conditional with the bytes that it guards, outer ones first.
    pub branches: Vec<(Guard<'a>, Range<usize>)>,
    /// Each function's name and the bytes from there to its end.
    functions: Vec<(&'a str, Range<usize>)>,
}

#[derive(Clone, Debug)]
pub struct Declaration<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    pub role: Role<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    Macro,
    Function,
    Struct,
    Field,
    Global,
    /// A parameter or variable of this function.
    Local(&'a str),
}

/// The lines of a conditional up to the one that opens a branch.
#[derive(Clone, Debug)]
pub struct Guard<'a>(pub Vec<Directive<'a>>);

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Outline<'a> {
        let mut reader = Reader { text, ..Reader::default() };
        let items: Vec<_> = items(text).collect();
        for (index, item) in items.iter().enumerate() {
            match item {
                Item::Directive(directive) => reader.directive(directive),
                Item::Token(token) => {
                    let next = match items.get(index + 1) {
                        Some(Item::Token(next)) => &text[next.range.clone()],
                        _ => ";",
                    };
                    reader.token(token.range.clone(), token.kind == LexemeKind::Word, next);
                }
            }
            reader.braces.pass(item, text);
        }
        reader.outline
    }

    pub fn find(&self, name: &str) -> impl Iterator<Item = &Declaration<'a>> {
        self.declarations.iter().filter(move |declaration| declaration.name == name)
    }

    /// The branches around a byte, the outermost first.
    pub fn guards(&self, offset: usize) -> impl Iterator<Item = &Guard<'a>> {
        self.branches.iter().filter(move |(_, bytes)| bytes.contains(&offset)).map(|(guard, _)| guard)
    }

    /// Whether the conditional of `guard` has an `#else`, and one of the bytes `offsets` in each of its branches.
    pub fn has_in_every_branch(&self, guard: &Guard, offsets: &[usize]) -> bool {
        let start = |guard: &Guard| guard.0.first().map(|line| line.range.start);
        let branches = || self.branches.iter().filter(|(other, _)| start(other) == start(guard));
        branches().any(|(other, _)| other.0.last().is_some_and(|line| line.name == "else"))
            && branches().all(|(_, bytes)| offsets.iter().any(|offset| bytes.contains(offset)))
    }

    /// The bytes of the function around a byte, from its name on.
    pub fn function_bytes(&self, offset: usize) -> Option<&Range<usize>> {
        self.functions.iter().map(|(_, bytes)| bytes).rfind(|bytes| bytes.contains(&offset))
    }

    pub fn function_at(&self, offset: usize) -> Option<&'a str> {
        self.functions.iter().rfind(|(_, bytes)| bytes.contains(&offset)).map(|(name, _)| *name)
    }
}

impl<'a> Guard<'a> {
    /// The macros that its lines test, those of the branch's own line first.
    pub fn macros(&self) -> Vec<&'a str> {
        let conditions = self.0.iter().rev().filter_map(Directive::condition);
        conditions.flat_map(|condition| condition.macros().collect::<Vec<_>>()).collect()
    }

    /// Whether the branch is taken, given which macros are defined. `None` if that rests on something unknown.
    pub fn holds(&self, is_defined: impl Fn(&str) -> Option<bool>) -> Option<bool> {
        let mut is_known = true;
        for (index, line) in self.0.iter().enumerate().filter(|(_, line)| line.name != "else") {
            let is_own_line = index + 1 == self.0.len();
            match line.condition().and_then(|condition| condition.holds(&is_defined)) {
                Some(holds) if holds != is_own_line => return Some(false),
                Some(_) => {}
                None => is_known = false,
            }
        }
        is_known.then_some(true)
    }

    /// The branch as a reader would say it: "`#ifdef A`", or "the `#else` of `#ifdef A`".
    pub fn describe(&self, condition: impl Fn(&Directive) -> String) -> String {
        let spell = |line: &Directive| {
            format!("`#{} {}`", line.name, condition(line).split_whitespace().collect::<Vec<_>>().join(" "))
        };
        match self.0.as_slice() {
            [first, .., last] if last.name == "else" => format!("the `#else` of {}", spell(first)),
            lines => lines.last().map(spell).unwrap_or_default(),
        }
    }
}

impl fmt::Display for Guard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.describe(|line| line.rest.to_owned()))
    }
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    outline: Outline<'a>,
    braces: Braces,
    /// Indices into the outline's branches.
    open_branches: Vec<usize>,
    previous: &'a str,
    previous_is_word: bool,
    parentheses: usize,
    /// The depth in parentheses of the declaration being read, at which a comma brings another name.
    declaring_at: Option<usize>,
    function: Option<&'a str>,
}

impl<'a> Reader<'a> {
    fn directive(&mut self, directive: &Directive<'a>) {
        let mut lines = Vec::new();
        if matches!(directive.name, "elif" | "else" | "endif")
            && let Some(branch) = self.open_branches.pop()
        {
            self.outline.branches[branch].1.end = directive.range.start;
            lines = self.outline.branches[branch].0.0.clone();
        }
        if matches!(directive.name, "if" | "ifdef" | "ifndef" | "elif" | "else") {
            lines.push(directive.clone());
            self.open_branches.push(self.outline.branches.len());
            self.outline.branches.push((Guard(lines), directive.range.end..self.text.len()));
        } else if let ("define", Some(name)) = (directive.name, lex(directive.rest).next()) {
            let start = directive.range.end - directive.rest.len();
            self.declare(start + name.range.start..start + name.range.end, Role::Macro);
        }
        self.previous_is_word = false;
    }

    fn token(&mut self, range: Range<usize>, is_word: bool, next: &str) {
        let spelling = &self.text[range.clone()];
        let follows_type = self.previous_is_word
            && !matches!(self.previous, "return" | "else" | "case" | "do" | "invariant")
            && !matches!(self.previous, "lowp" | "mediump" | "highp");
        let follows_comma = self.previous == "," && self.declaring_at == Some(self.parentheses);
        let is_outside = self.braces.depth == 0;
        match spelling {
            _ if is_word && self.previous == "struct" => self.declare(range.clone(), Role::Struct),
            _ if is_word && follows_type && next == "(" && is_outside => {
                self.declare(range.clone(), Role::Function);
                self.function = Some(spelling);
                self.outline.functions.push((spelling, range.start..self.text.len()));
            }
            _ if is_word && (follows_type || follows_comma) && matches!(next, "=" | ";" | "," | "[" | ")") => {
                let role = self.function.map_or(if is_outside { Role::Global } else { Role::Field }, Role::Local);
                self.declare(range.clone(), role);
                self.declaring_at = Some(self.parentheses);
            }
            "(" => self.parentheses += 1,
            ")" => self.parentheses = self.parentheses.saturating_sub(1),
            ";" | "{" => self.declaring_at = None,
            _ => {}
        }
        if (spelling == ";" && is_outside || spelling == "}" && self.braces.depth == 1)
            && self.function.take().is_some()
        {
            let open = self.outline.functions.iter_mut().rev().take_while(|(_, bytes)| bytes.end == self.text.len());
            open.for_each(|(_, bytes)| bytes.end = range.end);
        }
        (self.previous, self.previous_is_word) = (spelling, is_word);
    }

    fn declare(&mut self, range: Range<usize>, role: Role<'a>) {
        self.outline.declarations.push(Declaration { name: &self.text[range.clone()], range, role });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_kind_of_name_with_its_guards() {
        let text = "#define PI 3.0\nprecision highp float;\nstruct Light { vec3 color; };\n#ifdef A\nuniform float a, b[ 2 ];\n\
                    #else\nfloat f( const in float x ) { float y = min( x, PI ), z; return y; }\n#endif\n";
        let outline = Outline::of(text);
        let found: Vec<_> = outline.declarations.iter().map(|found| (found.name, found.role)).collect();
        let local = Role::Local("f");
        let expected = [
            ("PI", Role::Macro),
            ("Light", Role::Struct),
            ("color", Role::Field),
            ("a", Role::Global),
            ("b", Role::Global),
            ("f", Role::Function),
            ("x", local),
            ("y", local),
            ("z", local),
        ];
        assert_eq!(found, expected);
        let guard = |name| outline.guards(outline.find(name).next().unwrap().range.start).next().unwrap().to_string();
        assert_eq!(guard("b"), "`#ifdef A`");
        assert_eq!(guard("z"), "the `#else` of `#ifdef A`");
    }
}
