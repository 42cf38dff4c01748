//! Turns hunks into edits, each at the place that is likeliest to outlast a release of three.js.
//!
//! An edit sees those before it, so each place is tried with the patch engine on the text as it is by then.

use std::ops::Range;

use super::difference::{Difference, dedent};
use super::hunks::Hunk;
use super::write::{Draft, Spot};
use crate::base::source::{Owner, Source};
use crate::base::stage::Stage;
use crate::glsl::lex;
use crate::glsl::outline::{self, Definition, Outline, Role};
use crate::graft::Graft;
use crate::patch::{self, Action, Document, View};

/// A place to try: its keys, the action, and the byte of the old text at which it ends.
type Candidate = (Spot, Action, usize);

pub struct Editor<'a> {
    difference: &'a Difference,
    stock: &'a Graft,
    stage: Stage,
    /// What each replace of the hook found, and what it made of that.
    changes: &'a [(String, String)],
    functions: Vec<(&'a str, Definition)>,
    document: Document,
    edits: Vec<Draft>,
}

impl<'a> Editor<'a> {
    pub fn new(
        difference: &'a Difference,
        stock: &'a Graft,
        stage: Stage,
        changes: &'a [(String, String)],
    ) -> Editor<'a> {
        let text = &difference.old.text;
        let declared = Outline::of(text).declarations.into_iter().filter(|found| found.role == Role::Function);
        let definitions = |name: &'a str| outline::definitions(text, name).map(move |definition| (name, definition));
        let functions = declared.flat_map(|found| definitions(found.name)).collect();
        Editor {
            difference,
            stock,
            stage,
            changes,
            functions,
            document: stock.documents[stage].clone(),
            edits: Vec::new(),
        }
    }

    /// The edits for all the hunks, unless one has no place.
    pub fn edits(mut self, is_lifted: &dyn Fn(&Range<usize>) -> bool) -> Option<Vec<Draft>> {
        for hunk in &self.difference.hunks {
            let mut glsl = self.difference.glsl(hunk.new.clone(), is_lifted);
            if !glsl.is_empty() && self.make_inside_statement(hunk).is_some() {
                continue;
            }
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
            return vec![(Spot { regex: Some("^"), ..Spot::default() }, Action::Before, usize::MAX)];
        }
        if at == old.keys.len() && hunk.searched.is_none() {
            return vec![(Spot { regex: Some("$"), ..Spot::default() }, Action::After, usize::MAX)];
        }
        for (name, Definition { whole, body }) in &self.functions {
            let edges = [
                (start == Some(whole.start), Action::Before),
                (end == Some(body.start), Action::Start),
                (start == Some(body.end), Action::End),
                (end == Some(whole.end), Action::After),
            ];
            let place = Spot { function: Some((*name).into()), ..Spot::default() };
            places
                .extend(edges.into_iter().filter(|edge| edge.0).map(|(_, action)| (place.clone(), action, whole.end)));
        }
        for (name, bytes) in &self.difference.chunks {
            let place = Spot { chunk: Some(name.clone()), ..Spot::default() };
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
        let rank = |place: &Spot| match place {
            Spot { text: Some(_), .. } => 3,
            Spot { function: Some(name), .. } if name != "main" => 2,
            Spot { function: None, .. } => 1,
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
            return vec![(Spot { chunk: Some(name.into()), ..Spot::default() }, action, bytes.end)];
        }
        let chunk = self.difference.chunk_of(units.start).map(|(name, _)| name.clone());
        let around =
            self.functions.iter().find(|(_, found)| found.whole.start <= bytes.start && bytes.end <= found.whole.end);
        let function = around.map(|(name, _)| (*name).to_owned());
        let text = Some(dedent(&old.text[bytes.clone()]));
        let places = match around {
            Some((_, found)) if found.whole == bytes => vec![Spot { function, ..Spot::default() }],
            Some(_) => vec![
                Spot { chunk: chunk.clone(), text: text.clone(), ..Spot::default() },
                Spot { chunk, function, text, ..Spot::default() },
            ],
            None => vec![Spot { chunk, text, ..Spot::default() }],
        };
        places.into_iter().map(|place| (place, action, bytes.end)).collect()
    }

    /// Where the hook replaced only a part of a statement, that part is the place, and the rest may change.
    fn make_inside_statement(&mut self, hunk: &Hunk) -> Option<()> {
        let Difference { old, new, .. } = self.difference;
        if hunk.old.len() != 1 || hunk.new.len() != 1 {
            return None;
        }
        let bytes = old.ranges[hunk.old.start].clone();
        let (before, after) = (&old.text[bytes.clone()], &new.text[new.ranges[hunk.new.start].clone()]);
        let explains = |(was, is): &&(String, String)| {
            let is_plain = was.len() < before.len() && !before.starts_with('#') && !is.contains('\n');
            is_plain && before.matches(was.as_str()).count() == 1 && before.replace(was, is) == after
        };
        let (was, is) = self.changes.iter().find(explains)?;
        let start = before.find(was)?;
        let is_between_tokens = |at| lex(before).all(|token| at <= token.range.start || token.range.end <= at);
        if !is_between_tokens(start) || !is_between_tokens(start + was.len()) {
            return None;
        }
        let chunk = self.difference.chunk_of(hunk.old.start).map(|(name, _)| name.clone());
        let spot = Spot { chunk, text: Some(was.trim().to_owned()), ..Spot::default() };
        let draft =
            self.locate((spot, Action::Replace, bytes.start + start + was.len()), is.trim(), &self.document.view())?;
        if draft.nth.is_some() {
            return None;
        }
        self.add(draft);
        Some(())
    }

    /// Adds an edit at the first of the places that are found the fewest times.
    fn make(&mut self, candidates: Vec<Candidate>, glsl: String) -> Option<()> {
        let view = self.document.view();
        let occurrences = |draft: &Draft| draft.nth.map_or(1, |(_, count)| count);
        let mut best: Option<Draft> = None;
        for candidate in candidates {
            let Some(draft) = self.locate(candidate, &glsl, &view) else { continue };
            if best.as_ref().is_none_or(|best| occurrences(&draft) < occurrences(best)) {
                best = Some(draft);
            }
            if best.as_ref().is_some_and(|best| best.nth.is_none()) {
                break;
            }
        }
        self.add(best?);
        Some(())
    }

    /// The edit at a place, if the patch engine finds that place where it is meant to be.
    fn locate(&self, (spot, action, end): Candidate, glsl: &str, view: &View) -> Option<Draft> {
        let mut draft = Draft { stage: self.stage, spot, actions: vec![(action, glsl.to_owned())], nth: None };
        let (_, found) = patch::find(&draft.to_edit(&self.stock.material.span).place, view).ok()?;
        if draft.spot.regex.is_some() {
            return Some(draft);
        }
        // No edit has touched the text behind the place yet, so its length tells the occurrences apart.
        let rest = Source::new("rest", &self.difference.old.text[end..], Owner::Library).whole();
        let rest = Document::of_source(&rest, &self.stock.catalog, &mut Vec::new()).view().text;
        let (wanted, tokens) = (lex(&rest).count(), Vec::from_iter(lex(&view.text).map(|token| token.range.start)));
        let tokens_behind = |end| tokens.len() - tokens.partition_point(|start| *start < end);
        let index = found.iter().position(|found| tokens_behind(found.bytes.end) == wanted)?;
        if found.len() > 1 {
            draft.nth = Some((index + 1, found.len()));
        }
        Some(draft)
    }

    /// Applies an edit, and keeps it. Code before and after one place makes one edit.
    fn add(&mut self, draft: Draft) {
        let edit = draft.to_edit(&self.stock.material.span);
        patch::apply(&mut self.document, &[&edit], self.stage, &self.stock.catalog, &mut Vec::new());
        let is_other_side = |(action, _): &(Action, String)| ![draft.actions[0].0, Action::Replace].contains(action);
        match self.edits.last_mut() {
            Some(last)
                if last.spot == draft.spot
                    && last.nth.or(draft.nth).is_none()
                    && last.actions.iter().all(is_other_side) =>
            {
                last.actions.extend(draft.actions);
            }
            _ => self.edits.push(draft),
        }
    }
}
