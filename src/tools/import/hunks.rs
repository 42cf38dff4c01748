//! Compares a stock shader with what a hook made of it, a statement or a directive at a time.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::glsl::lex;
use crate::glsl::outline::{Item, items};

/// A text cut into directives, and pieces that end in `;`, `{` or `}`.
pub struct Units {
    pub text: String,
    pub ranges: Vec<Range<usize>>,
    /// Each unit's tokens, with single spaces.
    pub keys: Vec<String>,
}

/// Units of the old text, and those that take their place.
#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    /// The old units that the hook searched for to make this change, if that is known.
    pub searched: Option<Range<usize>>,
}

impl Units {
    pub fn of(text: &str) -> Units {
        let (mut ranges, mut open, mut depth) = (Vec::new(), None::<Range<usize>>, 0_usize);
        for item in items(text) {
            match item {
                Item::Directive(directive) => ranges.extend(open.take().into_iter().chain([directive.range])),
                Item::Token(token) => {
                    open.get_or_insert(token.range.clone()).end = token.range.end;
                    match &text[token.range] {
                        "(" => depth += 1,
                        ")" => depth = depth.saturating_sub(1),
                        ";" if depth > 0 => {}
                        ";" | "{" | "}" => ranges.extend(open.take()),
                        _ => {}
                    }
                }
            }
        }
        ranges.extend(open);
        let key = |range: &Range<usize>| {
            let unit = &text[range.clone()];
            lex(unit).map(|token| &unit[token.range]).collect::<Vec<_>>().join(" ")
        };
        Units { text: text.to_owned(), keys: ranges.iter().map(key).collect(), ranges }
    }

    /// The chunk that a unit includes.
    pub fn included(&self, unit: usize) -> Option<&str> {
        if !self.keys[unit].starts_with("# include <") {
            return None;
        }
        self.text[self.ranges[unit].clone()].split(['<', '>']).nth(1)
    }

    /// Where some units are, if that is in one place.
    fn only(&self, wanted: &Units) -> Option<Range<usize>> {
        self.only_run(wanted.keys.len(), |run| run == wanted.keys)
    }

    /// The same, where the first and the last may be parts of units, such as `void main(`.
    fn only_holder(&self, wanted: &Units) -> Option<Range<usize>> {
        let holds = |run: &[String]| run.iter().zip(&wanted.keys).all(|(unit, part)| unit.contains(part));
        self.only_run(wanted.keys.len(), holds)
    }

    fn only_run(&self, length: usize, fits: impl Fn(&[String]) -> bool) -> Option<Range<usize>> {
        if length == 0 {
            return None;
        }
        let mut starts = self.keys.windows(length).enumerate().filter(|(_, run)| fits(run));
        match (starts.next(), starts.next()) {
            (Some((start, _)), None) => Some(start..start + length),
            _ => None,
        }
    }

    /// How many braces and conditionals some units leave open, and whether they close none that they did not open.
    fn nesting(&self, units: &Range<usize>) -> (isize, bool) {
        self.keys[units.clone()].iter().fold((0, true), |(depth, is_own), key| {
            let opens = key.ends_with('{') || key.starts_with("# if");
            let depth = depth + isize::from(opens) - isize::from(key.ends_with('}') || key == "# endif");
            (depth, is_own && depth >= 0)
        })
    }
}

/// The differences in order. `changes` are the hook's replacements, which settle what a diff would guess,
/// and `anchors` all that it searched for.
pub fn hunks(old: &Units, new: &Units, changes: &[(String, String)], anchors: &[String]) -> Vec<Hunk> {
    let located = changes.iter().filter_map(|(was, is)| old.only(&Units::of(was)).zip(new.only(&Units::of(is))));
    let mut blocks: Vec<_> = located.collect();
    blocks.sort_by_key(|(old, new)| (old.start, std::cmp::Reverse(new.len())));

    let (mut hunks, mut done) = (Vec::new(), (0, 0));
    for (searched, put) in blocks {
        if searched.start >= done.0 && put.start >= done.1 {
            hunks.extend(compare(old, new, done.0..searched.start, done.1..put.start));
            done = (searched.end, put.end);
            let inside = compare(old, new, searched.clone(), put).into_iter();
            hunks.extend(inside.map(|hunk| Hunk { searched: Some(searched.clone()), ..hunk }));
        }
    }
    hunks.extend(compare(old, new, done.0..old.keys.len(), done.1..new.keys.len()));

    let mut hunks = join_unexplained(hunks);
    let anchored: Vec<_> = anchors.iter().filter_map(|anchor| old.only_holder(&Units::of(anchor))).collect();
    for hunk in hunks.iter_mut().filter(|hunk| hunk.searched.is_none() && hunk.old.is_empty() && hunk.old.start > 0) {
        let at = hunk.old.start;
        let above = anchored.iter().find(|units| units.contains(&(at - 1)));
        hunk.searched = above.or(anchored.iter().find(|units| units.contains(&at))).cloned();
    }
    hunks
}

