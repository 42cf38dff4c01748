//! Cuts a shader's words into statements.
//!
//! That needs the brackets to match and each statement to end at one place, whichever branches are taken. Where a
//! conditional breaks this, the text is cut once for the variants that take the branch and once for the others.

use std::ops::Range;

use super::{Branches, Word};

/// Branches that are known to be taken or not.
pub type Decisions = [(usize, bool)];

pub struct Cut<'a> {
    /// Without those of the branches that are not taken.
    pub words: Vec<Word<'a>>,
    /// Each has the words up to a `;`, a `{` or a `}`, which is the last of them and is there whenever any of them is.
    pub statements: Vec<Range<usize>>,
}

pub enum Uncut {
    /// It depends on whether this branch is taken.
    Undecided(usize),
    /// The brackets do not match, so no variant with these decisions compiles.
    Unbalanced,
}

pub fn cut<'a>(all: &[Word<'a>], branches: &Branches, decisions: &Decisions) -> Result<Cut<'a>, Uncut> {
    let taken = taken(branches, decisions);
    let words: Vec<_> = all.iter().filter(|word| taken[word.branch] != Some(false)).copied().collect();
    let decide = |branch: usize| if taken[branch].is_some() { Ok(()) } else { Err(Uncut::Undecided(branch)) };

    let (mut statements, mut start, mut open) = (Vec::new(), 0, Vec::<&Word>::new());
    for (index, word) in words.iter().enumerate() {
        let is_in_parentheses = open.last().is_some_and(|opener| opener.text != "{");
        match word.text {
            "{" if is_in_parentheses => {
                open.iter().chain([&word]).try_for_each(|opener| decide(opener.branch))?;
                return Err(Uncut::Unbalanced);
            }
            "(" | "[" | "{" => open.push(word),
            ")" | "]" | "}" => {
                let opener = open.pop();
                let matches = opener.is_some_and(|opener| closer_of(opener.text) == word.text);
                if !matches || opener.is_some_and(|opener| opener.branch != word.branch) {
                    decide(word.branch)?;
                    opener.map_or(Ok(()), |opener| decide(opener.branch))?;
                }
                if !matches {
                    return Err(Uncut::Unbalanced);
                }
            }
            _ => {}
        }
        if matches!(word.text, ";" | "{" | "}") && !is_in_parentheses {
            if words[start..index].iter().any(|earlier| !branches.implies(earlier.branch, word.branch)) {
                decide(word.branch)?;
            }
            statements.push(start..index + 1);
            start = index + 1;
        }
    }
    // A text cannot end in an open bracket, nor in the middle of a statement.
    let left: Vec<_> = open.into_iter().chain(&words[start..]).map(|word| word.branch).collect();
    left.iter().try_for_each(|&branch| decide(branch))?;
    if left.is_empty() { Ok(Cut { words, statements }) } else { Err(Uncut::Unbalanced) }
}

fn closer_of(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

/// For each branch, whether it is taken, if the decisions settle that.
fn taken(branches: &Branches, decisions: &Decisions) -> Vec<Option<bool>> {
    let mut taken = vec![Some(true)];
    for (index, branch) in branches.0.iter().enumerate().skip(1) {
        let settled = decisions.iter().find_map(|&(decided, is_taken)| match is_taken {
            true if branches.implies(decided, index) => Some(true),
            true if branches.exclude(decided, index) => Some(false),
            false if branches.presence(decided) == branch.presence => Some(false),
            _ => None,
        });
        taken.push(if taken[branch.parent] == Some(false) { Some(false) } else { settled });
    }
    taken
}
