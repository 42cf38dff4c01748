//! Applies the safe fixes of a check, checks again, and repeats while that helps.
//!
//! Fixes are tried on an overlay, so nothing is written until all are known, and then only by [`Fixed::write`].

mod judge;
mod write;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use self::judge::{Judgement, Phase};
use crate::base::diagnostic::{Change, Diagnostic, Fix, Position, Severity, TextEdit};
use crate::base::files::{FileSystem, Files, Overlay};
use crate::base::limits;
use crate::base::source::{Source, is_in_package};
use crate::check::Progress;
use crate::driver::{Job, Report, Session};

/// How many fixes may follow one another to mend a statement that the first leaves wrong.
const FOLLOW_UPS: usize = 4;

/// What fixing would do.
pub struct Fixed {
    pub files: Vec<ChangedFile>,
    /// In the order in which they were made.
    pub made: Vec<Made>,
    /// The check of the files as they would be.
    pub report: Report,
    /// Whether fixes were left untried, past [`limits::FIX_CHECKS`].
    pub is_cut_short: bool,
}

#[derive(Clone)]
pub struct ChangedFile {
    /// As diagnostics spell it.
    pub path: PathBuf,
    pub real_path: PathBuf,
    pub before: String,
    pub after: String,
}

/// A fix that was kept, and where its fault was at the time.
#[derive(Clone)]
pub struct Made {
    pub title: String,
    pub at: Position,
}

/// The files after some fixes, and what a check says of them.
struct State {
    /// By real path.
    files: BTreeMap<PathBuf, ChangedFile>,
    made: Vec<Made>,
    report: Report,
}

/// A fix, and the fault that it is for.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    fault: &'a Diagnostic,
    fix: &'a Fix,
}

struct Fixer<'a> {
    paths: &'a [PathBuf],
    job: &'a Job,
    /// The materials whose faults are fixed. All, if it is empty.
    chosen: &'a [String],
    progress: &'a dyn Progress,
    saved: Files,
    overlay: Arc<Overlay>,
    overlaid: Vec<PathBuf>,
    session: Session,
    checks: usize,
}

/// Works out the fixes for what `job` finds in `paths`. It changes no file.
pub fn fix(system: Arc<dyn FileSystem>, paths: &[PathBuf], job: &Job, progress: &dyn Progress) -> Fixed {
    let overlay = Arc::new(Overlay::new(system.clone()));
    let session = Session::new(Files::new(overlay.clone()));
    let (saved, overlaid) = (Files::new(system), Vec::new());
    // A patch of the chosen materials may be another's too, which a fix must not break.
    let whole = Job { materials: Vec::new(), ..job.clone() };
    let mut fixer =
        Fixer { paths, job: &whole, chosen: &job.materials, progress, saved, overlay, overlaid, session, checks: 0 };
    let mut state = fixer.check(BTreeMap::new(), Vec::new());
    // A fix that is refused may suit the text that a later one leaves.
    loop {
        let made = state.made.len();
        state = fixer.pass(state);
        if state.made.len() == made || fixer.is_spent() {
            break;
        }
    }
    let is_cut_short = fixer.is_spent();
    if !job.materials.is_empty() {
        fixer.job = job;
        state = fixer.check(state.files, state.made);
    }
    let files = state.files.into_values().filter(|file| file.before != file.after).collect();
    Fixed { files, made: state.made, report: state.report, is_cut_short }
}

