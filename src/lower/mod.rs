//! Lowers checked GLSL ES to naga's IR: only what `main` reaches, with one layout for both stages.
//!
//! [`lower`] settles the layout, which is cheap. A stage's module is built and validated when a writer first asks for
//! it. The IR keeps to what WGSL can say, so that every one of naga's writers can take it.

mod builder;
mod builtin;
mod call;
mod constant;
mod construct;
mod entry;
mod expression;
mod function;
mod globals;
pub mod interface;
mod layout;
mod operator;
mod place;
mod reach;
mod statement;
mod std140;
#[cfg(test)]
mod tests;
mod texture;
mod types;
mod varyings;
pub(crate) mod write;

use std::error::Error;
use std::hash::Hash;
use std::sync::OnceLock;

use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

use self::builder::for_each_operand;
use self::interface::Interface;
use self::layout::Layout;
use self::reach::Reach;
use crate::base::diagnostic::Code;
use crate::base::stage::{Stage, Stages};
use crate::glsl::{Detail, LinkedProgram, Place, Problem};

/// The checks that writers must add. Indices are clamped in the IR, and WebGL fetches zero from outside a texture.
const BOUNDS_CHECKS: BoundsCheckPolicies = BoundsCheckPolicies {
    index: BoundsCheckPolicy::Unchecked,
    buffer: BoundsCheckPolicy::Unchecked,
    image_load: BoundsCheckPolicy::ReadZeroSkipWrite,
    binding_array: BoundsCheckPolicy::Unchecked,
};

/// A program, or a lone stage, that is ready for the writers.
pub(crate) struct Lowered {
    pub interface: Interface,
    layout: Layout,
    stages: Stages<Option<Reach>>,
    webgpu_modules: Stages<OnceLock<Result<Module, Vec<Problem>>>>,
}

/// One stage that naga has validated.
pub(crate) struct Module {
    pub ir: naga::Module,
    pub info: ModuleInfo,
}

/// The API whose conventions a module follows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Platform {
    /// Depth from 0 to 1, rows from the top, and no point size.
    WebGpu,
    OpenGl,
    /// WebGPU, inside a program that has its own entry point and always draws upright.
    Hosted,
}

/// Lays out the stages that are present.
pub(crate) fn lower(program: LinkedProgram) -> Result<Lowered, Vec<Problem>> {
    let stages = program.into_stages().map(|shader| shader.map(Reach::new));
    let (layout, interface) = Layout::new(&stages).map_err(|problem| vec![*problem])?;
    Ok(Lowered { interface, layout, stages, webgpu_modules: Stages::default() })
}

impl Lowered {
    /// The module of a stage that is present, for WebGPU and Vulkan.
    pub fn for_webgpu(&self, stage: Stage) -> Result<&Module, Vec<Problem>> {
        let module = self.webgpu_modules[stage].get_or_init(|| self.module(stage, Platform::WebGpu));
        module.as_ref().map_err(Vec::clone)
    }

    /// The module of a stage that is present, for OpenGL.
    pub fn for_opengl(&self, stage: Stage) -> Result<Module, Vec<Problem>> {
        self.module(stage, Platform::OpenGl)
    }

    /// Stages with equal keys translate to the same bytes. `fingerprint` is that of the compiled stage.
    pub fn stage_key(&self, stage: Stage, fingerprint: u128) -> u128 {
        let mut hasher = xxhash_rust::xxh3::Xxh3Default::new();
        (stage, fingerprint, self.interface.points).hash(&mut hasher);
        self.layout.hash_for(self.reach(stage), &self.interface, &mut hasher);
        hasher.digest128()
    }

    /// The problem of a stage that `target` cannot express, at `span` or else at `main`.
    pub fn refusal(&self, stage: Stage, span: Option<naga::Span>, target: &str, reason: &dyn Error) -> Vec<Problem> {
        let shader = &self.reach(stage).shader;
        let place = match span.and_then(naga::Span::to_range) {
            Some(range) => Place { stage, range },
            None => shader.place(shader.main(), shader.main().span),
        };
        // naga's outer errors only say which of its own handles is at fault.
        let cause = std::iter::successors(Some(reason), |&error| error.source()).last().unwrap_or(reason);
        let problem = untranslatable(place, format!("this function cannot be written as {target}: {cause}"));
        vec![Problem { detail: Detail::Lowering, ..problem }]
    }

    fn reach(&self, stage: Stage) -> &Reach {
        self.stages[stage].as_ref().expect("only a stage that was given is written")
    }

    fn module(&self, stage: Stage, platform: Platform) -> Result<Module, Vec<Problem>> {
        let ir = globals::Globals::new(self.reach(stage), &self.layout, &self.interface, platform).lower()?;
        // WebGL lets a shader sample and take derivatives under any condition.
        let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
        match Validator::new(checks, Capabilities::CLIP_DISTANCES).validate(&ir) {
            Ok(info) => Ok(Module { ir, info }),
            Err(error) => {
                let span = error.spans().next().map(|(span, _)| *span);
                Err(self.refusal(stage, span, "WGSL, SPIR-V or desktop GLSL", error.as_inner()))
            }
        }
    }
}

fn untranslatable(place: Place, message: impl Into<String>) -> Problem {
    Problem::new(Code::Untranslatable, place, message)
}
