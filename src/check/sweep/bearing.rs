//! Which features bear on a patch: those that guard a name that it uses or declares, or a line that it edits.
//!
//! The conditions come from reading the text. What each feature does to their macros is seen in the
//! prefixes of the variants that the sweep has already tried.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Choice;
use crate::base::stage::Stage;
use crate::base::variant::Setting;
use crate::glsl::outline::{Guard, Outline, Role};
use crate::glsl::{LexemeKind, lex};
use crate::graft::Graft;
use crate::library::{Feature, Setup};
use crate::patch::Content;

/// The value of each macro that matters, by stage and index. One that is not defined is absent.
pub type Macros = BTreeMap<(Stage, usize), String>;

/// What a feature changes: in which clause, and to what.
type Effect = BTreeSet<(Stage, usize, String)>;

pub struct Bearing {
    /// The macros that the conditions test, each with the clauses that it is in. A clause is a list of
    /// alternatives, such as `defined( A ) || defined( B )`, so its macros guard alike.
    macros: IndexMap<String, BTreeSet<usize>>,
    effects: FxHashMap<(String, Setting), Effect>,
    /// Features that change something only together, and so cannot stand for each other.
    partners: FxHashSet<(String, String)>,
}

impl Bearing {
    pub fn new(graft: &Graft, plain: &[Setup]) -> Bearing {
        let mut clauses = IndexSet::new();
        for stage in Stage::ALL {
            plain.first().inspect(|setup| add_clauses(graft, stage, setup, &mut clauses));
        }
        let mut macros = IndexMap::<_, BTreeSet<_>>::new();
        for (index, clause) in clauses.into_iter().enumerate() {
            for name in clause {
                macros.entry(name).or_default().insert(index);
            }
        }
        Bearing { macros, effects: FxHashMap::default(), partners: FxHashSet::default() }
    }

    /// `None` for a variant that has no program.
    pub fn macros(&self, setups: &[Setup]) -> Option<Macros> {
        let setup = setups.first()?;
        let values = setup.prefix.iter().flat_map(|(stage, prefix)| {
            let defines = prefix.lines().filter_map(|line| line.strip_prefix("#define "));
            let defines = defines.map(|define| define.split_once(' ').unwrap_or((define, "")));
            let all = defines.chain(setup.counts.iter().map(|(name, count)| (name.as_str(), count.as_str())));
            all.filter_map(move |(name, value)| Some(((stage, self.macros.get_index_of(name)?), value.to_owned())))
        });
        Some(values.collect())
    }

    /// Takes in how single features and pairs changed the macros of one variant.
    pub fn learn<'a>(
        &mut self,
        plain: &Macros,
        alone: impl Iterator<Item = (Choice<'a>, &'a Option<Macros>)>,
        paired: impl Iterator<Item = ([Choice<'a>; 2], &'a Option<Macros>)>,
    ) {
        let alone: FxHashMap<_, _> = alone.filter_map(|(choice, macros)| Some((choice, macros.as_ref()?))).collect();
        for (choice, macros) in &alone {
            self.record(*choice, self.changes(macros, &[plain]));
        }
        for (pair, macros) in paired {
            let (Some(macros), Some(first), Some(second)) = (macros, alone.get(&pair[0]), alone.get(&pair[1])) else {
                continue;
            };
            let joint = self.changes(macros, &[plain, first, second]);
            // Counts add up, which is no news if each changes the same clause alone.
            let is_new = |change: &(Stage, usize, String)| {
                [first, second].iter().any(|one| !self.changes(one, &[plain]).iter().any(|own| own.1 == change.1))
            };
            let joint: Effect = joint.iter().filter(|change| is_new(change)).cloned().collect();
            if !joint.is_empty() {
                self.partners.insert((pair[0].0.to_owned(), pair[1].0.to_owned()));
                pair.into_iter().for_each(|choice| self.record(choice, joint.clone()));
            }
        }
    }

