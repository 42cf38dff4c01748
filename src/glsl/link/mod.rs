//! Links two stages as WebGL does: what they share must match, and what they use must fit the GPU.

mod portable;
mod resources;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::portable::{Resource, Shortfall, shortfalls};
use super::builtin::BuiltinVariable;
use super::problem::{Place, Problem};
use super::tree::{Declared, Global, Interpolation, Name, Shader, Storage, TokenRange, Version};
use super::types::{Field, Precision, Type};
use super::webgl::Extension;
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::base::stage::{Stage, Stages};
use crate::base::suggest;

/// Two stages that WebGL would link, or one alone.
pub(crate) struct LinkedProgram(Stages<Option<Arc<Shader>>>);

impl LinkedProgram {
    pub fn into_stages(self) -> Stages<Option<Arc<Shader>>> {
        self.0
    }
}

/// A problem that concerns both stages has its place in the fragment shader, and a label in the vertex shader.
pub(crate) fn link(stages: Stages<Option<Arc<Shader>>>) -> Result<LinkedProgram, Vec<Problem>> {
    let (Some(vertex), Some(fragment)) = (&stages.vertex, &stages.fragment) else { return Ok(LinkedProgram(stages)) };
    let mut linker = Linker { vertex: Side::new(vertex), fragment: Side::new(fragment), problems: Vec::new() };
    if vertex.version == fragment.version {
        linker.match_globals();
        linker.match_builtins();
    } else {
        let message =
            format!("the fragment shader is {}, but the vertex shader is {}", fragment.version, vertex.version);
        let mut problem = Problem::new(Code::Link, linker.fragment.main(), message);
        problem.label(linker.vertex.main(), "in the vertex shader").help("start both with the same `#version`");
        linker.problems.push(problem);
    }
    if linker.problems.is_empty() {
        linker.problems = resources::check(&linker.vertex, &linker.fragment);
    }
    if !linker.problems.is_empty() {
        return Err(linker.problems);
    }
    Ok(LinkedProgram(stages))
}

struct Linker<'a> {
    vertex: Side<'a>,
    fragment: Side<'a>,
    problems: Vec<Problem>,
}

/// A stage, with what linking asks about it.
struct Side<'a> {
    shader: &'a Shader,
    /// The globals that any function mentions.
    used: FxHashSet<&'a str>,
    /// The built-in variables that any function mentions.
    builtins: Vec<&'a Global>,
    invariant: FxHashSet<&'a str>,
}

impl<'a> Side<'a> {
    fn new(shader: &'a Shader) -> Self {
        let invariant = shader.invariant.iter().map(Name::as_str).collect();
        let mut side = Self { shader, used: FxHashSet::default(), builtins: Vec::new(), invariant };
        for global in shader.mentions() {
            if side.used.insert(&global.name) && matches!(global.storage, Storage::Builtin(_)) {
                side.builtins.push(global);
            }
        }
        side
    }

    fn uses(&self, global: &Global) -> bool {
        self.used.contains(global.name.as_str())
    }

    fn builtin(&self, variable: BuiltinVariable) -> Option<&'a Global> {
        self.builtins.iter().copied().find(|global| global.storage == Storage::Builtin(variable))
    }

    fn is_invariant(&self, name: &str) -> bool {
        self.invariant.contains(name)
    }

    fn declaration(&self, global: &Declared<Global>) -> Place {
        self.shader.place(global, global.span)
    }

    fn main(&self) -> Place {
        let main = self.shader.main();
        self.shader.place(main, main.span)
    }
}

