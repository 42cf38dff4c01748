//! Writes what a module's data repeats only once: programs, edits, strings, and the functions of an included file.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use rustc_hash::FxHashMap;

use super::code::Code;

/// What is shorter than this is not worth a name.
const SHORTEST: usize = 32;

/// Puts a name in the place of each part that `code` has more than once. Gives the constants, each after those it uses.
/// What is inside a function is left alone, since each call has to make a new value.
pub fn hoist_repeats(code: &mut Code) -> Vec<(String, Code)> {
    split_glsl(code);
    let mut hoister = Hoister::default();
    hoister.count(code);
    hoister.hoist(code, "shared");
    hoister.constants
}

#[derive(Default)]
struct Hoister {
    counts: FxHashMap<Code, usize>,
    names: FxHashMap<Code, String>,
    constants: Vec<(String, Code)>,
}

impl Hoister {
    fn count(&mut self, code: &mut Code) {
        let count = self.counts.entry(code.clone()).or_default();
        *count += 1;
        // The parts of something that is repeated are written only with its first copy.
        if *count == 1 {
            for (_, part) in parts(code) {
                self.count(part);
            }
        }
    }

    /// `key` is that of the nearest field, after which a constant is named.
    fn hoist(&mut self, code: &mut Code, key: &str) {
        if let Some(name) = self.names.get(code) {
            *code = Code::raw(name);
            return;
        }
        let is_repeated = self.counts[code] > 1 && code.write(0).len() >= SHORTEST;
        let original = is_repeated.then(|| code.clone());
        for (field, part) in parts(code) {
            let is_word = |field: &&str| field.chars().all(|c| c.is_ascii_alphabetic()) && !field.is_empty();
            self.hoist(part, field.filter(is_word).unwrap_or(key));
        }
        if let Some(original) = original {
            let name = format!("{key}_{}", self.constants.len() + 1);
            self.constants.push((name.clone(), std::mem::replace(code, Code::raw(&name))));
            self.names.insert(original, name);
        }
    }
}

/// The expressions inside one, each with its key if it has one.
fn parts(code: &mut Code) -> Vec<(Option<&str>, &mut Code)> {
    match code {
        Code::Array(items) | Code::Sum(items) => items.iter_mut().map(|item| (None, item)).collect(),
        Code::Object(entries) => entries.iter_mut().map(|(key, value)| (Some(key.as_str()), value)).collect(),
        Code::Raw(_) | Code::Glsl(_) | Code::Around(..) => Vec::new(),
    }
}

/// Cuts different strings of GLSL where they start and stop having functions in common.
fn split_glsl(code: &mut Code) {
    let mut strings = Vec::new();
    collect_glsl(code, &mut strings);
    let distinct: IndexSet<String> = strings.iter().map(|code| glsl_of(code).to_owned()).collect();
    let mut holders = FxHashMap::<&str, Vec<usize>>::default();
    let mut pair_holders = FxHashMap::<(&str, &str), Vec<usize>>::default();
    for (index, glsl) in distinct.iter().enumerate() {
        for paragraph in paragraphs(glsl) {
            holders.entry(paragraph).or_default().push(index);
        }
        for pair in paragraphs(glsl).zip(paragraphs(glsl).skip(1)) {
            pair_holders.entry(pair).or_default().push(index);
        }
    }
    for code in strings {
        let paragraphs: Vec<_> = paragraphs(glsl_of(code)).collect();
        // Two stay together only if they do so in every string, so that each string has the same pieces.
        let runs = paragraphs
            .chunk_by(|one, next| holders[one] == holders[next] && holders[one] == pair_holders[&(*one, *next)]);
        let terms: Vec<_> = runs.map(|run| Code::Glsl(run.concat())).collect();
        if terms.len() > 1 {
            *code = Code::Sum(terms);
        }
    }
}

fn collect_glsl<'a>(code: &'a mut Code, strings: &mut Vec<&'a mut Code>) {
    if let Code::Glsl(_) = code {
        return strings.push(code);
    }
    for (_, part) in parts(code) {
        collect_glsl(part, strings);
    }
}

fn glsl_of(code: &Code) -> &str {
    if let Code::Glsl(glsl) = code { glsl } else { "" }
}

/// The text in pieces that each end with a function, which may be on one line.
fn paragraphs(glsl: &str) -> impl Iterator<Item = &str> {
    static END: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^(\S.*)?\}$").unwrap());
    let mut start = 0;
    let ends = END.find_iter(glsl).map(|end| end.end()).chain([glsl.len()]);
    ends.map(move |end| &glsl[std::mem::replace(&mut start, end)..end]).filter(|paragraph| !paragraph.is_empty())
}
