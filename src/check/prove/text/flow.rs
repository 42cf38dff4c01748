//! The checks that span several statements: calls through prototypes, and loops that are more than one block.

use std::rc::Rc;

use super::names::Names;
use super::part::{Check, Draft, Part};
use super::preprocess::bytes_of;
use super::roles::{has, has_any};
use super::{Branches, Id, Word, last};
use crate::base::stage::Stage;
use crate::check::prove::logic::Formula;

pub struct Statement<'w> {
    pub words: &'w [Word<'w>],
    pub part: Rc<Part>,
    /// The index of the first statement after it and its block.
    pub end: usize,
}

pub struct Call {
    /// `None` outside any function.
    pub caller: Option<Id>,
    pub callee: Id,
    /// It decides which overload is meant.
    pub statement: Rc<Part>,
}

pub struct Flow<'f> {
    pub stage: Stage,
    pub branches: &'f Branches,
    /// Those of the stage so far, each block's head ahead of what is in the block.
    pub statements: &'f [Statement<'f>],
}

impl Flow<'_> {
    /// For a block that has just ended, the checks of each loop in it that goes on past the statement which starts it.
    pub fn sequences(&self, children: &[usize]) -> Vec<Check> {
        let mut checks = Vec::new();
        for (position, &index) in children.iter().enumerate() {
            let words = self.statements[index].words;
            // The `while` of a `do` has to come next. The `else` of a loop with no braces is inside that loop.
            let is_open = has(words, "do") || (has(words, "if") && has_any(words, &["for", "while"]));
            if !is_open {
                continue;
            }
            let ends_it = |&&later: &&usize| {
                let later = self.statements[later].words;
                !has_any(later, &["else", "while"]) && self.branches.implies(last(words).branch, last(later).branch)
            };
            let end = children[position + 1..].iter().find(ends_it).map_or(self.statements.len(), |&later| later + 1);
            let parts: Vec<_> = match has(words, "if") {
                true => self.statements[index..end].iter().collect(),
                false => children[position..].iter().filter(|&&at| at < end).map(|&at| &self.statements[at]).collect(),
            };
            checks.push(self.check("sequence", words, parts));
        }
        checks
    }

    /// A loop on a lone variable is refused if that starts true and nothing writes it.
    pub fn loop_variables(&self) -> Vec<Check> {
        let mut checks = Vec::new();
        for (index, Statement { words, end, .. }) in self.statements.iter().enumerate() {
            for variable in self.lone_conditions(words) {
                let names_it = |other: &&Statement| other.words.iter().any(|word| word.id == variable.id);
                let leaves = |other: &&Statement| has_any(other.words, &["break", "return"]);
                let exits = self.statements[index..*end].iter().filter(leaves);
                checks.push(self.check("loop", words, self.statements.iter().filter(names_it).chain(exits)));
            }
        }
        checks
    }

    /// A function that is called needs a body, which may come later. And only a prototype lets calls go in a circle.
    pub fn prototype(&self, name: Id, names: &Names, calls: &[Call]) -> Check {
        let callees = reached(name, calls, |call| Some((call.caller?, call.callee)));
        let callers = reached(name, calls, |call| Some((call.callee, call.caller?)));
        let mut draft = Draft::new("prototype", Formula::TRUE);
        names.all(name).iter().for_each(|declared| draft.need(&declared.part));
        for call in calls {
            let is_on_a_circle =
                call.caller.is_some_and(|caller| callees.contains(&caller)) && callers.contains(&call.callee);
            if call.callee == name || is_on_a_circle {
                draft.spell(call.caller);
                draft.need(&call.statement);
            }
        }
        Check::new(draft.finish(), vec![(self.stage, 0..0)])
    }

    /// The names that may be all the condition of a loop in a statement, but for parentheses.
    fn lone_conditions<'w>(&self, words: &'w [Word<'w>]) -> Vec<&'w Word<'w>> {
        let mut names = Vec::new();
        for (at, opener) in words.iter().enumerate().filter(|(_, word)| matches!(word.text, "while" | ";")) {
            let mut depth = 0;
            let is_inside = |word: &&Word| {
                depth += i32::from(word.text == "(") - i32::from(word.text == ")");
                if opener.text == ";" { depth >= 0 && word.text != ";" } else { depth > 0 }
            };
            let condition: Vec<_> = words[at + 1..].iter().take_while(is_inside).collect();
            let is_sure_operator = |word: &&Word| {
                !word.is_name() && !matches!(word.text, "(" | ")") && self.branches.implies(opener.branch, word.branch)
            };
            if !condition.iter().any(is_sure_operator) {
                names.extend(
                    condition.into_iter().filter(|word| word.is_name() && !matches!(word.text, "true" | "false")),
                );
            }
        }
        names
    }

    /// A check at the statement with these `words`, which rests on others.
    fn check<'s>(&self, kind: &str, words: &[Word], others: impl IntoIterator<Item = &'s Statement<'s>>) -> Check {
        let mut draft = Draft::new(kind, self.branches.presence(last(words).branch));
        others.into_iter().for_each(|other| draft.need(&other.part));
        Check::new(draft.finish(), vec![(self.stage, bytes_of(words))])
    }
}

/// The functions that edges lead to from one, and itself.
fn reached(from: Id, calls: &[Call], edge: impl Fn(&Call) -> Option<(Id, Id)>) -> Vec<Id> {
    let (mut reached, mut next) = (vec![from], 0);
    while let Some(&function) = reached.get(next) {
        for (start, end) in calls.iter().filter_map(&edge) {
            if start == function && !reached.contains(&end) {
                reached.push(end);
            }
        }
        next += 1;
    }
    reached
}
