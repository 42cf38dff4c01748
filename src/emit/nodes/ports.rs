//! The ports of one stage of an effect, and the functions that the runtime calls.

use serde::Serialize;

use super::PREFIX;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::stage::Stage;
use crate::glsl::{BuiltinVariable, Global, Name, Scalar, Storage, Type};
use crate::patch::effect::{Effect, Hook, Role, Variable};

/// The `Input` of `runtime/types.d.ts`: a port that is filled before `start`.
#[derive(Serialize)]
pub struct Input {
    source: &'static str,
    name: String,
    /// Without the prefix.
    port: String,
    #[serde(rename = "type")]
    ty: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flat: bool,
}

pub struct Ports<'a> {
    effect: &'a Effect,
    stage: Stage,
    pub inputs: Vec<Input>,
    /// The name that each attribute, predefined uniform and built-in variable has, and the private one that it gets.
    pub renames: Vec<(Name, String)>,
    declarations: String,
    on_start: String,
    /// Hands on the varyings, after each slot of the vertex stage.
    after_slot: String,
}

impl<'a> Ports<'a> {
    pub fn new(effect: &'a Effect, stage: Stage) -> Result<Ports<'a>> {
        let (inputs, renames, declarations, on_start, after_slot) = Default::default();
        let mut ports = Ports { effect, stage, inputs, renames, declarations, on_start, after_slot };
        for (index, variable) in effect.variables.iter().enumerate() {
            let Some(global) = ports.global(stage, variable) else { continue };
            match variable.role {
                Role::Attribute if matches!(global.ty, Type::Matrix { .. }) => {
                    let fault =
                        Diagnostic::new(Code::Untranslatable, "WebGPURenderer has no attribute that is a matrix");
                    return Err(fault.at(variable.span.clone()).help("declare one attribute for each column").into());
                }
                // three.js writes an attribute's name into its WGSL as it is.
                Role::Attribute if naga::keywords::wgsl::RESERVED.contains(&variable.name.as_str()) => {
                    let fault =
                        Diagnostic::new(Code::Untranslatable, format!("`{}` is reserved in WGSL", variable.name));
                    return Err(fault
                        .at(variable.span.clone())
                        .help("rename the attribute, in the geometry too")
                        .into());
                }
                Role::Attribute => ports.input("attribute", &variable.name, global),
                Role::Predefined => ports.input("predefined", &variable.name, global),
                Role::Varying { flat } if Stage::ALL.iter().all(|it| ports.global(*it, variable).is_some()) => {
                    ports.varying(index, global, flat);
                }
                Role::Varying { .. } | Role::Uniform { .. } => {}
            }
        }
        ports.built_in_variables()?;
        Ok(ports)
    }

    pub fn on_start(&mut self, statement: &str) {
        self.on_start += statement;
        self.on_start += "\n";
    }

    /// What stands before the effect's own code.
    pub fn declarations(&self) -> String {
        let mut text = self.declarations.clone();
        for hook in self.hooks() {
            for field in hook.slot.fields().iter().filter(|field| hook.reads(field.name)) {
                text += &format!("{} {};\n", field.ty, field_port(hook, field.name));
            }
        }
        text
    }

    /// What stands after it.
    pub fn functions(&self) -> String {
        let mut text = format!("void {PREFIX}start() {{\n{}}}\n", self.on_start);
        for hook in self.hooks() {
            text += &format!("void {PREFIX}run_{}() {{\n{} it;\n", hook.slot.function(), hook.structure);
            for field in hook.slot.fields().iter().filter(|field| hook.reads(field.name)) {
                text += &format!("it.{} = {};\n", field.name, field_port(hook, field.name));
            }
            text += &self.effect.call(hook, "it");
            for field in hook.slot.fields().iter().filter(|field| hook.writes(field.name)) {
                text += &format!("{} = it.{};\n", field_port(hook, field.name), field.name);
            }
            text += &format!("{}}}\n", self.after_slot);
        }
        text
    }

    /// A `main` that reaches all of those.
    pub fn main(&self) -> String {
        let calls: String = self.hooks().map(|hook| format!("{PREFIX}run_{}(); ", hook.slot.function())).collect();
        format!("void main() {{ {PREFIX}start(); {calls}}}\n")
    }

    fn hooks(&self) -> impl Iterator<Item = &Hook> {
        self.effect.hooks.iter().filter(|hook| hook.slot.stage() == self.stage)
    }

    fn global(&self, stage: Stage, variable: &Variable) -> Option<&'a Global> {
        Some(self.effect.stages[stage].as_ref()?.shader.global(&variable.private)?)
    }

