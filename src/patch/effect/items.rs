//! Cuts an effect's tokens into top-level declarations, and leaves out those that nothing can reach.
//!
//! This goes by the look of tokens. What it cannot make sense of it passes on, for the compiler to explain.

use rustc_hash::{FxHashMap, FxHashSet};

use super::interface::{self, Interface};
use super::tokens::{Token, nesting};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::Owner;
use crate::glsl::{self, Name};

pub struct Item {
    pub tokens: Vec<Token>,
    pub kind: ItemKind,
    /// The names that it seems to declare.
    pub names: Vec<Name>,
}

pub enum ItemKind {
    Function,
    Prototype,
    /// A struct, constants or plain globals.
    Definition,
    /// Uniforms, attributes or varyings. The item's tokens are those that the compiler can check in one stage.
    Interface(Interface),
}

impl Item {
    pub fn is_predefined(&self) -> bool {
        self.tokens[0].span.source.owner == Owner::Generated
    }

    /// Its words, but for those behind a dot.
    pub fn words(&self) -> impl Iterator<Item = &Token> {
        let previous = [None].into_iter().chain(self.tokens.iter().map(Some));
        let pairs = self.tokens.iter().zip(previous);
        pairs.filter(|(token, previous)| token.is_word && previous.is_none_or(|it| !it.is("."))).map(|(token, _)| token)
    }

    fn is_from_package(&self) -> bool {
        self.tokens[0].span.source.is_in_package()
    }
}

pub fn split(tokens: &[Token]) -> Result<Vec<Item>> {
    let (mut items, mut faults) = (Vec::new(), Vec::new());
    let mut rest = tokens;
    while !rest.is_empty() {
        let (statement, after) = rest.split_at(statement_length(rest));
        rest = after;
        // A default precision would go on to hold for the library's code.
        if matches!(statement, [first, _, _, _] if first.is("precision")) || matches!(statement, [only] if only.is(";"))
        {
            continue;
        }
        match read(with_sampler_precisions(statement)) {
            Ok(item) => items.push(item),
            Err(error) => faults.extend(error.diagnostics),
        }
    }
    Error::unless_empty(faults)?;

    // A library may have a `Light` of its own, and may declare `viewMatrix` for itself.
    let own = items.iter().filter(|item| !item.is_predefined());
    let declared: FxHashSet<Name> = own.flat_map(|item| item.names.clone()).collect();
    items.retain(|item| !item.is_predefined() || !item.names.iter().any(|name| declared.contains(name)));
    Ok(items)
}

/// Leaves out what packages define and the user's own code cannot reach, so that it costs nothing and cannot fail.
pub fn drop_unused_of_packages(items: &mut Vec<Item>) {
    let mut declaring = FxHashMap::<&Name, Vec<usize>>::default();
    for (index, item) in items.iter().enumerate() {
        for name in &item.names {
            declaring.entry(name).or_default().push(index);
        }
    }
    let is_root = |item: &Item| {
        let is_slot = |name: &Name| super::Slot::ALL.iter().any(|slot| slot.function() == name);
        !item.is_from_package() || item.names.is_empty() || item.names.iter().any(is_slot)
    };
    let mut is_kept: Vec<bool> = items.iter().map(is_root).collect();
    let mut pending: Vec<usize> = (0..items.len()).filter(|&index| is_kept[index]).collect();
    while let Some(index) = pending.pop() {
        for word in items[index].words() {
            for other in declaring.remove(&word.text).unwrap_or_default() {
                if !std::mem::replace(&mut is_kept[other], true) {
                    pending.push(other);
                }
            }
        }
    }
    let mut is_kept = is_kept.into_iter();
    items.retain(|_| is_kept.next() == Some(true));
}

/// Up to the `;` that no brace holds, or the `}` that ends a function.
fn statement_length(tokens: &[Token]) -> usize {
    let (mut depth, mut is_function) = (0, false);
    for (index, token) in tokens.iter().enumerate() {
        match token.text.as_str() {
            "{" if depth == 0 => (depth, is_function) = (1, index > 0 && tokens[index - 1].is(")")),
            "{" => depth += 1,
            "}" if depth == 0 || depth == 1 && is_function => return index + 1,
            "}" => depth -= 1,
            ";" if depth == 0 => return index + 1,
            _ => {}
        }
    }
    tokens.len()
}

/// Only `sampler2D` and `samplerCube` have a default precision in every program.
fn with_sampler_precisions(statement: &[Token]) -> Vec<Token> {
    let mut tokens = Vec::<Token>::with_capacity(statement.len());
    for token in statement {
        let is_sampler = token.text.contains("sampler") && glsl::Type::named(&token.text).is_some();
        if is_sampler && !token.is("sampler2D") && !token.is("samplerCube") && !tokens.last().is_some_and(is_precision)
        {
            tokens.push(token.respelled("highp"));
            tokens.push(token.standing_in(&token.text));
        } else {
            tokens.push(token.clone());
        }
    }
    tokens
}

pub fn is_precision(token: &Token) -> bool {
    matches!(token.text.as_str(), "lowp" | "mediump" | "highp")
}

fn read(tokens: Vec<Token>) -> Result<Item> {
    if let Some([name, _]) = tokens.windows(2).find(|pair| pair[0].is("main") && pair[1].is("(")) {
        let fault = Diagnostic::new(Code::Redefinition, "an effect has slots, and no `main`").at(name.span.clone());
        let signatures = super::Slot::ALL.map(|slot| slot.signature());
        return Err(fault.help(format!("define any of {}", crate::base::suggest::listed(signatures))).into());
    }
    if let Some((interface, tokens)) = interface::read(&tokens)? {
        let names = interface.names.iter().map(|name| name.text.clone()).collect();
        return Ok(Item { tokens, kind: ItemKind::Interface(interface), names });
    }
    let first_mark = tokens.iter().position(|token| matches!(token.text.as_str(), "(" | "=" | "{" | ";" | ","));
    let Some(open @ 1..) = first_mark.filter(|&index| tokens[index].is("(") && !is_in_brackets(&tokens[..index]))
    else {
        return Ok(Item { names: variable_names(&tokens), tokens, kind: ItemKind::Definition });
    };
    let name = &tokens[open - 1];
    let kind = if tokens[tokens.len() - 1].is(";") { ItemKind::Prototype } else { ItemKind::Function };
    Ok(Item { names: vec![name.text.clone()], tokens, kind })
}

/// Whether the token after these is inside the brackets of an array.
fn is_in_brackets(before: &[Token]) -> bool {
    before.iter().map(nesting).sum::<i32>() > 0
}

/// The struct and the variables that a statement declares.
fn variable_names(tokens: &[Token]) -> Vec<Name> {
    let (mut names, mut depth, mut is_in_value) = (Vec::new(), 0, false);
    for (index, pair) in tokens.windows(2).enumerate() {
        let (previous, token) = (&pair[0], &pair[1]);
        depth += nesting(previous);
        if depth == 0 && (previous.is("=") || previous.is(",")) {
            is_in_value = previous.is("=");
        }
        let follows_type = previous.is_word && !previous.is("const") && !is_precision(previous);
        let is_declarator = (follows_type || matches!(previous.text.as_str(), "]" | "}" | ","))
            && tokens.get(index + 2).is_some_and(|next| matches!(next.text.as_str(), "=" | ";" | "," | "["));
        if token.is_word && (previous.is("struct") || depth == 0 && !is_in_value && is_declarator) {
            names.push(token.text.clone());
        }
    }
    names
}
