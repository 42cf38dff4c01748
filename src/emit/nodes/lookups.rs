//! Turns each kind of texture lookup in an effect into a function over the few that `runtime/textures.js` supplies.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::PREFIX;
use crate::base::stage::Stage;
use crate::glsl::{Builtin, Dimension, Level, Lookup, Sampler, Scalar, Type};

/// What the runtime can do with the texture of one unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Supplied {
    Sample,
    Bias,
    Level,
    Gradient,
    Fetch,
    Size,
}

/// The lookups of one stage of an effect.
pub struct Lookups {
    stage: Stage,
    /// The units that the stage's uniforms have.
    units: Vec<(u32, Sampler)>,
    /// One for each overload that is called, with its arguments' types and its result.
    calls: Vec<(Builtin, Vec<Type>, Type)>,
    /// What those need of the runtime, with the types of the arguments and the result.
    supplied: IndexMap<(u32, Supplied), (Vec<Type>, Type)>,
}

impl Lookups {
    pub fn new(stage: Stage, units: Vec<(u32, Sampler)>) -> Lookups {
        Lookups { stage, units, calls: Vec::new(), supplied: IndexMap::new() }
    }

    /// The name of the function that stands for a built-in one with these arguments.
    pub fn stand_in(&mut self, builtin: Builtin, arguments: Vec<Type>, result: Type) -> String {
        let call = (builtin, arguments, result);
        let number = self.calls.iter().position(|known| *known == call).unwrap_or(self.calls.len());
        if number == self.calls.len() {
            self.calls.push(call);
        }
        format!("{PREFIX}lookup{number}_call")
    }

    /// The GLSL of a struct for each of `samplers`, and of every stand-in.
    pub fn definitions(&mut self, samplers: &IndexSet<Sampler>) -> String {
        let mut text = String::new();
        for sampler in samplers {
            text += &format!("struct {} {{ int unit; }};\n", Type::Sampler(*sampler));
        }
        for (number, (builtin, arguments, result)) in self.calls.clone().into_iter().enumerate() {
            let Type::Sampler(sampler) = arguments[0] else { unreachable!("a lookup starts with a sampler") };
            let units: Vec<u32> = self.units.iter().filter(|(_, ty)| *ty == sampler).map(|(unit, _)| *unit).collect();
            text += &format!("{result} {PREFIX}lookup{number}_call({}) {{\n", parameters(&arguments));
            for (index, &unit) in units.iter().enumerate() {
                let value = match builtin {
                    Builtin::Texture(lookup) => self.texel(unit, sampler, lookup, &arguments, &result),
                    _ => self.size(unit, sampler, "p1"),
                };
                // The compiler of the driver knows the unit in nearly every call, and drops the tests.
                let test = if index + 1 < units.len() { format!("if (p0.unit == {unit}) ") } else { String::new() };
                text += &format!("{test}return {value};\n");
            }
            if units.is_empty() {
                text += &format!("return {result}(0);\n");
            }
            text += "}\n";
        }
        text
    }

    /// The unit and the kind of each lookup that the runtime has to supply.
    pub fn supplied(&self) -> Vec<(u32, Supplied)> {
        self.supplied.keys().copied().collect()
    }

    /// The name of each of those, and a definition to compile in its place.
    pub fn stubs(&self) -> impl Iterator<Item = (String, String)> {
        self.supplied.iter().map(|(&(unit, kind), (arguments, result))| {
            let name = supplied_name(unit, kind);
            let definition = format!("{result} {name}({}) {{ return {result}(0); }}\n", parameters(arguments));
            (name, definition)
        })
    }

    fn texel(&mut self, unit: u32, sampler: Sampler, lookup: Lookup, arguments: &[Type], result: &Type) -> String {
        let axes = if sampler.dimension == Dimension::D2 { 2 } else { 3 };
        let level_count = match lookup.level {
            Level::Implicit => 0,
            Level::Lod | Level::Fetch => 1,
            Level::Grad => 2,
        };
        let offset = 2 + level_count;
        let bias = offset + usize::from(lookup.offset);
        let scalar = if lookup.level == Level::Fetch { Scalar::Int } else { Scalar::Float };
        let point = Type::Vector(scalar, axes);

        let mut at = "p1".to_owned();
        if lookup.projected {
            at = format!("{point}(p1) / p1[{}]", arguments[1].components() - 1);
        }
        if lookup.offset {
            let padding = if sampler.dimension == Dimension::D2Array { ", 0" } else { "" };
            at += &format!(" + {point}(p{offset}{padding})");
            if lookup.level != Level::Fetch {
                let level = if lookup.level == Level::Lod { "int(p2)" } else { "0" };
                at += &format!(" / {point}({})", self.size(unit, sampler, level));
            }
        }
        let given = |index: usize| (format!("p{index}"), arguments[index].clone());
        let (kind, rest) = match lookup.level {
            // The vertex stage has no derivatives to find a level with.
            Level::Implicit if self.stage == Stage::Vertex => (Supplied::Level, vec![("0.0".to_owned(), Type::FLOAT)]),
            Level::Implicit if bias < arguments.len() => (Supplied::Bias, vec![given(bias)]),
            Level::Implicit => (Supplied::Sample, Vec::new()),
            Level::Lod => (Supplied::Level, vec![given(2)]),
            Level::Fetch => (Supplied::Fetch, vec![given(2)]),
            Level::Grad => (Supplied::Gradient, vec![given(2), given(3)]),
        };
        self.call(unit, kind, [vec![(at, point)], rest].concat(), result.clone())
    }

    fn size(&mut self, unit: u32, sampler: Sampler, level: &str) -> String {
        let axes = if matches!(sampler.dimension, Dimension::D2 | Dimension::Cube) { 2 } else { 3 };
        self.call(unit, Supplied::Size, vec![(level.to_owned(), Type::INT)], Type::Vector(Scalar::Int, axes))
    }

    fn call(&mut self, unit: u32, kind: Supplied, arguments: Vec<(String, Type)>, result: Type) -> String {
        let (values, types): (Vec<String>, Vec<Type>) = arguments.into_iter().unzip();
        self.supplied.insert((unit, kind), (types, result));
        format!("{}({})", supplied_name(unit, kind), values.join(", "))
    }
}

fn supplied_name(unit: u32, kind: Supplied) -> String {
    let kind = serde_json::to_value(kind).expect("a name is JSON");
    format!("{PREFIX}unit{unit}_{}", kind.as_str().unwrap_or_default())
}

fn parameters(types: &[Type]) -> String {
    let parameters: Vec<_> = types.iter().enumerate().map(|(index, ty)| format!("{ty} p{index}")).collect();
    parameters.join(", ")
}
