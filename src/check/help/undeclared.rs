//! Where an undeclared name is to be had.

use indexmap::IndexSet;

use super::history::{self, Namespace};
use super::{Advice, redefinition, renamed, rewrite};
use crate::base::diagnostic::{Code, Fix};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::suggest::{Guess, listed};
use crate::base::variant::{Setting, Variant};
use crate::check::checker::Checker;
use crate::check::program::Program;
use crate::glsl::outline::{Declaration, Guard, Outline, Qualifier, Role, directives, variables};
use crate::glsl::{Detail, Place, Problem};
use crate::patch::Global;

/// How many features or chunks a line of help names.
const SHOWN: usize = 4;

/// `compilers` is what the compiler advises, which knows only the names in scope.
pub fn explain(name: &str, place: &Place, compilers: Advice, program: &Program, checker: &Checker) -> Advice {
    let outline = Outline::of(&program.shaders[place.stage].text);
    let search = Search { name, place, program, checker, function: outline.function_at(place.range.start) };
    let found = (search.unrolled())
        .or_else(|| search.in_this_stage(&outline))
        .or_else(|| search.removed().map(Advice::from))
        .or_else(|| search.in_other_stage())
        .or_else(|| search.in_other_chunk());
    if let Some(advice) = found {
        return advice;
    }
    let absence = history::absence(Namespace::Glsl, name, program.graft.catalog.library.revision());
    let renamed = renamed::explain(name, place, absence.as_ref(), &outline, program);
    if !renamed.fixes.is_empty() {
        renamed
    } else if !renamed.help.is_empty() {
        renamed.and(compilers.into_guesses())
    } else if let Some(advice) = search.in_tables(&outline, compilers.help.is_empty()) {
        advice
    } else if compilers.help.is_empty() {
        search.in_other_function(&outline).map(Advice::from).unwrap_or_default()
    } else {
        compilers
    }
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
    fn unrolled(&self) -> Option<Advice> {
        if self.name != "i" {
            return None;
        }
        let body = &self.program.graft.body[self.place.stage];
        let before = &body[..body.offsets_of(&self.program.origin(self.place)).next()?];
        let pragma = directives(before).filter(|line| line.name == "pragma" && line.rest.starts_with("unroll_loop"));
        let pragma = pragma.last()?;
        let is_open = match pragma.rest {
            "unroll_loop" => !before[pragma.range.end..].contains('}'),
            marked => marked == "unroll_loop_start",
        };
        let help =
            |advice: &str| Advice::from(format!("this loop is unrolled, so `i` exists only as `[ i ]`: {advice}"));
        is_open.then(|| match self.program.setup.unrolling.index_macro {
            true => help("write `UNROLLED_LOOP_INDEX` anywhere else")
                .fixes(self.program.trace_fix(&Fix::writing("UNROLLED_LOOP_INDEX", std::slice::from_ref(self.place)))),
            false => help("drop the `#pragma` to use it anywhere else"),
        })
    }

    /// A patch's name is declared only in a stage that has it, so the compiler knows none that is always misspelt.
    fn in_tables(&self, outline: &Outline, may_be_far: bool) -> Option<Advice> {
        let globals = self.program.graft.material.patches.declarations.globals.iter();
        let usable = globals.filter(|(name, global)| match &global.value {
            Global::Uniform(uniform) => uniform.declare && uniform.names.contains(name),
            Global::Attribute(_) => self.place.stage == Stage::Vertex,
            Global::Varying { .. } => true,
            Global::Struct(_) => false,
        });
        let unused = usable.map(|(name, _)| name.as_str()).filter(|name| outline.find(name).next().is_none());
        let guess = Guess::new(self.name, unused)?;
        let fixes = guess.fixes(&renamed::uses_in_edit(self.name, self.place, self.program));
        if !may_be_far && !fixes.iter().any(|fix| fix.safe) {
            return None;
        }
        Some(Advice::from(guess.help()).fixes(fixes.iter().filter_map(|fix| self.program.trace_fix(fix))))
    }

    fn in_this_stage(&self, outline: &Outline) -> Option<Advice> {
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
        let is_only_later = if earlier.is_empty() { later.first().copied() } else { None };
        if let Some(found) = later.iter().copied().find(is_live).or(is_only_later) {
            let place = self.where_is(found);
            return Some(format!("`{name}` is declared {place}, which comes later: put this code after it").into());
        } else if let Some(found) = earlier.iter().copied().find(is_live) {
            return Some(
                format!("`{name}` is declared {}, inside a block that has ended by here", self.where_is(found)).into(),
            );
        }
        dead.truncate(SHOWN * SHOWN);
        dead.sort_by_cached_key(|found| guards_of(found).len());
        let found = *dead.first()?;
        let guards = guards_of(found);
        let here = dead.iter().filter(|other| self.origin(other).source.path == self.origin(found).source.path);
        let ways: IndexSet<_> =
            here.map(|other| super::conditions(guards_of(other).into_iter(), stage, self.program)).collect();
        let ways: Vec<_> = ways.into_iter().filter(|way| !way.is_empty()).take(SHOWN).collect();
        let conditions = if ways.is_empty() { "a condition that does not hold".into() } else { ways.join(", or ") };
        let mut help = vec![format!("`{name}` is declared {}, only under {conditions}", self.where_is(found))];
        let (switches, define) = (self.switches(), guards.first().and_then(|guard| self.enabling_define(guard)));
        if !switches.is_empty() {
            let more = if switches.len() > SHOWN { ", among others" } else { "" };
            help.push(format!(
                "it is there with {}{more}",
                listed(switches.iter().take(SHOWN)).replace("` and `", "` or `")
            ));
        }
        let graft = self.program.graft;
        let mut fixes = Vec::new();
        let otherwise = if let Some(define) = define {
            // A macro that the variants turn on and off is not missing.
            let is_varied = graft.material.key_span(&format!("defines.{define}")).is_some();
            let fix = rewrite::define(&define, &self.program.origin(self.place), graft);
            fixes.extend(fix.map(|fix| fix.safe_if(!is_varied)));
            match graft.material.sources {
                Some(_) => format!("add `#define {define}` to both stages"),
                None => format!("add `{define} = true` to the patch's `[defines]`"),
            }
        } else if let Some(guard) = redefinition::attribute_guard(name, self.place, self.program) {
            fixes.extend(self.declare_attribute(&guard));
            format!("declare the attribute yourself between `{guard}` and `#endif`")
        } else {
            "work the value out yourself".into()
        };
        help.push(format!("put this code under the same condition, or {otherwise}"));
        Some(Advice { help, fixes })
    }

    /// A guess, since the geometry then has to have the attribute.
    fn declare_attribute(&self, guard: &str) -> Option<Fix> {
        let statements = variables(&self.program.shaders[self.place.stage].text);
        let theirs = statements.iter().rfind(|statement| redefinition::declares(statement, self.name))?;
        let lines = format!("{guard}\nattribute {} {};\n#endif", theirs.ty, self.name);
        let fix = rewrite::declare_ahead(&lines, self.place, self.program).into_iter().next()?;
        Some(Fix { title: format!("declare `{}` under `{guard}`", self.name), ..fix.into_guess() })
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
            self.is_declared_in(&whole).then(|| spelt.to_string())
        };
        let alone: Vec<_> = changes.filter_map(|change| try_change(&[change])).collect();
        // Some features, such as shadows, do nothing until there is a light.
        match turned_on.iter().find(|(name, _)| name.ends_with("Lights")) {
            Some(light) if alone.is_empty() => {
                turned_on.iter().filter_map(|change| try_change(&[change.clone(), light.clone()])).collect()
            }
            _ => alone,
        }
    }

    /// A macro of the guard that the user may define, and that then brings the name in and breaks nothing.
    fn enabling_define(&self, guard: &Guard) -> Option<String> {
        let catalog = &self.program.graft.catalog;
        let is_plain = |name: &&str| {
            catalog.library.is_plain_define(name) || !catalog.chunks().any(|chunk| chunk.code.text().contains(name))
        };
        let mut plain = guard.macros().into_iter().filter(is_plain).take(SHOWN);
        plain.find(|name| self.is_enabled_by(name)).map(String::from)
    }

    fn is_enabled_by(&self, define: &str) -> bool {
        let (graft, mut variant) = (self.program.graft, self.program.variant.clone());
        variant.defines.insert(define.to_owned(), Setting::Bool(true));
        let setups = graft.setups(&variant).unwrap_or_default();
        let Some(Ok(program)) = setups.first().map(|setup| Program::assemble(graft, &variant, setup)) else {
            return false;
        };
        // Other slips in the user's code are there with or without it.
        let is_its_fault =
            |problem: &Problem| problem.code == Code::Redefinition || !program.origin(&problem.place).is_users();
        self.is_declared_in(&variant) && !self.checker.judge(program.texts(), false).problems.iter().any(is_its_fault)
    }

    /// Whether another variant compiles this use of the name, and has the name there.
    fn is_declared_in(&self, variant: &Variant) -> bool {
        let graft = self.program.graft;
        let (stage, setups) = (self.place.stage, graft.setups(variant).unwrap_or_default());
        let shaders =
            setups.first().filter(|setup| *setup != self.program.setup).and_then(|setup| graft.assemble(setup).ok());
        shaders.is_some_and(|shaders| {
            let (text, used) = (&shaders[stage].text, self.program.origin(self.place));
            let compiled = self.checker.compiler.compile_in(self.program.setup.webgl, stage, text);
            let is_compiled =
                shaders[stage].body.offsets_of(&used).any(|offset| compiled.is_live(shaders[stage].in_text(offset)));
            let names_it =
                |problem: &Problem| matches!(&problem.detail, Detail::Undeclared { name } if name == self.name);
            is_compiled && !compiled.problems.iter().any(names_it)
        })
    }

    fn removed(&self) -> Option<String> {
        let stock = self.program.graft.documents[self.place.stage].view_at(0);
        let body = &self.program.graft.body[self.place.stage];
        let is_kept = |found: &Declaration| {
            stock.text.origin(found.range.clone()).is_some_and(|origin| body.offsets_of(&origin).next().is_some())
        };
        let outline = Outline::of(&stock.text);
        let found = outline.find(self.name).find(|found| self.is_visible(found) && !is_kept(found))?.range.start;
        let (name, chunk) = (self.name, stock.chunk_at(found)?);
        Some(format!(
            "`{name}` was declared in the part of `{chunk}` that an edit replaced: declare it in the new code"
        ))
    }

    fn in_other_stage(&self) -> Option<Advice> {
        let (name, other) = (self.name, self.place.stage.other());
        if let Some(declared) = self.program.graft.material.patches.declarations.globals.get(name) {
            return Some(Advice::from(match declared.value {
                Global::Attribute(_) => {
                    format!(
                        "`{name}` is an attribute, which only the vertex stage has: pass it on through `[varyings]`"
                    )
                }
                _ => format!("`{name}` says `declare = false`, so your GLSL has to declare it in this stage"),
            }));
        }
        let text = &self.program.shaders[other].text;
        let outline = Outline::of(text);
        let found = outline.find(name).find(|found| self.is_visible(found))?;
        let help = |advice: &str| Advice::from(format!("`{name}` is declared only in the {other} stage: {advice}"));
        Some(match (found.role, uniform_line(found, text), other) {
            (Role::Function, ..) => {
                self.in_other_chunk().unwrap_or(format!("`{name}` is defined only in the {other} stage").into())
            }
            (_, Some(line), _) => help(&format!("declare it in this stage too, with `{line}`"))
                .fixes(rewrite::declare_ahead(&line, self.place, self.program)),
            (Role::Macro | Role::Struct, ..) => help("define it in this stage too"),
            (.., Stage::Vertex) => help("pass its value on through an entry in `[varyings]`"),
            _ => help("the vertex stage runs first, and cannot see it"),
        })
    }

    fn in_other_chunk(&self) -> Option<Advice> {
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
        let line = format!("#include <{first}>");
        let help = format!(
            "`{name}` is declared in {these}, which this program does not include: add `{line}` ahead of this code"
        );
        // A chunk of statements has no one place, and one that declares a uniform or a varying does not feed it.
        let code = catalog.chunk(first)?.code.text();
        let is_function = Outline::of(code).find(name).any(|found| matches!(found.role, Role::Function | Role::Macro));
        let fixes = if is_function { rewrite::declare_ahead(&line, self.place, self.program) } else { Vec::new() };
        Some(Advice::from(help).fixes(fixes.into_iter().map(|fix| fix.safe_if(chunks.len() == 1))))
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

/// A statement that declares one uniform as another does.
fn uniform_line(found: &Declaration, text: &str) -> Option<String> {
    let statement = variables(text).into_iter().find(|statement| statement.range.contains(&found.range.start))?;
    let (name, length) = statement.names.iter().find(|(name, _)| *name == found.name)?;
    let precision = statement.precision.map(|precision| format!("{precision} ")).unwrap_or_default();
    let length = length.map(|length| format!("[ {} ]", length.trim())).unwrap_or_default();
    (statement.qualifier == Qualifier::Uniform).then(|| format!("uniform {precision}{} {name}{length};", statement.ty))
}