impl Fixer<'_> {
    /// Tries each fix once. Most are right, so it tries many in one check, and one at a time only to find a wrong one.
    fn pass(&mut self, mut state: State) -> State {
        let (mut refused, mut is_hunting) = (BTreeSet::new(), false);
        while !self.is_spent() {
            let candidates = self.candidates(&state.report.diagnostics, &state.report, &refused);
            let better = match candidates[..] {
                [] => break,
                [_, _, ..] if !is_hunting => {
                    let better = self.attempt(&state, &candidates, 0);
                    is_hunting = better.is_none();
                    better
                }
                [first, ..] => {
                    let better = self.attempt(&state, &[first], FOLLOW_UPS);
                    if better.is_none() {
                        refused.insert(first.key());
                        is_hunting = false;
                    }
                    better
                }
            };
            if let Some(better) = better {
                state = better;
            }
        }
        state
    }

    /// The first untried safe fix of each fault of the earliest phase that has one, but for those that touch another.
    fn candidates<'a>(
        &self,
        faults: impl IntoIterator<Item = &'a Diagnostic>,
        report: &Report,
        refused: &BTreeSet<Key>,
    ) -> Vec<Candidate<'a>> {
        let mut all = Vec::new();
        for fault in faults.into_iter().filter(|fault| fault.severity != Severity::Note && fault.span.is_some()) {
            let material = fault.context.material.as_ref();
            if !self.chosen.is_empty() && material.is_some_and(|name| !self.chosen.contains(name)) {
                continue;
            }
            let mut safe: Vec<_> = fault.fixes.iter().filter(|fix| fix.safe).collect();
            // A new name may compile on a release where the code works already, and mean something else there.
            if works_elsewhere(fault, report) {
                safe.sort_by_key(|fix| !fix.spares_other_releases);
            }
            let mut safe = safe.into_iter().map(|fix| Candidate { fault, fix });
            all.extend(safe.find(|candidate| !refused.contains(&candidate.key()) && self.may_edit(candidate.fix)));
        }
        let earliest = all.iter().map(|candidate| Phase::of(candidate.fault)).min();
        let mut apart = Vec::<Candidate>::new();
        for candidate in all {
            if Some(Phase::of(candidate.fault)) == earliest
                && !apart.iter().any(|kept| self.touch(kept.fix, candidate.fix))
            {
                apart.push(candidate);
            }
        }
        apart
    }

    /// The state after some fixes, if they remove their faults and cause no error that further fixes do not mend.
    fn attempt(&mut self, before: &State, candidates: &[Candidate], follow_ups: usize) -> Option<State> {
        let mut files = before.files.clone();
        let edits = self.edits_by_file(candidates);
        for (real_path, edits) in &edits {
            if !files.contains_key(real_path) {
                let text = String::from_utf8(self.saved.bytes(real_path).ok()?).ok()?;
                let (path, real_path) = (edits.first()?.span.source.path.clone(), real_path.clone());
                files.insert(real_path.clone(), ChangedFile { path, real_path, before: text.clone(), after: text });
            }
            let file = files.get_mut(real_path)?;
            // The spans are of the text that was checked, and an editor may have saved another since.
            if Source::new("", &file.after, edits[0].span.source.owner).text != edits[0].span.source.text {
                return None;
            }
            file.after = TextEdit::apply(edits, &file.after);
        }
        let made = candidates.iter().filter_map(|Candidate { fault, fix }| {
            Some(Made { title: fix.title.clone(), at: Position::shown(fault.span.as_ref()?) })
        });
        let after = self.check(files, before.made.iter().cloned().chain(made).collect());

        let targets: Vec<_> = candidates.iter().map(|candidate| candidate.fault).collect();
        let trial = judge::Trial { files: &self.saved, edits: &edits, targets: &targets };
        let suspects = match trial.judge(&before.report, &after.report) {
            Judgement::Helps => return Some(after),
            Judgement::Harms => return None,
            Judgement::HelpsIfMended(suspects) => suspects,
        };
        let follow = self.candidates(suspects.iter().copied(), &after.report, &BTreeSet::new());
        let is_followed = |suspect: &&Diagnostic| follow.iter().any(|next| next.fault.span == suspect.span);
        if follow_ups == 0 || self.is_spent() || !suspects.iter().all(is_followed) {
            return None;
        }
        self.attempt(&after, &follow, follow_ups - 1)
    }

    fn check(&mut self, files: BTreeMap<PathBuf, ChangedFile>, made: Vec<Made>) -> State {
        for path in std::mem::replace(&mut self.overlaid, files.keys().cloned().collect()) {
            self.overlay.unset(&path);
        }
        for (path, file) in &files {
            self.overlay.set(path, &file.after);
        }
        self.checks += 1;
        self.session.refresh();
        State { files, made, report: self.session.run(self.paths, self.job, self.progress) }
    }

    /// By real path, since two materials may spell one file's path differently.
    fn edits_by_file(&self, candidates: &[Candidate]) -> BTreeMap<PathBuf, Vec<TextEdit>> {
        let mut changes = BTreeMap::<PathBuf, Vec<Change>>::new();
        for change in candidates.iter().flat_map(|candidate| &candidate.fix.changes) {
            let of_file = changes.entry(self.real_path(change)).or_default();
            let mut change = change.clone();
            if let Some(first) = of_file.first() {
                change.place.source = first.place.source.clone();
            }
            of_file.push(change);
        }
        changes.into_iter().map(|(path, changes)| (path, TextEdit::spell(&changes))).collect()
    }

    /// A link may lead into a package from a path that does not show it.
    fn may_edit(&self, fix: &Fix) -> bool {
        fix.changes.iter().all(|change| !is_in_package(&self.real_path(change)))
    }

    fn touch(&self, one: &Fix, other: &Fix) -> bool {
        one.changes.iter().any(|ours| {
            other.changes.iter().any(|theirs| {
                let meets = ours.range().start <= theirs.range().end && theirs.range().start <= ours.range().end;
                meets && self.real_path(ours) == self.real_path(theirs)
            })
        })
    }

    fn real_path(&self, change: &Change) -> PathBuf {
        self.saved.real_path(&change.place.source.path)
    }

    fn is_spent(&self) -> bool {
        self.checks >= limits::FIX_CHECKS
    }
}

/// Whether one of the libraries that were checked finds no fault at this one's place.
fn works_elsewhere(fault: &Diagnostic, report: &Report) -> bool {
    let fails_on = |library: &str| {
        let is_same =
            |other: &Diagnostic| other.span == fault.span && other.context.library.as_deref() == Some(library);
        report.diagnostics.iter().any(is_same)
    };
    report.materials.iter().any(|material| !fails_on(&material.library))
}

/// A fix's title, with the file, the line and the column of its fault. Edits on other lines leave it as it is.
type Key = (String, Option<(PathBuf, String, usize)>);

impl Candidate<'_> {
    fn key(&self) -> Key {
        let place = self.fault.span.as_ref().map(|span| {
            let line = span.source.text.lines().nth(span.line() - 1).unwrap_or_default();
            (span.source.path.clone(), line.to_owned(), span.column())
        });
        (self.fix.title.clone(), place)
    }
}
