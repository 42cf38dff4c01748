//! Preprocesses a shader in all its variants at once: every word comes out with the branch that it stands in.

use std::ops::Range;
use std::rc::Rc;

use super::macros::{self, Definition, Macros, Piece, Site, Unread};
use super::part::{Check, Draft, Part};
use super::{Branch, Branches, Id, Word, condition, id_of};
use crate::base::source::Owner;
use crate::base::stage::Stage;
use crate::base::traced::Traced;
use crate::check::prove::logic::{Formula, Logic};
use crate::glsl::{LexemeKind, lex_lines};

/// Opens a conditional that holds when the formula with the following index in [`Shader::guards`] does. A
/// second number is the value of a count that it defines.
pub const FACT_GUARD: &str = "#\u{1}";
/// Opens a conditional around one iteration of an unrolled loop. Its index, the first and the end follow.
pub const ITERATION_GUARD: &str = "#\u{2}";

/// One stage of a program, with all that differs between variants behind guards.
pub struct Shader {
    pub stage: Stage,
    /// It has no lines that end in a backslash.
    pub text: Traced,
    pub guards: Vec<Formula>,
    pub is_stock: bool,
    /// The greatest number that a count has to get past, for the names that unrolling makes.
    pub reach: usize,
}

/// A word that the library replaces, with each thing that it can become.
pub struct Count {
    pub word: String,
    pub values: Vec<(Formula, String)>,
}

pub(super) struct Preprocessed<'a> {
    pub words: Vec<Word<'a>>,
    pub branches: Branches,
    /// Those of the directives.
    pub checks: Vec<Check>,
    /// Each `#extension`, and each `#pragma` that changes a rule of the language.
    pub switches: Vec<Rc<Part>>,
    /// Whether one of those is `#pragma STDGL`, which can make all outputs invariant.
    pub has_standard_pragma: bool,
    /// The greatest number that a count has to get past, for the conditions and for the names that unrolling makes.
    pub reach: usize,
}

struct Conditional {
    outer: usize,
    number: usize,
    /// When none of its branches so far is taken.
    rest: Formula,
    has_else: bool,
    /// The number that stands for a count in it.
    counted: Option<Id>,
}

struct Preprocessor<'a, 'l> {
    shader: &'a Shader,
    counts: &'a [Count],
    logic: &'l mut Logic,
    macros: Macros<'a>,
    branch: usize,
    conditionals: Vec<Conditional>,
    numbered: usize,
    out: Preprocessed<'a>,
}

pub(super) fn preprocess<'a>(shader: &'a Shader, counts: &'a [Count], logic: &mut Logic) -> Preprocessed<'a> {
    let branches =
        Branches(vec![Branch { presence: Formula::TRUE, parent: 0, depth: 0, conditional: 0, is_number: false }]);
    let (words, checks, switches) = Default::default();
    let out = Preprocessed { words, branches, checks, switches, has_standard_pragma: false, reach: shader.reach };
    let macros = Macros::new(counts);
    let mut preprocessor =
        Preprocessor { shader, counts, logic, macros, branch: 0, conditionals: Vec::new(), numbered: 0, out };
    preprocessor.run();
    preprocessor.out
}