/// Several replaces at one place leave only the last one's code in one piece with it. The rest belongs there too.
fn join_unexplained(hunks: Vec<Hunk>) -> Vec<Hunk> {
    // Code at the very top was put in front of the shader, and needs no place.
    let is_unexplained = |hunk: &Hunk| hunk.searched.is_none() && hunk.old.is_empty() && hunk.old.start > 0;
    let mut joined = Vec::<Hunk>::new();
    for hunk in hunks {
        match joined.last_mut() {
            Some(last)
                if last.new.end == hunk.new.start
                    && last.old.end == hunk.old.start
                    && (is_unexplained(last) || is_unexplained(&hunk)) =>
            {
                (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end);
                last.searched = last.searched.take().or(hunk.searched);
            }
            _ => joined.push(hunk),
        }
    }
    joined
}

fn compare(old: &Units, new: &Units, was: Range<usize>, is: Range<usize>) -> Vec<Hunk> {
    let moved = |range: Range<usize>, by: usize| range.start + by..range.end + by;
    let mut hunks = Vec::<Hunk>::new();
    for change in capture_diff_slices(Algorithm::Patience, &old.keys[was.clone()], &new.keys[is.clone()]) {
        if change.tag() == DiffTag::Equal {
            continue;
        }
        let (old_units, new_units) = (moved(change.old_range(), was.start), moved(change.new_range(), is.start));
        let mut hunk = Hunk { old: old_units, new: new_units, searched: None };
        // A brace or an `#endif` of the new code may have been taken for the old code's.
        let is_torn = |last: &mut Hunk| {
            let between = &old.keys[last.old.end..hunk.old.start];
            let is_chance = between.iter().all(|key| ["}", "{", "# endif", "# else"].contains(&&**key));
            between.is_empty() || (is_chance && old.nesting(&last.old).0 != new.nesting(&last.new).0)
        };
        if let Some(last) = hunks.pop_if(is_torn) {
            (hunk.old.start, hunk.new.start) = (last.old.start, last.new.start);
        }
        hunks.push(hunk);
    }

    let mut floor = was.start;
    for hunk in &mut hunks {
        let has_both = |hunk: &Hunk| !hunk.old.is_empty() && !hunk.new.is_empty();
        while has_both(hunk) && old.keys[hunk.old.start] == new.keys[hunk.new.start] {
            (hunk.old.start, hunk.new.start) = (hunk.old.start + 1, hunk.new.start + 1);
        }
        while has_both(hunk) && old.keys[hunk.old.end - 1] == new.keys[hunk.new.end - 1] {
            (hunk.old.end, hunk.new.end) = (hunk.old.end - 1, hunk.new.end - 1);
        }
        // Code that starts as the text after it does could stand at several places. One may keep it whole.
        let can_rise = |by: &usize| hunk.old.is_empty() && old.keys[hunk.old.start - by] == new.keys[hunk.new.end - by];
        let risen = |range: &Range<usize>, by: usize| range.start - by..range.end - by;
        let mut rises = [0].into_iter().chain((1..=hunk.old.start - floor).take_while(can_rise));
        let by = rises.find(|by| new.nesting(&risen(&hunk.new, *by)) == (0, true)).unwrap_or(0);
        (hunk.old, hunk.new) = (risen(&hunk.old, by), risen(&hunk.new, by));
        floor = hunk.old.end;
    }
    hunks
}
