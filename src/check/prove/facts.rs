//! All that a library changes about a program from one variant to the next, taken apart into facts.
//!
//! A fact is a count, or one `#define`, declaration or conditional of a stage's prefix. Its values are the texts that
//! it has been seen to have.

use std::fmt::Write;
use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::logic::{Choice, Formula, Logic, Variable};
use super::text::{Count, FACT_GUARD};
use crate::base::stage::{Stage, Stages};
use crate::glsl::outline::{Item, items};
use crate::glsl::{Version, lex};
use crate::library::Setup;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    /// The version of GLSL ES, and of WebGL.
    Language,
    Count(Rc<str>),
    /// What the preprocessor starts with.
    Predefined(&'static str),
    /// A part of a prefix, which may have several of one name. That of a macro starts with `#`.
    Text {
        stage: Stage,
        name: Rc<str>,
        nth: usize,
    },
}

/// The name and the text of each part of some lines of a prefix.
type Parts = Rc<[(Rc<str>, Rc<str>)]>;

pub struct Facts {
    /// A fact's first value is the ground's. `None` is to be absent.
    values: IndexMap<Key, Vec<Option<Rc<str>>>, FxBuildHasher>,
    /// The facts of each prefix, in its order.
    order: Stages<Vec<usize>>,
    parts: FxHashMap<String, Parts>,
    /// The macros that the user puts ahead of the prefix's code.
    defines: Vec<String>,
    /// Whether the bodies say `#version 300 es` themselves.
    is_es300: bool,
    bound: usize,
    has_ground: bool,
    /// Grows whenever there is a new fact or value.
    pub generation: usize,
}

impl Facts {
    pub fn new(defines: Vec<String>, is_es300: bool, bound: usize) -> Facts {
        let (values, order, parts) = Default::default();
        Facts { values, order, parts, defines, is_es300, bound, has_ground: false, generation: 0 }
    }

    /// The value of each fact in a setup. One past the end has its first value. The first setup is the ground's.
    pub fn observe(&mut self, setup: &Setup) -> Vec<Choice> {
        let mut seen = Vec::new();
        let is_es300 = self.is_es300 || setup.prefix.vertex.trim_start().starts_with("#version 300");
        let version = if is_es300 { Version::Es300 } else { Version::Es100 };
        self.see(Key::Language, &format!("{version} {}", setup.webgl.is_two(version)), &mut seen);
        for (name, value) in setup.webgl.predefined(version) {
            self.see(Key::Predefined(name), &format!("#define {name} {value}"), &mut seen);
        }
        for (word, value) in &setup.counts {
            let fact = self.see(Key::Count(word.as_str().into()), value, &mut seen);
            // A sample may miss the one variant in which a count has some value.
            if !self.has_ground && value.parse::<usize>().is_ok() {
                (0..=self.bound).for_each(|count| _ = self.choice(fact, Some(&count.to_string())));
            }
        }
        for (stage, prefix) in setup.prefix.iter() {
            let mut previous = None;
            for run in runs(prefix) {
                for (name, text) in self.parts_of(run).iter() {
                    previous = Some(self.see_text(stage, (name, text), previous, &mut seen));
                }
            }
        }
        self.has_ground = true;
        seen.resize(self.values.len(), None);
        seen.into_iter().enumerate().map(|(fact, choice)| choice.unwrap_or_else(|| self.choice(fact, None))).collect()
    }

    /// Makes a fact of a macro that no prefix has had, as if one might. That shows whether it would matter.
    pub fn suppose(&mut self, stage: Stage, name: &str) -> Option<usize> {
        let key = |stage| Key::Text { stage, name: format!("#{name}").into(), nth: 0 };
        let is_predefined = |key: &Key| matches!(key, Key::Predefined(other) if *other == name);
        if self.values.contains_key(&key(stage)) || self.values.keys().any(is_predefined) {
            return None;
        }
        Some(self.see_text(stage, (&format!("#{name}").into(), &format!("#define {name}")), None, &mut Vec::new()))
    }

    /// The counts that are zero at the ground, each with its word.
    pub fn zero_counts(&self) -> impl Iterator<Item = (usize, &str)> {
        self.values.iter().enumerate().filter_map(|(fact, (key, values))| match key {
            Key::Count(word) if values[0].as_deref() == Some("0") => Some((fact, &**word)),
            _ => None,
        })
    }

