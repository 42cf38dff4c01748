//! The declarations in scope, and which of them a statement names.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::part::{Draft, Part};
use super::roles::{Role, has_any, may_need_a_value, precision_class};
use super::{Branches, Id, Word, id_of};
use crate::check::prove::logic::{Formula, Logic};
use crate::glsl::condition::integer;

/// Components of the longest vector.
const VECTOR: usize = 4;
/// The size of the greatest offset that a texture may be read at.
const TEXEL_OFFSET: usize = 8;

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

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub fixed: usize,
    pub is_counted: bool,
    /// No less than what it divides a count by. Zero if it does not.
    pub divisor: usize,
}

impl Size {
    /// How far a count has to go for this expression to get to a number.
    fn count_for(self, number: usize) -> usize {
        number.saturating_mul(self.divisor.max(1))
    }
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
    fn visible(&self, word: &Word, branches: &Branches) -> &[Declared] {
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
        found.reach = self.indexed_length((words, roles), &found.structs, branches);
        found.reach = found.reach.max(self.offset_reach(words, branches));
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

    /// The greatest number that a count has to get past, in the subscripts of a statement.
    fn indexed_length(&self, (words, roles): (&[Word], &[Role]), structs: &[usize], branches: &Branches) -> usize {
        let mut greatest = 0;
        for (open, inside) in subscripts(words) {
            let index = self.size(inside, branches);
            if open == 0 || !index.is_counted {
                continue;
            }
            // A count may be taken from a number, as in `float a[ 8 - N ]`, or a number from a count.
            let offset = if has_any(inside, &["-", "<", ">", "<=", ">=", "==", "!="]) { index.fixed } else { 0 };
            if roles[open - 1].declares {
                greatest = greatest.max(offset);
                continue;
            }
            let name = &words[open - 1];
            let fields = structs.iter().flat_map(|&index| &self.structs[index]);
            let fields = fields.filter(|(id, _)| *id == name.id).map(|(_, field)| field);
            let reaches = self.visible(name, branches).iter().chain(fields).map(|declared| match declared.size {
                Size { fixed, is_counted: true, .. } => fixed.saturating_add(offset),
                Size { fixed: 0, .. } => index.count_for(VECTOR.saturating_add(offset)),
                Size { fixed, .. } => index.count_for(fixed.saturating_add(offset)),
            });
            greatest = greatest.max(reaches.max().unwrap_or(VECTOR.saturating_add(offset)));
        }
        greatest
    }

    /// The count at which the offset of a texture's read, in a statement, is out of range.
    fn offset_reach(&self, words: &[Word], branches: &Branches) -> usize {
        let call = words.iter().position(|word| word.text.starts_with("tex") && word.text.ends_with("Offset"));
        let arguments = call.map_or(&[][..], |call| &words[call..]);
        let size = self.size(arguments, branches);
        let taken = if has_any(arguments, &["-"]) { size.fixed } else { 0 };
        if size.is_counted { size.count_for(TEXEL_OFFSET.saturating_add(taken)) } else { 0 }
    }

    /// The greatest count at which two labels among the statements of a `switch` can be equal.
    pub fn label_reach<'w>(&self, statements: impl Iterator<Item = &'w [Word<'w>]>, branches: &Branches) -> usize {
        let labels: Vec<_> =
            statements.flat_map(case_labels).map(|words| (words, self.size(words, branches))).collect();
        let mut greatest = 0;
        for (index, (words, label)) in labels.iter().enumerate().filter(|(_, (_, label))| label.is_counted) {
            let subtracts = has_any(words, &["-"]);
            let taken = if subtracts { label.fixed } else { 0 };
            for (other_words, other) in labels[..index].iter().chain(&labels[index + 1..]) {
                let is_negative = matches!(other_words, [sign, _] if sign.text == "-");
                if subtracts || !is_negative {
                    greatest = greatest.max(label.count_for(other.fixed.saturating_add(taken)));
                }
            }
        }
        greatest
    }

    /// No less than the value of a constant expression, leaving counts aside.
    pub fn size(&self, words: &[Word], branches: &Branches) -> Size {
        let (multiplies, measures) = (has_any(words, &["*"]), has_any(words, &["length"]));
        let mut total = Size::default();
        let mut operator = "";
        for word in words {
            let is_constant = |declared: &&Declared| declared.kind == Kind::Constant || measures;
            let constants = self.visible(word, branches).iter().filter(is_constant);
            let literal = match integer(word.text) {
                _ if word.is_counted => Some(Size { is_counted: true, ..Size::default() }),
                number => number.map(|number| Size { fixed: number.unsigned_abs() as usize, ..Size::default() }),
            };
            for size in constants.map(|constant| constant.size).chain(literal) {
                let power = 2_usize.saturating_pow(size.fixed.min(64) as u32);
                total.divisor = total.divisor.max(size.divisor);
                match operator {
                    "/" if total.is_counted => total.divisor = total.count_for(size.fixed.max(1)),
                    ">>" if total.is_counted => total.divisor = total.count_for(power),
                    "<<" => total.fixed = total.fixed.saturating_mul(power),
                    _ if multiplies && total.fixed > 0 => total.fixed = total.fixed.saturating_mul(size.fixed.max(1)),
                    _ => total.fixed = total.fixed.saturating_add(size.fixed),
                }
                total.is_counted |= size.is_counted;
            }
            if word.text != "(" {
                operator = word.text;
            }
        }
        total
    }
}

/// The name under which `precision` statements are kept, which no word has.
pub fn precision_id(class: &str) -> Id {
    !id_of(class)
}

/// The words from each `case` up to its `:`.
fn case_labels<'w>(words: &'w [Word<'w>]) -> impl Iterator<Item = &'w [Word<'w>]> {
    words.split(|word| word.text == "case").skip(1).map(|rest| {
        let mut open = 1;
        let ends = |word: &Word| {
            open += i32::from(word.text == "?") - i32::from(word.text == ":");
            open == 0
        };
        &rest[..rest.iter().position(ends).unwrap_or(rest.len())]
    })
}

/// The index of each `[`, with the words up to the next `]`.
pub fn subscripts<'w, 'a>(words: &'w [Word<'a>]) -> impl Iterator<Item = (usize, &'w [Word<'a>])> {
    words.iter().enumerate().filter(|(_, word)| word.text == "[").map(|(open, _)| {
        let inside = &words[open + 1..];
        (open, &inside[..inside.iter().position(|word| word.text == "]").unwrap_or(0)])
    })
}
