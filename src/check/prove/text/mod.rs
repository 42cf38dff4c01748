//! Reads a program in all its variants at once, and says on which conditions the verdict of each part rests.
//!
//! `preprocess` gives each word the formula under which it is there, `statements` cuts the words into statements,
//! `names` ties each statement to the declarations that it names, `blocks` to the blocks around it and `flow` to
//! other statements, and `program` adds the rules for linking. None of them judges anything: when in doubt, they add
//! a condition. `reach` says how far counts have to go.

mod blocks;
mod condition;
mod flow;
mod macros;
mod names;
mod part;
mod preprocess;
mod program;
mod reach;
mod roles;
mod statements;

pub use part::{Check, Flattener};
pub use preprocess::{Count, FACT_GUARD, ITERATION_GUARD, Shader};
pub use program::{Reading, read};

use super::logic::Formula;

/// A token, with its macros expanded.
#[derive(Clone, Copy, Debug)]
struct Word<'a> {
    text: &'a str,
    /// A hash of the text.
    id: Id,
    /// The index of the branch that it stands in.
    branch: usize,
    /// Where it, or the macro that gave it, is in the text.
    offset: usize,
    is_users: bool,
    /// Whether it is the value of a count, or the index of an unrolled loop.
    is_counted: bool,
    /// The list of macros that gave it, and that it therefore cannot call. Zero is the empty list.
    hidden: usize,
}

type Id = u64;

fn id_of(text: &str) -> Id {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes())
}

/// The word that ends a statement.
fn last<'w, 'a>(words: &'w [Word<'a>]) -> &'w Word<'a> {
    &words[words.len() - 1]
}

impl<'a> Word<'a> {
    fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    fn respelt(self, text: &'a str) -> Word<'a> {
        Word { text, id: id_of(text), ..self }
    }
}

/// The branches of a text's conditionals, and one for each meaning of a macro where it is used. The first is the
/// whole text, and each comes after the one that it stands in.
struct Branches(Vec<Branch>);

#[derive(Clone, Copy)]
struct Branch {
    /// When its words are there.
    presence: Formula,
    parent: usize,
    depth: usize,
    /// The same for the branches of one conditional.
    conditional: usize,
    /// Whether all that it has is one of the numbers that a count can be.
    is_number: bool,
}

impl Branches {
    fn presence(&self, branch: usize) -> Formula {
        self.0[branch].presence
    }

    /// When a word is there, or another number in its place.
    fn presence_of_any_number(&self, branch: usize) -> Formula {
        let Branch { presence, parent, is_number, .. } = self.0[branch];
        if is_number { self.presence(parent) } else { presence }
    }

    /// Whether the nesting alone shows that `outer` is there whenever `inner` is.
    fn implies(&self, mut inner: usize, outer: usize) -> bool {
        while self.presence(inner) != self.presence(outer) {
            if inner == 0 {
                return false;
            }
            inner = self.0[inner].parent;
        }
        true
    }

    /// Whether two branches lie on different sides of one conditional.
    fn exclude(&self, mut one: usize, mut other: usize) -> bool {
        while one != other {
            if self.0[one].conditional == self.0[other].conditional {
                return true;
            }
            let deeper = if self.0[one].depth > self.0[other].depth { &mut one } else { &mut other };
            *deeper = self.0[*deeper].parent;
        }
        false
    }
}
