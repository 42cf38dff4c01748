//! Where an undeclared name is to be had.

use std::sync::Arc;

use indexmap::IndexSet;

use super::history::{self, Namespace};
use crate::base::source::Span;
use crate::base::suggest::listed;
use crate::base::variant::{Setting, Variant};
use crate::check::{Checker, Program};
use crate::glsl::outline::{Declaration, Guard, Outline, Role, directives};
use crate::glsl::{LexemeKind, Place, Problem, lex};

/// How many features or chunks a line of help names.
const SHOWN: usize = 4;

pub fn explain(name: &str, problem: &Problem, program: &Program, checker: &Checker) -> Vec<String> {
    let Place { stage, range } = &problem.place;
    let text = &program.shaders[*stage].text;
    let outline = Outline::of(text);
    let search = Search { name, place: &problem.place, program, checker, function: outline.function_at(range.start) };
    let found = (search.unrolled())
        .or_else(|| search.in_this_stage(&outline))
        .or_else(|| search.removed())
        .or_else(|| search.in_other_stage())
        .or_else(|| search.in_other_chunk());
    found.unwrap_or_else(|| {
        let flattened = flattened_field(name, &text[range.end..], &outline);
        let history = history::explain(Namespace::Glsl, name, program.graft.catalog.library.revision());
        let namesake = || search.in_other_function(&outline).filter(|_| history.is_none());
        let guess = flattened.or(problem.help.clone()).or_else(namesake);
        history.into_iter().chain(guess).collect()
    })
}

struct Search<'a> {
    name: &'a str,
    place: &'a Place,
    program: &'a Program<'a>,
    checker: &'a Checker<'a>,
    function: Option<&'a str>,
}

