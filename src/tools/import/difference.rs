//! What a hook changed in one stage: the stock text, opened up where the hook went into a chunk, and the hunks.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::hunks::{Hunk, Units, hunks};
use super::run::{Outcome, Shader};
use crate::base::stage::Stage;
use crate::library::{Catalog, Chunk};

pub struct Difference {
    pub old: Units,
    pub new: Units,
    /// The chunks whose text stands in `old`, each before those inside it, with their bytes.
    pub chunks: Vec<(String, Range<usize>)>,
    pub hunks: Vec<Hunk>,
}

impl Difference {
    pub fn of(top: &Chunk, stage: Stage, outcome: &Outcome, catalog: &Catalog) -> Difference {
        let shader = &outcome.stages[stage];
        let new = Units::of(&shader.text);
        let kept = new.keys.iter().map(String::as_str).collect();
        let mut opener = Opener { text: String::new(), chunks: Vec::new(), shader, kept, catalog };
        opener.add(&Units::of(top.code.text()));
        let Opener { text, chunks, .. } = opener;
        let old = Units::of(&text);
        Difference { hunks: hunks(&old, &new, &outcome.changes, &outcome.anchors), old, new, chunks }
    }

    /// Whether so little of the stock shader is left that the hook has one of its own.
    pub fn is_rewritten(&self) -> bool {
        self.hunks.iter().map(|hunk| hunk.old.len()).sum::<usize>() * 3 > self.old.keys.len() * 2
    }

    /// The innermost opened chunk that holds an old unit.
    pub fn chunk_of(&self, unit: usize) -> Option<&(String, Range<usize>)> {
        self.chunks.iter().rfind(|(_, bytes)| bytes.contains(&self.old.ranges[unit].start))
    }

    /// The bytes of each new unit that the hook added.
    pub fn added(&self) -> impl Iterator<Item = &Range<usize>> {
        self.hunks.iter().flat_map(|hunk| &self.new.ranges[hunk.new.clone()])
    }

    /// Whether all the new code, declarations apart, is under an `#if` of its own.
    pub fn is_all_conditional(&self) -> bool {
        let mut depth = 0;
        for key in self.hunks.iter().flat_map(|hunk| &self.new.keys[hunk.new.clone()]) {
            depth += isize::from(key.starts_with("# if")) - isize::from(key == "# endif");
            let is_declaration = ["#", "uniform ", "varying ", "attribute "].iter().any(|start| key.starts_with(start));
            if depth <= 0 && !is_declaration {
                return false;
            }
        }
        true
    }

    pub fn defines(&self, name: &str) -> bool {
        let start = format!("# define {name} ");
        self.new.keys.iter().any(|key| key.starts_with(&start) || *key == start.trim_end())
    }

    /// Some new units as the hook wrote them, with their comments, less those that `is_lifted` names.
    pub fn glsl(&self, units: Range<usize>, is_lifted: &dyn Fn(&Range<usize>) -> bool) -> String {
        let Units { text, ranges, .. } = &self.new;
        // A comment behind a unit is its own, and any other belongs to the unit that follows.
        let end_of = |unit: usize| {
            let gap = &text[ranges[unit].end..ranges.get(unit + 1).map_or(text.len(), |next| next.start)];
            let line = gap.split('\n').next().unwrap_or_default();
            ranges[unit].end + if line.trim_start().starts_with("//") { line.len() } else { 0 }
        };
        let mut glsl = String::new();
        for unit in units.filter(|unit| !is_lifted(&ranges[*unit])) {
            let piece = &text[unit.checked_sub(1).map_or(0, end_of)..end_of(unit)];
            let lead = &piece[..piece.len() - (end_of(unit) - ranges[unit].start)];
            // The unit before this one may have been left out, with the line end that it had in front.
            let needs_line = !lead.contains('\n') && unit > 0 && is_lifted(&ranges[unit - 1]);
            glsl.extend([if needs_line { "\n" } else { "" }, piece]);
        }
        dedent(&glsl)
    }
}

struct Opener<'a> {
    text: String,
    chunks: Vec<(String, Range<usize>)>,
    shader: &'a Shader,
    /// The units of the hook's result.
    kept: FxHashSet<&'a str>,
    catalog: &'a Catalog,
}

impl Opener<'_> {
    /// Adds a stock text. A chunk is opened if the hook read it, and its result has much of it and no include.
    fn add(&mut self, stock: &Units) {
        let mut copied = 0;
        for (unit, range) in stock.ranges.iter().enumerate().filter(|(unit, _)| stock.included(*unit).is_some()) {
            let name = stock.included(unit).filter(|name| self.shader.opened.iter().any(|opened| opened == name));
            let Some(chunk) = name.and_then(|name| self.catalog.chunk(name)) else { continue };
            let inside = Units::of(chunk.code.text());
            let kept = inside.keys.iter().filter(|key| self.kept.contains(key.as_str())).count();
            if !self.kept.contains(&*stock.keys[unit]) && kept > 0 && kept * 2 >= inside.keys.len() {
                self.text.push_str(&stock.text[copied..range.start]);
                copied = range.end;
                let (index, start) = (self.chunks.len(), self.text.len());
                self.add(&inside);
                self.chunks.insert(index, (chunk.name.to_string(), start..self.text.len()));
            }
        }
        self.text.push_str(&stock.text[copied..]);
    }
}

/// GLSL without the indentation of the JavaScript around it, and with no run of blank lines.
pub fn dedent(glsl: &str) -> String {
    let indent = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let mut lines: Vec<_> = glsl.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect();
    lines.dedup_by(|line, last| line.is_empty() && last.is_empty());
    // The first line may have the indentation of the stock text that it replaced, or none.
    let rest = lines.iter().skip(1).filter(|line| !line.is_empty()).map(indent).min().unwrap_or(0);
    let opens = lines.first().is_some_and(|first| first.ends_with('{') || first.trim_start().starts_with("#if"));
    let is_closed = lines.iter().skip(1).any(|line| line.trim_start().starts_with(['}', '#']));
    let common = if opens && !is_closed { rest.min(indent(&lines[0])) } else { rest };
    let cut = |(index, line): (usize, &&str)| {
        line[if index == 0 { indent(line) } else { common.min(line.len()) }..].to_owned()
    };
    lines.iter().enumerate().map(cut).collect::<Vec<_>>().join("\n")
}