/// Uniform blocks have names of their own, and the members of one without an instance name share those of uniforms.
#[derive(PartialEq, Eq, Hash)]
enum Slot<'a> {
    Varying(&'a Name),
    Uniform(&'a Name),
    Block(&'a Name),
}

/// The names under which a global meets the other stage, each with the span that declares it.
fn slots(global: &Global, stage: Stage) -> impl Iterator<Item = (Slot<'_>, TokenRange)> {
    let (own, members): (_, &[Field]) = match (global.storage, global.ty.element(), stage) {
        (Storage::Output, _, Stage::Vertex) | (Storage::Input, _, Stage::Fragment) => {
            (Some(Slot::Varying(&global.name)), &[])
        }
        (Storage::Uniform, ..) => (Some(Slot::Uniform(&global.name)), &[]),
        (Storage::Block { named, .. }, Type::Struct(block), _) => {
            (Some(Slot::Block(&block.name)), if named { &[] } else { &block.fields })
        }
        _ => (None, &[]),
    };
    let members = members.iter().map(|member| (Slot::Uniform(&member.name), member.span));
    own.map(|slot| (slot, global.span)).into_iter().chain(members)
}

impl Linker<'_> {
    fn match_globals(&mut self) {
        let (vertex, fragment) = (self.vertex.shader, self.fragment.shader);
        let offered: FxHashMap<_, _> = (vertex.globals.iter())
            .flat_map(|global| slots(global, Stage::Vertex).map(move |(slot, span)| (slot, (global, span))))
            .collect();
        for global in &fragment.globals {
            for (slot, span) in slots(global, Stage::Fragment) {
                let is_varying = matches!(slot, Slot::Varying(_));
                // Chromium drops a varying that the fragment shader never mentions before it links.
                if is_varying && !self.fragment.uses(global) || self.problems.len() == limits::SHADER_PROBLEMS {
                    continue;
                }
                let Some(&(other, other_span)) = offered.get(&slot) else {
                    if is_varying {
                        self.problems.push(self.missing_varying(global));
                    }
                    continue;
                };
                let (kind, name, difference) = match slot {
                    Slot::Varying(name) => ("varying", name, self.varyings(other, global)),
                    Slot::Uniform(name) => ("uniform", name, self.uniforms(other, global)),
                    Slot::Block(name) => ("uniform block", name, blocks(other, global)),
                };
                if let Some(Difference { path, sides: [in_vertex, in_fragment] }) = difference {
                    let subject =
                        if path.is_empty() { format!("the {kind} `{name}`") } else { format!("`{name}{path}`") };
                    let message = format!(
                        "{subject} is {in_vertex} in the vertex shader, but {in_fragment} in the fragment shader"
                    );
                    let mut problem = Problem::new(Code::Link, fragment.place(global, span), message);
                    problem.label(vertex.place(other, other_span), "declared here in the vertex shader");
                    self.problems.push(problem);
                    break;
                }
            }
        }
    }

    fn missing_varying(&self, input: &Declared<Global>) -> Problem {
        let message =
            format!("the fragment shader reads the varying `{}`, which the vertex shader does not declare", input.name);
        let mut problem = Problem::new(Code::Link, self.fragment.declaration(input), message);
        let outputs = self.vertex.shader.globals.iter().filter(|global| global.storage == Storage::Output);
        let unread = outputs.filter(|output| self.fragment.shader.global(&output.name).is_none());
        let names: Vec<_> = unread.map(|output| output.name.as_str()).collect();
        let similar = suggest::nearest(&input.name, names.iter().copied());
        let uses = self.fragment.shader.accesses().filter(|(access, _)| access.global.name == input.name);
        let places: Vec<_> = uses.map(|(_, place)| place).chain([problem.place.clone()]).collect();
        problem.fixes.extend(suggest::Guess::new(&input.name, names).iter().flat_map(|guess| guess.fixes(&places)));
        match self.vertex.shader.global(similar.unwrap_or(&input.name)) {
            Some(other) if similar.is_some() => problem
                .label(self.vertex.declaration(other), format!("the vertex shader has `{}`", other.name))
                .help("give it the same name in both stages"),
            Some(other) => problem.label(self.vertex.declaration(other), "in the vertex shader, this is not a varying"),
            None => problem
                .label(self.vertex.main(), "the vertex shader should write it here")
                .help("declare it in the vertex shader too, under the same conditions"),
        };
        problem
    }

    fn varyings(&self, output: &Global, input: &Global) -> Option<Difference> {
        let is_es100 = self.vertex.shader.version == Version::Es100;
        let invariant = [self.vertex.is_invariant(&output.name), self.fragment.is_invariant(&input.name)];
        types([output, input].map(|global| (&global.ty, None)), false)
            .or_else(|| flag([output, input].map(|global| global.interpolation == Interpolation::Flat), "`flat`"))
            .or_else(|| flag(invariant.map(|invariant| invariant && is_es100), "`invariant`"))
    }

    fn uniforms(&self, first: &Global, second: &Global) -> Option<Difference> {
        let holders =
            [first, second].map(|global| matches!(global.storage, Storage::Block { .. }).then_some(&global.name));
        if holders[0] != holders[1] {
            let sides =
                holders.map(|block| block.map_or("in no block".into(), |block| format!("in the block `{block}`")));
            return Some(Difference { path: String::new(), sides });
        }
        if holders[0].is_some() {
            return None;
        }
        let both_used = self.vertex.uses(first) && self.fragment.uses(second);
        types([first, second].map(|global| (&global.ty, global.precision)), both_used)
    }

    fn match_builtins(&mut self) {
        use BuiltinVariable::*;
        let mut refuse = |input: &Global, message: String| {
            let place = self.fragment.shader.first_use(|global| global.name == input.name);
            let mut problem = Problem::new(Code::Link, place.unwrap_or_else(|| self.fragment.main()), message);
            problem.label(self.vertex.main(), "in the vertex shader");
            self.problems.push(problem);
        };
        for (input, output) in [(FragCoord, "gl_Position"), (PointCoord, "gl_PointSize")] {
            let Some(input) = self.fragment.builtin(input) else { continue };
            if self.fragment.is_invariant(&input.name) && !self.vertex.is_invariant(output) {
                refuse(input, format!("`{}` is `invariant`, so `{output}` must be too", input.name));
            }
        }
        for input in [ClipDistance, CullDistance].into_iter().filter_map(|variable| self.fragment.builtin(variable)) {
            if self.vertex.builtins.iter().all(|output| output.name != input.name) {
                refuse(
                    input,
                    format!("the fragment shader reads `{}`, which the vertex shader does not write", input.name),
                );
            }
        }
        if self.vertex.shader.views.is_some() && !self.fragment.shader.extensions.has(Extension::Multiview) {
            let message =
                "the vertex shader has `num_views`, so this one needs `#extension GL_OVR_multiview2 : require`";
            let mut problem = Problem::new(Code::Link, self.fragment.main(), message);
            problem.label(self.vertex.main(), "in the vertex shader");
            self.problems.push(problem);
        }
    }
}

/// How something differs between the vertex and the fragment shader.
struct Difference {
    /// The fields that lead to it, each after a dot.
    path: String,
    sides: [String; 2],
}

fn differ<T: PartialEq>(sides: [T; 2], describe: impl Fn(T) -> String) -> Option<Difference> {
    (sides[0] != sides[1]).then(|| Difference { path: String::new(), sides: sides.map(describe) })
}

fn flag(sides: [bool; 2], name: &str) -> Option<Difference> {
    differ(sides, |set| if set { name.into() } else { format!("not {name}") })
}

fn blocks(first: &Global, second: &Global) -> Option<Difference> {
    let storages = [first.storage, second.storage];
    flag(storages.map(|storage| matches!(storage, Storage::Block { named: true, .. })), "given an instance name")
        .or_else(|| {
            flag(storages.map(|storage| matches!(storage, Storage::Block { row_major: true, .. })), "`row_major`")
        })
        .or_else(|| types([(&first.ty, None), (&second.ty, None)], true))
}

/// Structs match by their names and fields, because each stage has its own definition.
fn types(sides: [(&Type, Option<Precision>); 2], precision_counts: bool) -> Option<Difference> {
    let [(first, _), (second, _)] = sides;
    let named = || Difference { path: String::new(), sides: [first, second].map(|ty| format!("`{ty}`")) };
    let (Type::Struct(one), Type::Struct(other)) = (first.element(), second.element()) else {
        if first != second {
            return Some(named());
        }
        if !precision_counts || first.has_sampler() {
            return None;
        }
        let precisions = sides.map(|(_, precision)| precision);
        return differ(precisions, |precision| precision.map(|precision| format!("`{precision}`")).unwrap_or_default());
    };
    if one.name != other.name || first.length() != second.length() {
        return Some(named());
    }
    let names = [one, other].map(|definition| definition.fields.iter().map(|field| &field.name).collect::<Vec<_>>());
    differ(names, |names| format!("made of {}", suggest::listed(names))).or_else(|| {
        one.fields.iter().zip(&other.fields).find_map(|(a, b)| {
            let order = [a, b]
                .map(|field| field.row_major && matches!(field.ty.element(), Type::Matrix { .. } | Type::Struct(_)));
            let inner = types([a, b].map(|field| (&field.ty, field.precision)), precision_counts);
            let inner = inner.or_else(|| flag(order, "`row_major`"))?;
            Some(Difference { path: format!(".{}{}", a.name, inner.path), ..inner })
        })
    })
}
