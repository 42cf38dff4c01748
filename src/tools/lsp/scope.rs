//! What the names around a cursor refer to.

use std::ops::Range;

use super::surroundings::Surroundings;
use super::symbols::{self, Role, Symbol};
use crate::base::stage::Stage;
use crate::glsl::outline::{Directive, Outline};
use crate::glsl::vocabulary::{self, Term};
use crate::glsl::{Type, lex};
use crate::patch::effect::{Field, PREDEFINED, Slot};

/// How many tokens in front of the cursor are looked at, which bounds the recursion.
const LOOK_BEHIND: usize = 400;

pub struct Scope<'a> {
    pub surroundings: &'a Surroundings,
    symbols: Vec<Symbol<'a>>,
    outline: Outline<'a>,
    pub builtins: Vec<Term>,
    /// The tokens in front of the name under the cursor.
    pub before: Vec<&'a str>,
}

/// The type of an expression.
#[derive(Clone, Copy)]
pub struct Typed<'a> {
    pub name: &'a str,
    pub is_array: bool,
}

impl<'a> Scope<'a> {
    pub fn new(surroundings: &'a Surroundings) -> Scope<'a> {
        let text: &str = &surroundings.text;
        let mut before: Vec<_> = lex(&text[..surroundings.at]).map(|token| &text[token.range]).collect();
        before.drain(..before.len().saturating_sub(LOOK_BEHIND));
        let stages = surroundings.stage.map_or(Stage::ALL.to_vec(), |stage| vec![stage]);
        let mut builtins = vocabulary::terms(&stages, surroundings.version);
        if surroundings.is_effect {
            builtins.retain(|term| !term.name.starts_with("gl_"));
        }
        Scope { surroundings, symbols: symbols::declared_in(text), outline: Outline::of(text), builtins, before }
    }

    /// The declarations that can be named at the cursor, the nearest last.
    pub fn visible(&self) -> impl Iterator<Item = &Symbol<'a>> {
        self.symbols.iter().filter(|symbol| symbol.is_visible_at(self.surroundings.at))
    }

