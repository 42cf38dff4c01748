//! Expands macros that have different meanings in different variants.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Branches, Count, Id, Word, id_of};
use crate::base::limits;
use crate::check::prove::logic::{Formula, Logic};

/// Text that is malformed, or that this reading cannot follow.
pub struct Unread;

#[derive(Clone)]
pub enum Piece<'a> {
    Word(Word<'a>),
    /// What a macro gives, by when it does. The formulas exclude each other.
    Choice(Vec<(Formula, Vec<Piece<'a>>)>),
    /// What one meaning of the macro with this name makes of its arguments, if that is [`Unread`].
    Unread(Word<'a>),
}

pub struct Definition<'a> {
    pub parameters: Option<Vec<Id>>,
    pub body: Vec<Word<'a>>,
    /// Equal for definitions that the preprocessor takes for the same.
    pub fingerprint: u64,
}

/// A macro's definition, or `None` where it has none.
pub type Meaning<'a> = Option<Rc<Definition<'a>>>;

pub struct Macros<'a> {
    /// Each `#define` and `#undef` of a name so far, with the branch that it stands in.
    histories: FxHashMap<Id, Vec<(usize, Meaning<'a>)>>,
    counts: FxHashMap<Id, &'a Count>,
    /// The cells of the lists in [`Word::hidden`]: a macro, and the rest of the list.
    hidden: Vec<(Id, usize)>,
    work: usize,
}

/// Where words are expanded.
pub struct Site<'s> {
    pub logic: &'s mut Logic,
    pub branches: &'s Branches,
    pub branch: usize,
    pub is_condition: bool,
}

impl<'a> Macros<'a> {
    pub fn new(counts: &'a [Count]) -> Macros<'a> {
        let counts = counts.iter().map(|count| (id_of(&count.word), count)).collect();
        Macros { histories: FxHashMap::default(), counts, hidden: vec![(0, 0)], work: 0 }
    }

    pub fn is_count(&self, name: &Word) -> bool {
        self.counts.contains_key(&name.id)
    }

    pub fn set(&mut self, name: &Word, meaning: Meaning<'a>, branch: usize, branches: &Branches) {
        let history = self.histories.entry(name.id).or_default();
        history.retain(|&(earlier, _)| !branches.implies(earlier, branch));
        history.push((branch, meaning));
    }

    /// What a name means at a site, by when it does.
    pub fn meanings(&self, name: &Word, site: &mut Site) -> Vec<(Formula, Meaning<'a>)> {
        let history = self.histories.get(&name.id).into_iter().flatten().rev();
        let (mut meanings, mut rest) = (Vec::<(Formula, Meaning)>::new(), Formula::TRUE);
        for (branch, meaning) in history.chain([&(0, None)]) {
            if rest == Formula::FALSE || site.branches.exclude(site.branch, *branch) {
                continue;
            }
            let is_sure = site.branches.implies(site.branch, *branch);
            let presence = if is_sure { Formula::TRUE } else { site.branches.presence(*branch) };
            let when = site.logic.and(rest, presence);
            rest = site.logic.and(rest, !presence);
            match meanings.iter_mut().find(|(_, other)| fingerprint(other) == fingerprint(meaning)) {
                Some((also, _)) => *also = site.logic.or(*also, when),
                None if when != Formula::FALSE => meanings.push((when, meaning.clone())),
                None => {}
            }
        }
        if let [(when, _)] = meanings.as_mut_slice() {
            *when = Formula::TRUE;
        }
        meanings
    }

    pub fn is_defined(&self, name: &Word, site: &mut Site) -> Formula {
        let meanings = self.meanings(name, site);
        site.logic.any(meanings.iter().filter(|(_, meaning)| meaning.is_some()).map(|(when, _)| *when))
    }

    /// Whether a name is, or may give, a macro that takes arguments.
    pub fn may_take_arguments(&self, name: &Word) -> bool {
        let mut definitions = self.histories.get(&name.id).into_iter().flatten().flat_map(|(_, meaning)| meaning);
        definitions.any(|definition| {
            let ends_in_a_macro = definition.body.last().is_some_and(|last| self.histories.contains_key(&last.id));
            definition.parameters.is_some() || ends_in_a_macro
        })
    }

    pub fn expand(&mut self, words: &[Word<'a>], site: &mut Site) -> Result<Vec<Piece<'a>>, Unread> {
        let mut pieces = Vec::with_capacity(words.len());
        self.scan(words.iter().rev().copied().collect(), &mut pieces, site, 0)?;
        Ok(pieces)
    }

    pub fn spend(&mut self, work: usize) -> Result<(), Unread> {
        self.work += work;
        if self.work > limits::SHADER_TOKENS { Err(Unread) } else { Ok(()) }
    }

    /// `pending` has its first word last.
    fn scan(
        &mut self,
        mut pending: Vec<Word<'a>>,
        out: &mut Vec<Piece<'a>>,
        site: &mut Site,
        depth: usize,
    ) -> Result<(), Unread> {
        if depth > limits::MACRO_DEPTH {
            return Err(Unread);
        }
        while let Some(word) = pending.pop() {
            if site.is_condition && word.text == "defined" {
                out.push(Piece::Word(word));
                out.extend(pending.pop_if(|open| open.text == "(").map(Piece::Word));
                match pending.pop() {
                    Some(name) if word.hidden == 0 && !self.is_count(&name) => out.push(Piece::Word(name)),
                    _ => return Err(Unread),
                }
            } else if word.text == "__LINE__" {
                // Its value moves with the length of the prefix.
                return Err(Unread);
            } else if let Some(count) = self.counts.get(&word.id) {
                let value = |text| vec![Piece::Word(Word { is_counted: true, ..word.respelt(text) })];
                out.push(Piece::Choice(count.values.iter().map(|(when, text)| (*when, value(text))).collect()));
            } else if !self.histories.contains_key(&word.id) || self.is_hidden(&word) {
                out.push(Piece::Word(word));
            } else {
                self.call(word, &mut pending, out, site, depth)?;
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        name: Word<'a>,
        pending: &mut Vec<Word<'a>>,
        out: &mut Vec<Piece<'a>>,
        site: &mut Site,
        depth: usize,
    ) -> Result<(), Unread> {
        let meanings = self.meanings(&name, site);
        if let [(_, meaning)] = meanings.as_slice() {
            return self.replace(name, meaning, pending, out);
        }
        // Each meaning is expanded apart, together with all the parentheses that it might take.
        let mut start = pending.len();
        while self.may_take_arguments(&name) && pending[..start].last().is_some_and(|open| open.text == "(") {
            start = closing(&pending[..start])?;
        }
        let arguments = pending.split_off(start);
        let mut choices = Vec::new();
        for (when, meaning) in &meanings {
            self.spend(arguments.len() + 1)?;
            let (mut rest, mut pieces) = (arguments.clone(), Vec::new());
            if self.replace(name, meaning, &mut rest, &mut pieces).is_err() {
                pieces.push(Piece::Unread(name));
            } else {
                self.scan(rest, &mut pieces, site, depth + 1)?;
            }
            choices.push((*when, pieces));
        }
        out.push(Piece::Choice(choices));
        Ok(())
    }

    /// Puts the body of a macro, with its arguments, in front of what is pending.
    fn replace(
        &mut self,
        name: Word<'a>,
        meaning: &Meaning<'a>,
        pending: &mut Vec<Word<'a>>,
        out: &mut Vec<Piece<'a>>,
    ) -> Result<(), Unread> {
        let is_called = pending.last().is_some_and(|open| open.text == "(");
        let Some(definition) = meaning.as_ref().filter(|definition| is_called || definition.parameters.is_none())
        else {
            out.push(Piece::Word(name));
            return Ok(());
        };
        let parameters = definition.parameters.as_deref();
        let arguments = parameters.map(|names| take_arguments(pending, names.len())).transpose()?.unwrap_or_default();
        self.hidden.push((name.id, name.hidden));
        let (hidden, before) = (self.hidden.len() - 1, pending.len());
        for word in definition.body.iter().rev() {
            match parameters.and_then(|names| names.iter().position(|&parameter| parameter == word.id)) {
                Some(index) => pending.extend(arguments[index].iter().rev()),
                None => pending.push(Word { offset: name.offset, is_users: name.is_users, hidden, ..*word }),
            }
        }
        self.spend(pending.len() - before + 1)
    }

    fn is_hidden(&self, word: &Word) -> bool {
        let mut cell = word.hidden;
        while cell != 0 && self.hidden[cell].0 != word.id {
            cell = self.hidden[cell].1;
        }
        cell != 0
    }
}

pub fn fingerprint(meaning: &Meaning) -> Option<u64> {
    meaning.as_ref().map(|definition| definition.fingerprint)
}

/// The index of the `)` that closes the `(` at the end of `pending`.
fn closing(pending: &[Word]) -> Result<usize, Unread> {
    let mut open = 0;
    let closes = |word: &Word| {
        open += i32::from(word.text == "(") - i32::from(word.text == ")");
        open == 0
    };
    pending.iter().rposition(closes).ok_or(Unread)
}

fn take_arguments<'a>(pending: &mut Vec<Word<'a>>, expected: usize) -> Result<Vec<Vec<Word<'a>>>, Unread> {
    let call = pending.split_off(closing(pending)?);
    let inside = &call[1..call.len() - 1];
    let (mut arguments, mut argument, mut open) = (Vec::new(), Vec::new(), 0);
    for word in inside.iter().rev() {
        open += i32::from(word.text == "(") - i32::from(word.text == ")");
        if open == 0 && word.text == "," {
            arguments.push(std::mem::take(&mut argument));
        } else {
            argument.push(*word);
        }
    }
    if expected > 0 || !inside.is_empty() {
        arguments.push(argument);
    }
    if arguments.len() == expected { Ok(arguments) } else { Err(Unread) }
}