    /// The features that bear, with the values that do. Of those that guard alike, only the first.
    pub fn kinds(&self, features: &[Feature]) -> Vec<Feature> {
        let mut kinds = Vec::<(Feature, Vec<&Effect>)>::new();
        for feature in features {
            let mut values = IndexMap::new();
            for value in &feature.values {
                if let Some(effect) = self.effects.get(&(feature.name.clone(), value.clone())) {
                    values.entry(effect).or_insert(value.clone());
                }
            }
            let (effects, values): (Vec<_>, _) = values.into_iter().unzip();
            let stands_for = |(first, theirs): &(Feature, Vec<&Effect>)| {
                *theirs == effects && !self.partners.contains(&(first.name.clone(), feature.name.clone()))
            };
            if !effects.is_empty() && !kinds.iter().any(stands_for) {
                kinds.push((Feature { values, ..feature.clone() }, effects));
            }
        }
        kinds.into_iter().map(|(feature, _)| feature).collect()
    }

    /// The clauses with a macro whose value is not the one that it has in any of `others`.
    fn changes(&self, macros: &Macros, others: &[&Macros]) -> Effect {
        let keys = macros.keys().chain(others[0].keys());
        let changed = keys.filter(|key| others.iter().all(|other| other.get(key) != macros.get(key)));
        let in_clauses = |key: &(Stage, usize)| {
            let (stage, value) = (key.0, macros.get(key).cloned().unwrap_or("undefined".into()));
            self.macros[key.1].iter().map(move |clause| (stage, *clause, value.clone()))
        };
        changed.flat_map(in_clauses).collect()
    }

    fn record(&mut self, (name, value): Choice, effect: Effect) {
        if !effect.is_empty() {
            self.effects.entry((name.to_owned(), value.clone())).or_default().extend(effect);
        }
    }
}

fn add_clauses(graft: &Graft, stage: Stage, setup: &Setup, clauses: &mut IndexSet<BTreeSet<String>>) {
    let prefix = setup.prefix[stage].as_str();
    let (body, text) = (&graft.body[stage], [prefix, &graft.body[stage]].concat());
    let outline = Outline::of(&text);
    let own_tokens: Vec<_> = lex(body).filter(|token| body.is_users(token.range.start)).collect();
    let mut lines: Vec<_> = own_tokens.iter().map(|token| prefix.len() + token.range.start).collect();
    let mut names: IndexSet<_> = own_tokens.iter().map(|token| &body[token.range.clone()]).collect();
    let functions: FxHashSet<_> = lines.iter().filter_map(|&offset| outline.function_at(offset)).collect();

    // The library may use what an edit removed under conditions of its own.
    let document = &graft.documents[stage];
    let view = document.view();
    for (index, segment) in document.segments.iter().enumerate() {
        if let (Content::Text(removed), Some(_)) = (&segment.content, segment.removed) {
            lines.push(prefix.len() + view.bytes(&(index..index)).start);
            Outline::of(removed).branches.iter().for_each(|(guard, _)| clauses.extend(clauses_of(guard)));
        }
    }
    // A count in the patch's own code bears on it with no condition around it.
    let counts = names.iter().filter(|name| setup.counts.iter().any(|(count, _)| count == *name));
    clauses.extend(counts.map(|name| BTreeSet::from([name.to_string()])));

    // A macro that a condition tests is a name too, which the library may define under further conditions.
    let mut searched = 0;
    while !lines.is_empty() {
        for (guard, _) in outline.branches.iter().filter(|(_, bytes)| lines.iter().any(|line| bytes.contains(line))) {
            clauses.extend(clauses_of(guard));
            names.extend(guard.0.iter().flat_map(|line| lex(line.rest).map(|token| &line.rest[token.range])));
        }
        let is_visible = |role| !matches!(role, Role::Local(function) if !functions.contains(function));
        let is_new = |name| names.get_index_of(name).is_some_and(|index| index >= searched);
        let declarations = outline.declarations.iter().filter(|found| is_new(found.name) && is_visible(found.role));
        lines = declarations.map(|found| found.range.start).collect();
        searched = names.len();
    }
}

fn clauses_of(guard: &Guard) -> Vec<BTreeSet<String>> {
    let mut clauses = Vec::new();
    for clause in guard.0.iter().flat_map(|line| line.rest.split("&&")) {
        let words =
            lex(clause).filter(|token| token.kind == LexemeKind::Word).map(|token| clause[token.range].to_owned());
        let macros = words.filter(|word| word != "defined");
        if clause.contains(['!', '<', '=']) {
            clauses.extend(macros.map(|name| BTreeSet::from([name])));
        } else {
            clauses.push(macros.collect());
        }
    }
    clauses
}
