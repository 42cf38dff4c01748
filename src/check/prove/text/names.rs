//! The declarations in scope, and which of them a statement names.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::part::{Draft, Part};
use super::reach::Size;
use super::roles::{Role, may_need_a_value, precision_class};
use super::{Branches, Id, Word, id_of};
use crate::check::prove::logic::{Formula, Logic};

/// A name that a statement may declare.
#[derive(Clone)]
pub struct Declared {
    /// As much of the statement as the name's users see.
    pub part: Rc<Part>,
    pub branch: usize,
    /// How many blocks it is in.
    pub depth: usize,
    /// Whether it surely hides earlier declarations of the name.
    pub hides: bool,
    pub kind: Kind,
    /// The structs that its type is made of, or that it takes or gives.
    pub structs: Vec<usize>,
    /// The length of an array, or the value of a constant, or at least no less.
    pub size: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Variable,
    /// A uniform, an attribute, a varying or an output.
    Interface,
    Constant,
    Function,
    Struct,
    /// A field that changes what its struct may be used for: an array, a sampler or a struct.
    WeightyField,
}

#[derive(Default)]
pub struct Names {
    declared: FxHashMap<Id, Vec<Declared>>,
    /// The names declared in open blocks, the latest last, each with its depth.
    locals: Vec<(Id, usize)>,
    /// The fields of each struct and uniform block.
    pub structs: Vec<Vec<(Id, Declared)>>,
}

/// What the words of a statement name.
pub struct Lookup {
    /// The whole statement.
    pub whole: Draft,
    /// What the users of its declarations see.
    pub signature: Draft,
    pub structs: Vec<usize>,
    /// Each uniform, varying or built-in variable that it may use: when it may, and when it surely does.
    pub uses: Vec<(Id, [Formula; 2])>,
    pub calls: Vec<Id>,
    pub reach: usize,
}

impl Names {
    pub fn declare(&mut self, name: Id, declared: Declared) {
        if declared.depth > 0 {
            self.locals.push((name, declared.depth));
        }
        self.declared.entry(name).or_default().push(declared);
    }

    /// Forgets what was declared deeper than `depth`.
    pub fn leave(&mut self, depth: usize) {
        while let Some((name, _)) = self.locals.pop_if(|(_, at)| *at > depth) {
            self.declared.get_mut(&name).and_then(Vec::pop);
        }
    }

    pub fn all(&self, name: Id) -> &[Declared] {
        self.declared.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The declarations that a word may mean.
    pub fn visible(&self, word: &Word, branches: &Branches) -> &[Declared] {
        let all = self.all(word.id);
        let hides = |declared: &Declared| declared.hides && branches.implies(word.branch, declared.branch);
        &all[all.iter().rposition(hides).unwrap_or(0)..]
    }

    /// `structs` are those that the statement is known to be about. With `takes_all_fields` it rests on all theirs.
    pub fn look_up(
        &self,
        (words, roles): (&[Word], &[Role]),
        structs: Vec<usize>,
        mut takes_all_fields: bool,
        branches: &Branches,
        logic: &mut Logic,
    ) -> Lookup {
        let draft = Draft::new("statement", branches.presence(words[words.len() - 1].branch));
        let (uses, calls) = (Vec::new(), Vec::new());
        let mut found = Lookup { whole: draft.clone(), signature: draft, structs, uses, calls, reach: 0 };
        let mut brackets = 0;
        for (index, (word, role)) in words.iter().zip(roles).enumerate() {
            brackets += i32::from(word.text == "[") - i32::from(word.text == "]");
            // Where the value of a count cannot matter, as in a sum of lights, one number stands for all.
            let presence = if word.is_counted && brackets == 0 && !may_need_a_value(words) {
                branches.presence_of_any_number(word.branch)
            } else {
                branches.presence(word.branch)
            };
            let visible = if role.uses { self.visible(word, branches) } else { &[] };
            let mut drafts = [Some(&mut found.whole), (!role.is_initial).then_some(&mut found.signature)];
            for draft in drafts.iter_mut().flatten() {
                draft.spell(word.id);
                draft.condition(presence);
                visible.iter().for_each(|declared| draft.need(&declared.part));
            }
            if let Some(class) = precision_class(word.text) {
                let statements = self.all(precision_id(class)).iter();
                found.whole.condition(logic.any(statements.map(|statement| statement.part.presence)));
            }
            for declared in visible {
                found.structs.extend(&declared.structs);
                let is_constructor =
                    || !words.get(index + 1).is_some_and(|next| next.is_name() && next.branch == word.branch);
                takes_all_fields |= declared.kind == Kind::Struct && is_constructor();
            }
            if visible.iter().any(|declared| declared.kind == Kind::Function) {
                found.calls.push(word.id);
            }
            if word.text.starts_with("gl_") || visible.iter().any(|declared| declared.kind == Kind::Interface) {
                let locals = visible.iter().filter(|declared| declared.depth > 0);
                let is_hidden = logic.any(locals.map(|local| branches.presence(local.branch)));
                found.uses.push((word.id, [presence, logic.and(presence, !is_hidden)]));
            }
        }
        self.add_fields(&mut found, (words, roles), takes_all_fields);
        found.reach = self.reach((words, roles), &found.structs, branches);
        found
    }

    /// A struct's other fields make no difference to a statement that only selects some, or passes it on.
    fn add_fields(&self, found: &mut Lookup, (words, roles): (&[Word], &[Role]), takes_all: bool) {
        let is_selected = |name: Id| words.iter().zip(roles).any(|(word, role)| role.selects && word.id == name);
        let (mut pending, mut seen) = (std::mem::take(&mut found.structs), Vec::new());
        while let Some(index) = pending.pop() {
            if seen.contains(&index) {
                continue;
            }
            seen.push(index);
            for (name, field) in &self.structs[index] {
                if takes_all || field.kind == Kind::WeightyField || is_selected(*name) {
                    found.whole.need(&field.part);
                    pending.extend(&field.structs);
                }
            }
        }
        found.structs = seen;
    }
}

/// The name under which `precision` statements are kept, which no word has.
pub fn precision_id(class: &str) -> Id {
    !id_of(class)
}