impl Search<'_> {
    /// Unrolling drops the head of a loop, and with it the index.
    fn unrolled(&self) -> Option<Vec<String>> {
        let body = Some(&self.program.graft.body[self.place.stage]).filter(|_| self.name == "i")?;
        let before = &body[..body.offsets_of(&self.program.origin(self.place)).next()?];
        let pragma = directives(before).filter(|line| line.name == "pragma" && line.rest.starts_with("unroll_loop"));
        let pragma = pragma.last()?;
        let is_open = match pragma.rest {
            "unroll_loop" => !before[pragma.range.end..].contains('}'),
            marked => marked == "unroll_loop_start",
        };
        let advice = match self.program.setup.unrolling.index_macro {
            true => "write `UNROLLED_LOOP_INDEX` anywhere else",
            false => "drop the `#pragma` to use it anywhere else",
        };
        is_open.then(|| vec![format!("this loop is unrolled, so `i` exists only as `[ i ]`: {advice}")])
    }

    fn in_this_stage(&self, outline: &Outline) -> Option<Vec<String>> {
        let (name, stage) = (self.name, self.place.stage);
        let compiled =
            self.checker.compiler.compile_in(self.program.setup.webgl, stage, &self.program.shaders[stage].text);
        let visible: Vec<_> = outline.find(name).filter(|found| self.is_visible(found)).collect();
        let (earlier, later): (Vec<&Declaration>, _) =
            visible.iter().partition(|found| found.range.start < self.place.range.start);
        let is_live = |found: &&Declaration| compiled.is_live(found.range.start);
        let mut dead: Vec<_> = earlier.iter().copied().filter(|found| !is_live(found)).collect();
        let starts: Vec<_> = dead.iter().map(|found| found.range.start).collect();
        let guards_of = |found: &Declaration| {
            let branches = outline.branches.iter().filter(|(_, bytes)| bytes.contains(&found.range.start));
            let unmet = branches.filter(|(_, bytes)| !bytes.contains(&self.place.range.start));
            unmet
                .map(|(guard, _)| guard)
                .filter(|guard| !outline.has_in_every_branch(guard, &starts))
                .collect::<Vec<_>>()
        };
        if let Some(found) =
            later.iter().copied().find(is_live).or(later.first().copied().filter(|_| earlier.is_empty()))
        {
            let place = self.where_is(found);
            return Some(vec![format!("`{name}` is declared {place}, which comes later: put this code after it")]);
        } else if let Some(found) = earlier.iter().copied().find(is_live) {
            return Some(vec![format!(
                "`{name}` is declared {}, inside a block that has ended by here",
                self.where_is(found)
            )]);
        }
        dead.truncate(SHOWN * SHOWN);
        dead.sort_by_cached_key(|found| guards_of(found).len());
        let found = *dead.first()?;
        let guards = guards_of(found);
        let here = dead.iter().filter(|other| Arc::ptr_eq(&self.origin(other).source, &self.origin(found).source));
        let ways: IndexSet<_> =
            here.map(|other| super::conditions(guards_of(other).into_iter(), stage, self.program)).collect();
        let conditions = ways.into_iter().take(SHOWN).collect::<Vec<_>>().join(", or ");
        let mut help = vec![format!("`{name}` is declared {}, only under {conditions}", self.where_is(found))];
        let (switches, define) = (self.switches(), guards.first().and_then(|guard| self.enabling_define(guard)));
        help.extend((!switches.is_empty()).then(|| {
            let more = if switches.len() > SHOWN { ", among others" } else { "" };
            format!("it is there with {}{more}", listed(switches.iter().take(SHOWN)).replace("` and `", "` or `"))
        }));
        help.push(match define {
            Some(define) => {
                format!("put this code under the same condition, or add `{define} = true` to the patch's `[defines]`")
            }
            None => "put this code under the same condition, or work the value out yourself".into(),
        });
        Some(help)
    }

    /// The changes to the variant that bring the name in.
    fn switches(&self) -> Vec<String> {
        let Program { graft, variant, .. } = self.program;
        let features = graft.catalog.library.features(&graft.subject).unwrap_or_default();
        let turned_on =
            features.iter().filter_map(|feature| Some((feature.name.as_str(), feature.values.first()?.clone())));
        let turned_on: Vec<_> = turned_on.filter(|(name, value)| variant.features.get(*name) != Some(value)).collect();
        let turned_off = variant.features.iter().filter(|(_, value)| **value == Setting::Bool(true));
        let changes =
            turned_on.iter().cloned().chain(turned_off.map(|(name, _)| (name.as_str(), Setting::Bool(false))));
        let try_change = |change: &[(&str, Setting)]| {
            let (mut whole, mut spelt) = (Variant::clone(variant), Variant::default());
            for (name, value) in change {
                whole.set(name, value.clone());
                spelt.set(name, value.clone());
            }
            self.is_declared_in(self.program.graft, &whole).then(|| spelt.to_string())
        };
        let alone: Vec<_> = changes.filter_map(|change| try_change(&[change])).collect();
        // Some features, such as shadows, do nothing until there is a light.
        match turned_on.iter().find(|(name, _)| name.ends_with("Lights")).filter(|_| alone.is_empty()) {
            Some(light) => turned_on.iter().filter_map(|change| try_change(&[change.clone(), light.clone()])).collect(),
            None => alone,
        }
    }

    /// A define that meets the guard, and that the program compiles with.
    fn enabling_define(&self, guard: &Guard) -> Option<String> {
        let condition = guard.0.last()?.rest;
        let words = lex(condition).filter(|token| token.kind == LexemeKind::Word).map(|token| &condition[token.range]);
        let name = words.into_iter().find(|word| *word != "defined")?;
        let mut variant = self.program.variant.clone();
        variant.defines.insert(name.to_owned(), Setting::Bool(true));
        let setups = self.program.graft.setups(&variant).ok()?;
        let program = Program::assemble(self.program.graft, &variant, setups.first()?).ok()?;
        let is_plain = self.program.graft.catalog.library.is_plain_define(name)
            || !self.program.graft.catalog.chunks().any(|chunk| chunk.code.text().contains(name));
        (is_plain && self.checker.judge(program.texts(), false).problems.is_empty()).then(|| name.to_owned())
    }

    fn is_declared_in(&self, graft: &crate::graft::Graft, variant: &Variant) -> bool {
        let (stage, setups) = (self.place.stage, graft.setups(variant).unwrap_or_default());
        let shaders =
            setups.first().filter(|setup| *setup != self.program.setup).and_then(|setup| graft.assemble(setup).ok());
        shaders.is_some_and(|shaders| {
            let (text, used) = (&shaders[stage].text, self.program.origin(self.place));
            let compiled = self.checker.compiler.compile_in(self.program.setup.webgl, stage, text);
            let is_compiled = shaders[stage].body.offsets_of(&used).any(|offset| compiled.is_live(shaders[stage].in_text(offset)));
            let names_it = |problem: &Problem| matches!(&problem.detail, crate::glsl::Detail::Undeclared { name } if name == self.name);
            is_compiled && !compiled.problems.iter().any(names_it)
        })
    }

    fn removed(&self) -> Option<Vec<String>> {
        let stock = self.program.graft.documents[self.place.stage].view_at(0);
        let body = &self.program.graft.body[self.place.stage];
        let is_kept = |found: &Declaration| {
            stock.text.origin(found.range.clone()).is_some_and(|origin| body.offsets_of(&origin).next().is_some())
        };
        let outline = Outline::of(&stock.text);
        let found = outline.find(self.name).find(|found| self.is_visible(found) && !is_kept(found))?.range.start;
        let (name, chunk) = (self.name, stock.chunk_at(found)?);
        Some(vec![format!(
            "`{name}` was declared in the part of `{chunk}` that an edit replaced: declare it in the new code"
        )])
    }

    fn in_other_stage(&self) -> Option<Vec<String>> {
        let (name, other) = (self.name, self.place.stage.other());
        let graft = self.program.graft;
        if graft.material.patches.declarations.globals.contains_key(name) {
            let help =
                format!("`{name}` is an attribute, which only the vertex stage has: pass it on through `[varyings]`");
            return matches!(
                graft.material.patches.declarations.globals[name].value,
                crate::patch::Global::Attribute(_)
            )
            .then_some(vec![help])
            .or(Some(vec![format!("`{name}` says `declare = false`, so your GLSL has to declare it in this stage")]));
        }
        let text = &self.program.shaders[other].text;
        let outline = Outline::of(text);
        let found = outline.find(name).find(|found| self.is_visible(found))?;
        let line = text[..found.range.start].rsplit('\n').next().unwrap_or_default().trim_start();
        let advice = match (found.role, other) {
            (Role::Function, _) => {
                return self.in_other_chunk().or(Some(vec![format!("`{name}` is defined only in the {other} stage")]));
            }
            _ if line.starts_with("uniform") => format!("declare it in this stage too, with `{line}{name};`"),
            (Role::Macro | Role::Struct, _) => "define it in this stage too".into(),
            (_, crate::base::stage::Stage::Vertex) => "pass its value on through an entry in `[varyings]`".into(),
            _ => "the vertex stage runs first, and cannot see it".into(),
        };
        Some(vec![format!("`{name}` is declared only in the {other} stage: {advice}")])
    }

    fn in_other_chunk(&self) -> Option<Vec<String>> {
        let (name, catalog) = (self.name, &self.program.graft.catalog);
        let declares =
            |code: &str| code.contains(name) && Outline::of(code).find(name).any(|found| self.is_visible(found));
        let is_top = |chunk: &str| {
            catalog.library.programs().values().any(|tops| tops.iter().any(|(_, top)| *top.name == *chunk))
        };
        let chunks = catalog.chunks().filter(|chunk| !chunk.code.text().contains("void main") && !is_top(&chunk.name));
        let chunks: Vec<_> =
            chunks.filter(|chunk| declares(chunk.code.text())).map(|chunk| &chunk.name).take(SHOWN).collect();
        let first = chunks.first()?;
        let these = listed(&chunks);
        Some(vec![format!(
            "`{name}` is declared in {these}, which this program does not include: add `#include <{first}>` ahead of this code"
        )])
    }

    fn in_other_function(&self, outline: &Outline) -> Option<String> {
        outline.find(self.name).find_map(|found| match found.role {
            Role::Local(function) => {
                Some(format!("there is a `{}` inside the function `{function}`, but not here", self.name))
            }
            _ => None,
        })
    }

    fn is_visible(&self, found: &Declaration) -> bool {
        match found.role {
            Role::Field => false,
            Role::Local(function) => Some(function) == self.function,
            _ => true,
        }
    }

    fn origin(&self, found: &Declaration) -> Span {
        self.program.origin(&Place { stage: self.place.stage, range: found.range.clone() })
    }

    fn where_is(&self, found: &Declaration) -> String {
        let origin = self.origin(found);
        match self.program.graft.catalog.chunk_at(&origin) {
            Some(chunk) => format!("in `{}`", chunk.name),
            None if origin.is_users() => format!("at {origin}"),
            None => "in the prefix".into(),
        }
    }
}

/// Spots a struct that has become loose variables, as `geometry.normal` became `geometryNormal`.
fn flattened_field(name: &str, rest: &str, outline: &Outline) -> Option<String> {
    let mut tokens = lex(rest).map(|token| &rest[token.range]);
    let field = tokens.next().filter(|dot| *dot == ".").and(tokens.next())?;
    let joined = format!("{name}{field}");
    let found = outline.declarations.iter().find(|found| found.name.eq_ignore_ascii_case(&joined))?;
    Some(format!("write `{}` in place of `{name}.{field}`", found.name))
}
