//! Turns hunks into edits, each at the place that is likeliest to outlast a release of three.js.
//!
//! An edit sees those before it, so each place is tried with the patch engine on the text as it is by then.

use std::ops::Range;

use super::difference::{Difference, dedent};
use super::hunks::Hunk;
use super::write::{Edit, Place};
use crate::base::source::{Owner, Source};
use crate::base::stage::Stage;
use crate::glsl::lex;
use crate::glsl::outline::{self, Definition, Outline, Role};
use crate::graft::Graft;
use crate::patch::{self, Action, Document, Patches};

/// A place to try: its keys, the action, and the byte of the old text at which it ends.
type Candidate = (Place, Action, usize);

pub struct Editor<'a> {
    difference: &'a Difference,
    stock: &'a Graft,
    stage: Stage,
    functions: Vec<(&'a str, Definition)>,
    document: Document,
    edits: Vec<Edit>,
}

impl<'a> Editor<'a> {
    pub fn new(difference: &'a Difference, stock: &'a Graft, stage: Stage) -> Editor<'a> {
        let text = &difference.old.text;
        let declared = Outline::of(text).declarations.into_iter().filter(|found| found.role == Role::Function);
        let definitions = |name: &'a str| outline::definitions(text, name).map(move |definition| (name, definition));
        let functions = declared.flat_map(|found| definitions(found.name)).collect();
        Editor { difference, stock, stage, functions, document: stock.documents[stage].clone(), edits: Vec::new() }
    }

    /// The edits for all the hunks, unless one has no place.
    pub fn edits(mut self, is_lifted: &dyn Fn(&Range<usize>) -> bool) -> Option<Vec<Edit>> {
        for hunk in &self.difference.hunks {
            let mut glsl = self.difference.glsl(hunk.new.clone(), is_lifted);
            if hunk.old.is_empty() && !glsl.is_empty() {
                self.make(self.places_between(hunk), glsl.clone())?;
            }
            for part in self.parts(hunk.old.clone()) {
                self.make(self.places_of(part, Action::Replace), std::mem::take(&mut glsl))?;
            }
        }
        Some(self.edits)
    }

    /// Cuts old units into single includes, and runs of text that stay in one chunk.
    fn parts(&self, units: Range<usize>) -> Vec<Range<usize>> {
        let Difference { old, .. } = self.difference;
        let is_joined = |&a: &usize, &b: &usize| {
            old.included(a).or(old.included(b)).is_none() && self.difference.chunk_of(a) == self.difference.chunk_of(b)
        };
        units.collect::<Vec<_>>().chunk_by(is_joined).map(|run| run[0]..run[run.len() - 1] + 1).collect()
    }

    /// The places for code that goes between two old units, the best first.
    fn places_between(&self, hunk: &Hunk) -> Vec<Candidate> {
        let (old, at) = (&self.difference.old, hunk.old.start);
        let searched = hunk.searched.clone().unwrap_or(0..old.keys.len());
        let above = at.checked_sub(1).filter(|unit| searched.contains(unit));
        let below = Some(at).filter(|unit| searched.contains(unit));
        let (end, start) = (above.map(|unit| old.ranges[unit].end), below.map(|unit| old.ranges[unit].start));

        let mut places = Vec::new();
        if at == 0 && hunk.searched.is_none() {
            return vec![(Place { regex: Some("^"), ..Place::default() }, Action::Before, usize::MAX)];
        }
        if at == old.keys.len() && hunk.searched.is_none() {
            return vec![(Place { regex: Some("$"), ..Place::default() }, Action::After, usize::MAX)];
        }
        for (name, Definition { whole, body }) in &self.functions {
            let edges = [
                (start == Some(whole.start), Action::Before),
                (end == Some(body.start), Action::Start),
                (start == Some(body.end), Action::End),
                (end == Some(whole.end), Action::After),
            ];
            let place = Place { function: Some((*name).into()), ..Place::default() };
            places
                .extend(edges.into_iter().filter(|edge| edge.0).map(|(_, action)| (place.clone(), action, whole.end)));
        }
        for (name, bytes) in &self.difference.chunks {
            let place = Place { chunk: Some(name.clone()), ..Place::default() };
            let is_inside = |unit: Option<usize>| {
                unit.and_then(|unit| old.ranges.get(unit)).is_some_and(|unit| bytes.contains(&unit.start))
            };
            match (is_inside(at.checked_sub(1)), is_inside(Some(at))) {
                (true, false) if above.is_some() => places.push((place, Action::After, bytes.end)),
                (false, true) if below.is_some() => places.push((place, Action::Before, bytes.end)),
                _ => {}
            }
        }
        places.extend(above.into_iter().flat_map(|unit| self.places_of(unit..unit + 1, Action::After)));
        places.extend(below.into_iter().flat_map(|unit| self.places_of(unit..unit + 1, Action::Before)));
        let rank = |place: &Place| match place {
            Place { text: Some(_), .. } => 3,
            Place { function: Some(name), .. } if name != "main" => 2,
            Place { function: None, .. } => 1,
            _ => 0,
        };
        places.sort_by_key(|(place, ..)| rank(place));
        places
    }

    /// The places that name exactly these old units.
    fn places_of(&self, units: Range<usize>, action: Action) -> Vec<Candidate> {
        let old = &self.difference.old;
        let bytes = old.ranges[units.start].start..old.ranges[units.end - 1].end;
        if let Some(name) = old.included(units.start) {
            return vec![(Place { chunk: Some(name.into()), ..Place::default() }, action, bytes.end)];
        }
        let chunk = self.difference.chunk_of(units.start).map(|(name, _)| name.clone());
        let around =
            self.functions.iter().find(|(_, found)| found.whole.start <= bytes.start && bytes.end <= found.whole.end);
        let function = around.map(|(name, _)| (*name).to_owned());
        let text = Some(dedent(&old.text[bytes.clone()]));
        let places = match around {
            Some((_, found)) if found.whole == bytes => vec![Place { function, ..Place::default() }],
            Some(_) => vec![
                Place { chunk: chunk.clone(), text: text.clone(), ..Place::default() },
                Place { chunk, function, text, ..Place::default() },
            ],
            None => vec![Place { chunk, text, ..Place::default() }],
        };
        places.into_iter().map(|place| (place, action, bytes.end)).collect()
    }

    /// Adds an edit at the first of the places that are found the fewest times.
    fn make(&mut self, candidates: Vec<Candidate>, glsl: String) -> Option<()> {
        let view = self.document.view();
        let mut counted = candidates.into_iter().filter_map(|(place, action, end)| {
            let mut edit = Edit { stage: self.stage, place, actions: vec![(action, glsl.clone())], nth: None };
            let (_, found) = patch::find(&read(&edit)?.place, &view).ok()?;
            if edit.place.regex.is_none() {
                // No edit has touched the text behind the place yet, so its length tells the occurrences apart.
                let rest = Source::new("rest", &self.difference.old.text[end..], Owner::Library).whole();
                let rest = Document::of_source(&rest, &self.stock.catalog, &mut Vec::new()).view().text;
                let tokens: Vec<_> = lex(&view.text).map(|token| token.range.start).collect();
                let (wanted, behind) =
                    (lex(&rest).count(), |end| tokens.len() - tokens.partition_point(|start| *start < end));
                let index = found.iter().position(|found| behind(found.bytes.end) == wanted)?;
                edit.nth = (found.len() > 1).then_some((index + 1, found.len()));
            }
            Some(edit)
        });
        let first = counted.next()?;
        let occurrences = |edit: &Edit| edit.nth.map_or(1, |(_, count)| count);
        let edit =
            if first.nth.is_some() { [first].into_iter().chain(counted).min_by_key(occurrences)? } else { first };

        patch::apply(&mut self.document, &[&read(&edit)?], self.stage, &self.stock.catalog, &mut Vec::new());
        let is_other_side = |last: &&mut Edit| {
            let is_new = |(action, _): &(Action, String)| ![edit.actions[0].0, Action::Replace].contains(action);
            last.place == edit.place && last.nth.or(edit.nth).is_none() && last.actions.iter().all(is_new)
        };
        match self.edits.last_mut().filter(is_other_side) {
            Some(last) => last.actions.extend(edit.actions),
            None => self.edits.push(edit),
        }
        Some(())
    }
}

fn read(edit: &Edit) -> Option<patch::Edit> {
    Patches::parse(&Source::new("edit", &edit.to_string(), Owner::User)).ok()?.edits().next().cloned()
}