    /// Whether it is a word that the library replaces, or a macro whose values look like those of a count.
    pub fn is_count(&self, fact: usize) -> bool {
        let values = || self.values[fact].iter().flatten();
        let is_small = |text: &Rc<str>| last_number(text).is_some_and(|number| number <= self.bound);
        matches!(self.values.get_index(fact), Some((Key::Count(_), _)))
            || (values().count() > 2 && values().all(is_small))
    }

    pub fn choices(&self, fact: usize) -> usize {
        self.values[fact].len()
    }

    pub fn is(&self, logic: &mut Logic, fact: usize, choice: usize) -> Formula {
        logic.is(Variable::Fact(fact), choice, self.choices(fact))
    }

    /// What tells the languages apart, if the variants have several.
    pub fn languages(&self, logic: &mut Logic) -> Vec<Formula> {
        (1..self.choices(0)).map(|choice| self.is(logic, 0, choice)).collect()
    }

    pub fn counts(&self, logic: &mut Logic) -> Vec<Count> {
        let mut counts = Vec::new();
        for (fact, (key, values)) in self.values.iter().enumerate() {
            if let Key::Count(word) = key {
                let value = |(choice, text): (usize, &Option<Rc<str>>)| {
                    (self.is(logic, fact, choice), text.as_deref().unwrap_or(word).to_owned())
                };
                counts.push(Count { word: word.to_string(), values: values.iter().enumerate().map(value).collect() });
            }
        }
        counts
    }

    /// The predefined macros of every variant, each behind a guard that is added to `guards`.
    pub fn predefined(&self, logic: &mut Logic, guards: &mut Vec<Formula>) -> String {
        let is_predefined = |(fact, key): (usize, &Key)| matches!(key, Key::Predefined(_)).then_some(fact);
        self.guarded(self.values.keys().enumerate().filter_map(is_predefined), logic, guards)
    }

    /// The prefixes of every variant as one text, without the first definition of each macro of `without`.
    pub fn prefix(&self, stage: Stage, without: &[&str], logic: &mut Logic, guards: &mut Vec<Formula>) -> String {
        let is_kept = |&fact: &usize| match self.values.get_index(fact) {
            Some((Key::Text { name, nth: 0, .. }, _)) => {
                !name.strip_prefix('#').is_some_and(|name| without.contains(&name))
            }
            _ => true,
        };
        self.guarded(self.order[stage].iter().copied().filter(is_kept), logic, guards)
    }

    fn guarded(&self, facts: impl Iterator<Item = usize>, logic: &mut Logic, guards: &mut Vec<Formula>) -> String {
        let mut out = String::new();
        for fact in facts {
            let is_count = self.is_count(fact);
            for (choice, text) in self.values[fact].iter().enumerate() {
                let Some(text) = text else { continue };
                if self.choices(fact) == 1 {
                    _ = writeln!(out, "{text}");
                    continue;
                }
                let count = last_number(text).filter(|_| is_count).map(|count| count.to_string()).unwrap_or_default();
                _ = writeln!(out, "{FACT_GUARD} {} {count}\n{text}\n#endif", guards.len());
                guards.push(self.is(logic, fact, choice));
            }
        }
        out
    }

    /// `previous` is the fact before it in its prefix.
    fn see_text(
        &mut self,
        stage: Stage,
        (name, text): (&Rc<str>, &str),
        previous: Option<usize>,
        seen: &mut Vec<Option<Choice>>,
    ) -> usize {
        let key = |nth| Key::Text { stage, name: name.clone(), nth };
        let is_seen = |fact: usize| seen.get(fact).is_some_and(Option::is_some);
        let nth = (0..).take_while(|&nth| self.values.get_index_of(&key(nth)).is_some_and(is_seen)).count();
        let known = self.values.len();
        let fact = self.see(key(nth), text, seen);
        if fact == known {
            let order = &mut self.order[stage];
            order.insert(order.iter().position(|&other| Some(other) == previous).map_or(0, |at| at + 1), fact);
        }
        fact
    }