impl<'a> Preprocessor<'a, '_> {
    fn run(&mut self) {
        let text: &'a str = &self.shader.text;
        let mut lexemes = lex_lines(text).peekable();
        let (mut code, mut line) = (Vec::new(), Vec::new());
        while let Some(first) = lexemes.peek().cloned() {
            let is_directive = &text[first.range.clone()] == "#";
            let is_wanted = is_directive || self.presence() != Formula::FALSE;
            // An edit within a line is known by how it differs from the stock program.
            let is_users = is_wanted && self.shader.text.is_users(first.range.start);
            for lexeme in lexemes.by_ref().take_while(|lexeme| lexeme.kind != LexemeKind::Newline) {
                if is_wanted {
                    line.push(self.word(lexeme.range, is_users));
                }
            }
            if is_directive {
                self.code(&code);
                code.clear();
                self.directive(&line);
                line.clear();
            } else {
                code.append(&mut line);
            }
        }
        self.code(&code);
        if !self.conditionals.is_empty() {
            self.trap(Formula::TRUE, text.len()..text.len());
        }
    }

    fn word(&self, range: Range<usize>, is_users: bool) -> Word<'a> {
        let text: &'a str = &self.shader.text[range.clone()];
        let id = id_of(text);
        let is_number = text.as_bytes()[0].is_ascii_digit();
        // A literal that was written in a loop's body may equal the index by chance. One in the prefix is the count.
        let is_literal = || {
            let origin = self.shader.text.origin(range.clone());
            origin.is_some_and(|origin| origin.source.owner != Owner::Generated && origin.text() == text)
        };
        let is_counted = is_number && self.conditionals.iter().any(|open| open.counted == Some(id)) && !is_literal();
        Word { text, id, branch: 0, offset: range.start, is_users, is_counted, hidden: 0 }
    }

    fn presence(&self) -> Formula {
        self.out.branches.presence(self.branch)
    }

    /// Runs `work` on the macros as they are in `branch`.
    fn at<T>(&mut self, branch: usize, is_condition: bool, work: impl FnOnce(&mut Macros<'a>, &mut Site) -> T) -> T {
        work(&mut self.macros, &mut Site { logic: self.logic, branches: &self.out.branches, branch, is_condition })
    }

    /// Takes in the words between two directives.
    fn code(&mut self, words: &[Word<'a>]) {
        let Some(last) = words.last() else { return };
        // Its arguments may follow the directive.
        let is_cut = self.macros.may_take_arguments(last);
        let holds_a_count = |word: &Word| {
            word.is_users
                && word.text.contains(|c: char| c.is_ascii_lowercase())
                && self.counts.iter().any(|count| word.text.contains(&count.word))
        };
        let is_readable = !is_cut && !words.iter().any(holds_a_count);
        match self.at(self.branch, false, |macros, site| macros.expand(words, site)) {
            Ok(pieces) if is_readable => self.emit(pieces, self.branch),
            _ => self.trap(self.presence(), bytes_of(words)),
        }
    }

    fn emit(&mut self, pieces: Vec<Piece<'a>>, branch: usize) {
        for piece in pieces {
            match piece {
                Piece::Word(word) => self.out.words.push(Word { branch, ..word }),
                Piece::Unread(name) => self.trap(self.out.branches.presence(branch), bytes_of(&[name])),
                Piece::Choice(choices) => {
                    self.numbered += 1;
                    let conditional = self.numbered;
                    for (when, pieces) in choices {
                        let inner = self.branch_in(branch, conditional, when);
                        if let [Piece::Word(Word { text, is_counted: true, .. })] = pieces[..]
                            && inner != branch
                        {
                            self.out.branches.0[inner].is_number = text.bytes().all(|byte| byte.is_ascii_digit());
                        }
                        if self.out.branches.presence(inner) != Formula::FALSE {
                            self.emit(pieces, inner);
                        }
                    }
                }
            }
        }
    }

    fn branch_in(&mut self, parent: usize, conditional: usize, when: Formula) -> usize {
        if when == Formula::TRUE {
            return parent;
        }
        let presence = self.logic.and(self.out.branches.presence(parent), when);
        let depth = self.out.branches.0[parent].depth + 1;
        self.out.branches.0.push(Branch { presence, parent, depth, conditional, is_number: false });
        self.out.branches.0.len() - 1
    }

    fn directive(&mut self, line: &[Word<'a>]) {
        let [hash, name, rest @ ..] = line else { return };
        let guard = &self.shader.text[hash.offset..name.offset + name.text.len()];
        let outcome = match name.text {
            "if" | "ifdef" | "ifndef" => self.open(line, None),
            _ if guard == FACT_GUARD => self.open(line, rest.get(1)),
            _ if guard == ITERATION_GUARD => self.open(line, rest.first()),
            "elif" | "else" | "endif" => self.next_branch(line),
            _ if self.presence() == Formula::FALSE => Ok(()),
            "define" | "undef" => self.define(line),
            "extension" | "pragma" | "version" | "line" => self.other(line),
            _ => Err(Unread),
        };
        if outcome.is_err() {
            self.trap(self.presence(), bytes_of(line));
        }
    }

    fn open(&mut self, line: &[Word<'a>], counted: Option<&Word>) -> Result<(), Unread> {
        self.numbered += 1;
        let (outer, number, counted) = (self.branch, self.numbered, counted.map(|word| word.id));
        self.conditionals.push(Conditional { outer, number, rest: Formula::TRUE, has_else: false, counted });
        self.next_branch(line)
    }

    fn next_branch(&mut self, line: &[Word<'a>]) -> Result<(), Unread> {
        let Some(mut conditional) = self.conditionals.pop() else {
            return Err(Unread);
        };
        self.branch = conditional.outer;
        if line[1].text == "endif" {
            return if line.len() == 2 { Ok(()) } else { Err(Unread) };
        }
        if conditional.has_else || (line[1].text == "else" && line.len() > 2) {
            self.trap(self.presence(), bytes_of(line));
        }
        conditional.has_else = line[1].text == "else";
        let reached = self.logic.and(self.presence(), conditional.rest);
        let holds = match reached {
            Formula::FALSE => Formula::FALSE,
            _ => self.test(line, reached).unwrap_or_else(|Unread| {
                self.trap(reached, bytes_of(line));
                Formula::FALSE
            }),
        };
        let when = self.logic.and(conditional.rest, holds);
        conditional.rest = self.logic.and(conditional.rest, !holds);
        self.branch = self.branch_in(conditional.outer, conditional.number, when);
        self.conditionals.push(conditional);
        Ok(())
    }

    /// When the condition of a line holds. Where it has no value, that is a check of its own.
    fn test(&mut self, line: &[Word<'a>], reached: Formula) -> Result<Formula, Unread> {
        let (words, is_written) = match (line[1].text, &line[2..]) {
            ("else", []) => return Ok(Formula::TRUE),
            (kind @ ("ifdef" | "ifndef"), [name]) if name.is_name() && !self.macros.is_count(name) => {
                let is_defined = self.at(self.branch, true, |macros, site| macros.is_defined(name, site));
                return Ok(if kind == "ifdef" { is_defined } else { !is_defined });
            }
            ("if" | "elif", words) => (words.to_vec(), true),
            ("\u{1}", [index, ..]) => {
                return index.text.parse().ok().and_then(|at: usize| self.shader.guards.get(at).copied()).ok_or(Unread);
            }
            ("\u{2}", &[index, first, end]) => {
                (vec![first, index.respelt("<="), index, index.respelt("&&"), index, index.respelt("<"), end], false)
            }
            _ => return Err(Unread),
        };
        let value = self.at(self.branch, true, |macros, site| {
            let pieces = macros.expand(&words, site)?;
            condition::evaluate(&pieces, macros, site)
        })?;
        if is_written {
            self.out.reach = self.out.reach.max(value.reach.unwrap_or(0));
        }
        let fails = value.fails(self.logic);
        let fails = self.logic.and(reached, fails);
        self.check(Draft::new("condition", fails), line).must_fail = true;
        Ok(value.holds(self.logic))
    }

    fn define(&mut self, line: &[Word<'a>]) -> Result<(), Unread> {
        let [_, directive, name, rest @ ..] = line else { return Err(Unread) };
        if !name.is_name() || self.macros.is_count(name) {
            return Err(Unread);
        }
        let meaning = if directive.text == "define" { Some(Rc::new(definition(name, rest)?)) } else { None };
        let mut draft = Draft::new("definition", self.presence());
        for (when, earlier) in self.at(self.branch, false, |macros, site| macros.meanings(name, site)) {
            // To define a macro again in the same way is no fault.
            if earlier.is_some() && meaning.is_some() && macros::fingerprint(&earlier) != macros::fingerprint(&meaning)
            {
                draft.condition(when);
            }
        }
        self.check(draft, line);
        self.macros.set(name, meaning, self.branch, &self.out.branches);
        Ok(())
    }

    fn other(&mut self, line: &[Word<'a>]) -> Result<(), Unread> {
        let (name, rest) = (line[1].text, &line[2..]);
        let mut draft = Draft::new("directive", self.presence());
        draft.spell(line[0].is_users);
        if let ("extension", Some(extension)) = (name, rest.first()) {
            draft.condition(self.at(self.branch, false, |macros, site| macros.is_defined(extension, site)));
            let earlier = self.out.words.iter().map(|word| self.out.branches.presence(word.branch));
            draft.condition(self.logic.any(earlier));
        } else if name == "line" && rest.iter().any(Word::is_name) {
            return Err(Unread);
        }
        let part = self.check(draft, line).part.clone();
        let is_standard_pragma = rest.first().is_some_and(|first| first.text == "STDGL");
        self.out.has_standard_pragma |= is_standard_pragma;
        if name == "extension" || is_standard_pragma {
            self.out.switches.push(part);
        }
        Ok(())
    }

    fn check(&mut self, mut draft: Draft, line: &[Word]) -> &mut Check {
        line.iter().for_each(|word| draft.spell(word.id));
        self.out.checks.push(Check::new(draft.finish(), vec![(self.shader.stage, bytes_of(line))]));
        self.out.checks.last_mut().expect("one was just pushed")
    }

    /// Marks text that cannot be read. That the stock program has the same is no excuse for it.
    fn trap(&mut self, presence: Formula, bytes: Range<usize>) {
        let mut draft = Draft::new("unread", presence);
        draft.spell(self.shader.is_stock);
        let check = Check::new(draft.finish(), vec![(self.shader.stage, bytes)]);
        self.out.checks.push(Check { must_fail: true, ..check });
    }
}

fn definition<'a>(name: &Word, rest: &[Word<'a>]) -> Result<Definition<'a>, Unread> {
    let touch = |one: &Word, next: &Word| one.offset + one.text.len() == next.offset;
    let (mut parameters, mut body) = (None, rest);
    if rest.first().is_some_and(|open| open.text == "(" && touch(name, open)) {
        let close = rest.iter().position(|word| word.text == ")").ok_or(Unread)?;
        parameters = Some(rest[..close].iter().filter(|word| word.is_name()).map(|word| word.id).collect::<Vec<_>>());
        body = &rest[close + 1..];
    }
    let mut draft = Draft::new("macro", Formula::TRUE);
    draft.spell(&parameters);
    for (index, word) in body.iter().enumerate() {
        draft.spell((word.id, index > 0 && touch(&body[index - 1], word)));
    }
    Ok(Definition { parameters, body: body.to_vec(), fingerprint: draft.finish().fingerprint })
}

pub(super) fn bytes_of(words: &[Word]) -> Range<usize> {
    let start = words.iter().map(|word| word.offset).min().unwrap_or(0);
    start..words.iter().map(|word| word.offset + 1).max().unwrap_or(0)
}