    fn input(&mut self, source: &'static str, name: &str, global: &Global) {
        let port = format!("input{}_port", self.inputs.len());
        self.declarations += &format!("{} {PREFIX}{port};\n", global.ty);
        let variable = format!("{PREFIX}input{}_value", self.inputs.len());
        if matches!(global.storage, Storage::Builtin(_)) {
            self.declarations += &format!("{} {variable};\n", global.ty);
        }
        self.on_start(&format!("{variable} = {PREFIX}{port};"));
        self.renames.push((global.name.clone(), variable));
        self.inputs.push(Input { source, name: name.to_owned(), port, ty: global.ty.to_string(), flat: false });
    }

    /// TSL passes scalars and vectors, so anything larger goes in parts.
    fn varying(&mut self, index: usize, global: &Global, flat: bool) {
        let mut parts = Vec::new();
        add_parts(global.name.to_string(), &global.ty, &mut parts);
        for (number, (part, ty)) in parts.into_iter().enumerate() {
            let port = format!("varying{index}_{number}_port");
            self.declarations += &format!("{ty} {PREFIX}{port};\n");
            if self.stage == Stage::Vertex {
                self.after_slot += &format!("{PREFIX}{port} = {part};\n");
                continue;
            }
            self.on_start(&format!("{part} = {PREFIX}{port};"));
            let flat = flat || ty.scalar() != Some(Scalar::Float);
            self.inputs.push(Input { source: "varying", name: String::new(), port, ty: ty.to_string(), flat });
        }
    }

    fn built_in_variables(&mut self) -> Result<()> {
        use BuiltinVariable::{FragCoord, FrontFacing, InstanceId, PointCoord, VertexId};

        let code = self.effect.stages[self.stage].as_ref().expect("ports are made for a stage that has code");
        for (access, place) in code.shader.accesses() {
            let global = &access.global;
            match global.storage {
                Storage::Builtin(_) if self.inputs.iter().any(|input| input.name == global.name) => {}
                Storage::Builtin(FragCoord | FrontFacing | PointCoord | VertexId | InstanceId) => {
                    self.input("predefined", &global.name, global);
                }
                Storage::Builtin(_) => {
                    let message = format!("an effect cannot use `{}` on WebGPURenderer", global.name);
                    let span = code.text.origin(place.range).expect("a name is not empty");
                    return Err(Diagnostic::new(Code::Untranslatable, message).at(span).into());
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn field_port(hook: &Hook, field: &str) -> String {
    format!("{PREFIX}{}_{field}", hook.slot.function())
}

/// The GLSL and the type of each scalar and vector in a value.
fn add_parts(value: String, ty: &Type, parts: &mut Vec<(String, Type)>) {
    match ty {
        Type::Matrix { columns, rows } => {
            let column = Type::Vector(Scalar::Float, *rows);
            parts.extend((0..*columns).map(|index| (format!("{value}[{index}]"), column.clone())));
        }
        Type::Array(element, length) => {
            for index in 0..*length {
                add_parts(format!("{value}[{index}]"), element, parts);
            }
        }
        Type::Struct(definition) => {
            for field in &definition.fields {
                add_parts(format!("{value}.{}", field.name), &field.ty, parts);
            }
        }
        _ => parts.push((value, ty.clone())),
    }
}