    /// What a name means at the cursor: its overloads, or its declaration in each branch of an `#if`.
    pub fn declarations(&self, name: &str) -> Vec<&Symbol<'a>> {
        let mut found: Vec<_> = self.visible().filter(|symbol| symbol.name == name).collect();
        let innermost = found.iter().map(|symbol| symbol.depth).max();
        found.retain(|symbol| Some(symbol.depth) == innermost);
        found
    }

    /// The same for the name under the cursor, which may be a field, or be declared right there.
    pub fn declarations_at_cursor(&self, name: &str) -> Vec<&Symbol<'a>> {
        if let Some(own) = self.symbols.iter().find(|symbol| symbol.range.start == self.surroundings.at) {
            return vec![own];
        }
        if !self.follows_dot() {
            return self.declarations(name);
        }
        let Some(owner) = self.type_before_dot() else { return Vec::new() };
        self.fields(owner.name).filter(|field| field.name == name).collect()
    }

    pub fn builtin(&self, name: &str) -> Option<&Term> {
        self.builtins.iter().find(|term| term.name == name)
    }

    pub fn fields(&self, owner: &str) -> impl Iterator<Item = &Symbol<'a>> {
        self.symbols.iter().filter(move |symbol| symbol.role == Role::Field(owner))
    }

    /// A name cannot stand in a comment, or be part of a number such as `1.`.
    pub fn can_start_name(&self) -> bool {
        let (before, after) = self.surroundings.text.split_at(self.surroundings.at);
        let with_name = format!("{before}x");
        let is_token = lex(&with_name).last().is_some_and(|last| last.range.start == before.len());
        is_token && !after.starts_with(|first: char| first.is_ascii_digit())
    }

    pub fn follows_dot(&self) -> bool {
        self.before.last() == Some(&".")
    }

    pub fn type_before_dot(&self) -> Option<Typed<'_>> {
        self.type_of(self.before.strip_suffix(&["."])?)
    }

    pub fn is_outside_functions(&self) -> bool {
        self.outline.function_at(self.surroundings.at).is_none()
    }

    /// The conditionals around a declaration, in words.
    pub fn guards(&self, symbol: &Symbol) -> Option<String> {
        let mut guards = Vec::new();
        for guard in self.outline.guards(symbol.range.start) {
            if !guard.0.iter().any(|line| self.is_include_guard(line, symbol)) {
                guards.push(guard.to_string());
            }
        }
        (!guards.is_empty()).then(|| guards.join(" and "))
    }

    /// Such a guard says nothing of variants. An included file has one of ours, and often one of its own.
    fn is_include_guard(&self, line: &Directive, guarded: &Symbol) -> bool {
        let between = line.range.end..=guarded.range.start;
        let defines_it = |symbol: &Symbol| {
            symbol.role == Role::Macro && symbol.name == line.rest.trim() && between.contains(&symbol.range.start)
        };
        self.surroundings.is_private(line.rest) || (line.name == "ifndef" && self.symbols.iter().any(defines_it))
    }

    /// What the table of slots says of a name that an effect sees.
    pub fn slot_doc(&self, symbol: &Symbol) -> Option<String> {
        if !self.surroundings.is_effect {
            return None;
        }
        let find = |fields: &'static [Field]| fields.iter().find(|field| field.name == symbol.name);
        match symbol.role {
            Role::Field(owner) => {
                let field = find(Slot::ALL.into_iter().find(|slot| slot.structure() == owner)?.fields())?;
                Some(format!("{}: {}", if field.is_writable { "May be written" } else { "Read only" }, field.doc))
            }
            Role::Function => {
                let slot = Slot::ALL.into_iter().find(|slot| slot.function() == symbol.name)?;
                Some(format!("This slot runs {}", slot.doc()))
            }
            Role::Variable if symbol.depth == 0 => Some(format!("Predefined: {}", find(&PREDEFINED)?.doc)),
            _ => None,
        }
    }

    /// The type of the operand that `tokens` end with.
    fn type_of(&self, tokens: &[&'a str]) -> Option<Typed<'_>> {
        let plain = |name| Typed { name, is_array: false };
        let of_symbol = |symbol: &Symbol<'a>| Typed { name: symbol.ty, is_array: symbol.is_array };
        match tokens {
            [.., "]"] => {
                let indexed = self.type_of(&tokens[..brackets(tokens, "[")?.start])?;
                match Type::named(indexed.name) {
                    _ if indexed.is_array => Some(plain(indexed.name)),
                    Some(Type::Matrix { rows, .. }) => Some(plain(vector(rows.into())?)),
                    _ => None,
                }
            }
            [.., ")"] => {
                let inside = brackets(tokens, "(")?;
                match tokens[..inside.start].last() {
                    Some(callee) if callee.starts_with(char::is_alphabetic) => Some(plain(self.result_of(callee))),
                    _ => self.type_of(&tokens[inside.start + 1..inside.end]),
                }
            }
            [owner @ .., ".", name] => {
                let owner = self.type_of(owner)?;
                match Type::named(owner.name) {
                    Some(Type::Vector(..)) => Some(plain(vector(name.len())?)),
                    _ => self.fields(owner.name).find(|field| field.name == *name).map(of_symbol),
                }
            }
            [.., name] => match self.declarations(name).last() {
                // As in three.js's `#define gl_FragColor pc_fragColor`.
                Some(alias) if alias.role == Role::Macro => self.declarations(alias.ty).last().copied().map(of_symbol),
                Some(symbol) => Some(of_symbol(symbol)),
                None => Some(plain(self.builtin(name)?.declarations.first()?.split(' ').next()?)),
            },
            [] => None,
        }
    }

    /// Most built-ins give a vector of their argument's size, so this takes the largest.
    fn result_of(&self, callee: &'a str) -> &'a str {
        match self.declarations(callee).last() {
            Some(symbol) if symbol.role != Role::Macro => symbol.ty,
            _ if Type::named(callee).is_some() => callee,
            _ => "vec4",
        }
    }
}

/// The indices of the last token, which closes a bracket, and of the one that opens it.
fn brackets(tokens: &[&str], open: &str) -> Option<Range<usize>> {
    let last = tokens.len() - 1;
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate().rev() {
        depth += i32::from(*token == tokens[last]) - i32::from(*token == open);
        if depth == 0 {
            return Some(index..last);
        }
    }
    None
}

fn vector(size: usize) -> Option<&'static str> {
    ["float", "vec2", "vec3", "vec4"].get(size.checked_sub(1)?).copied()
}