    fn see(&mut self, key: Key, text: &str, seen: &mut Vec<Option<Choice>>) -> usize {
        let entry = self.values.entry(key);
        let fact = entry.index();
        entry.or_insert_with(|| if self.has_ground { vec![None] } else { Vec::new() });
        seen.resize(seen.len().max(fact + 1), None);
        seen[fact] = Some(self.choice(fact, Some(text)));
        fact
    }

    fn choice(&mut self, fact: usize, text: Option<&str>) -> Choice {
        let values = &mut self.values[fact];
        let known = values.iter().position(|value| value.as_deref() == text);
        known.unwrap_or_else(|| {
            self.generation += 1;
            values.push(text.map(Rc::from));
            values.len() - 1
        }) as Choice
    }

    fn parts_of(&mut self, run: &str) -> Parts {
        if !self.parts.contains_key(run) {
            self.parts.insert(run.to_owned(), parts(run, &self.defines).into());
        }
        self.parts[run].clone()
    }
}

fn last_number(text: &str) -> Option<usize> {
    text.rsplit(' ').next()?.parse().ok()
}

/// Cuts a prefix at each `#define` outside conditionals and braces. Few of the pieces are ever new.
fn runs(prefix: &str) -> Vec<&str> {
    let (mut runs, mut start, mut at, mut depth) = (Vec::new(), 0, 0, 0);
    for line in prefix.split_inclusive('\n') {
        let text = line.trim_start();
        if depth == 0 && text.starts_with("#define") && !line.ends_with("\\\n") {
            runs.extend([&prefix[start..at], line]);
            start = at + line.len();
        } else if text.starts_with('#') {
            depth += isize::from(text.starts_with("#if")) - isize::from(text.starts_with("#endif"));
        } else {
            let count = |part| memchr::memchr_iter(part, line.as_bytes()).count() as isize;
            depth += count(b'{') - count(b'}');
            if memchr::memchr(b'*', line.as_bytes()).is_some() {
                depth += text.matches("/*").count() as isize - text.matches("*/").count() as isize;
            }
        }
        at += line.len();
    }
    runs.push(&prefix[start..]);
    runs.retain(|run| !run.is_empty());
    runs
}

/// The directives, whole conditionals and declarations of a run, each with a name that its other values share.
fn parts(run: &str, defines: &[String]) -> Vec<(Rc<str>, Rc<str>)> {
    let (mut parts, mut start, mut conditionals, mut braces) = (Vec::new(), None, 0, 0);
    for item in items(run) {
        let (range, is_end) = match &item {
            Item::Directive(line) => {
                conditionals += i32::from(line.name.starts_with("if")) - i32::from(line.name == "endif");
                let is_alone = start.is_none_or(|start| run[start..].starts_with('#'));
                (line.range.clone(), is_alone)
            }
            Item::Token(token) => {
                let text = &run[token.range.clone()];
                braces += i32::from(text == "{") - i32::from(text == "}");
                let is_function =
                    || start.is_some_and(|start| head_of_function(&run[start..token.range.end]).is_some());
                (token.range.clone(), text == ";" || (text == "}" && is_function()))
            }
        };
        let from = *start.get_or_insert(range.start);
        if is_end && conditionals == 0 && braces == 0 {
            parts.push(part(&run[from..range.end], defines));
            start = None;
        }
    }
    parts.extend(start.map(|start| part(&run[start..], defines)));
    parts
}

fn part(text: &str, defines: &[String]) -> (Rc<str>, Rc<str>) {
    let words: Vec<_> = lex(text).map(|token| &text[token.range]).collect();
    match (words.as_slice(), head_of_function(text)) {
        (["#", "define", name, ..], _) => (format!("#{name}").into(), text.into()),
        (["precision", _, ty, ";"], _) => (format!("precision {ty}").into(), text.into()),
        // The user's code comes later, so only a define can break the body of a function here.
        (_, Some(head)) if !defines.iter().any(|name| words.contains(&name.as_str())) => {
            (head.into(), format!("{head}{{}}").into())
        }
        (_, head) => (head.unwrap_or(text).into(), text.into()),
    }
}

fn head_of_function(text: &str) -> Option<&str> {
    let (head, _) = text.split_once('{')?;
    (head.trim_end().ends_with(')') && !head.contains('#')).then_some(head)
}
