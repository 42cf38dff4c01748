//! How far counts have to go before a statement's verdict stops changing, by the numbers that they meet in it.

use super::names::{Declared, Kind, Names};
use super::roles::{Role, has_any};
use super::{Branches, Word};
use crate::glsl::condition::integer;

/// Components of the longest vector.
const VECTOR: usize = 4;
/// The size of the greatest offset that a texture may be read at.
const TEXEL_OFFSET: usize = 8;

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

impl Names {
    /// The greatest number that a count has to get past in a statement.
    pub fn reach(&self, (words, roles): (&[Word], &[Role]), structs: &[usize], branches: &Branches) -> usize {
        self.indexed_length((words, roles), structs, branches).max(self.offset_reach(words, branches))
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
