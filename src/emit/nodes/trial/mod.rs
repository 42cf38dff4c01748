//! Tries a module on the user's own `WebGPURenderer`, with no GPU, and judges the whole programs that it builds.
//!
//! The runtime reaches into node materials, which three.js is free to change. This makes such a change an error of the
//! build, and not a blank page.

use std::any::Any;
use std::sync::Arc;

use include_dir::include_dir;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use rquickjs::{Function, Promise};
use serde::Deserialize;
use serde_json::json;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::stage::{Stage, Stages};
use crate::glsl::{self, Compiler, WebGl};
use crate::graft::Graft;
use crate::library::Base;
use crate::library::three::Three;
use crate::library::three::ask::{from_js, to_js};
use crate::library::three::package::{Package, Scripts};
use crate::library::three::sandbox::{Modules, Sandbox, import};
use crate::patch::effect::{Effect, Role, Slot, unmask};

static SCRIPTS: Scripts =
    Scripts { folder: "emit/nodes/trial/js", files: include_dir!("$CARGO_MANIFEST_DIR/src/emit/nodes/trial/js") };

/// The name by which the engine knows the module on trial.
const MODULE: &str = "the emitted module";

pub struct Trial<'a> {
    /// One of the material's, on the release to try.
    pub graft: &'a Graft,
    pub module: &'a str,
    pub bases: &'a [&'static Base],
    pub effects: &'a [&'a Effect],
    pub casts_shadow: bool,
}

/// What `js/index.js` gives.
#[derive(Deserialize)]
struct Drawn {
    programs: Vec<Built>,
    errors: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Built {
    base: String,
    text: Stages<String>,
    is_shadow: bool,
    is_lit: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum BackEnd {
    WebGpu,
    WebGl,
}

impl Trial<'_> {
    pub fn run(&self) -> Result<()> {
        let (webgpu, webgl) = rayon::join(|| self.run_on(BackEnd::WebGpu), || self.run_on(BackEnd::WebGl));
        webgpu.and(webgl)
    }

    fn run_on(&self, back_end: BackEnd) -> Result<()> {
        let Drawn { programs, errors } = self.draw(back_end)?;
        if let Some(error) = errors.first() {
            return Err(self.failure(back_end, None, error).into());
        }
        for base in self.bases {
            if !programs.iter().any(|built| built.base == base.name && !built.is_shadow) {
                return Err(self.failure(back_end, Some(base.name), "it builds no program").into());
            }
        }
        let compiler = Compiler::default();
        for built in &programs {
            let verdict = match back_end {
                BackEnd::WebGpu => Stage::ALL.into_iter().try_for_each(|stage| judge_wgsl(&built.text[stage])),
                BackEnd::WebGl => judge_glsl(&compiler, &built.text),
            };
            if let Err(reason) = verdict.and_then(|()| self.runs_every_slot(built)) {
                return Err(self.failure(back_end, Some(&built.base), &reason).into());
            }
        }
        Ok(())
    }

    fn draw(&self, back_end: BackEnd) -> Result<Drawn> {
        let library: &dyn Any = &*self.graft.catalog.library;
        let package = library.downcast_ref::<Three>().expect("only three.js has the target").package.clone();
        let script = package.serve(&SCRIPTS);
        let engine = Sandbox::new(Arc::new(WithModule { package, module: self.module.to_owned() }))?;

        let mut attributes = Vec::new();
        for variable in self.effects.iter().flat_map(|effect| &effect.variables) {
            if matches!(variable.role, Role::Attribute) {
                attributes.push((&variable.name, variable.ty.to_string()));
            }
        }
        let base = |base: &&Base| json!({ "name": base.name, "material": base.material, "object": base.object });
        let bases: Vec<_> = self.bases.iter().map(base).collect();
        let request = json!({ "bases": bases, "attributes": attributes, "isWgsl": back_end == BackEnd::WebGpu });
        let drawn = engine.run(|ctx| {
            let draw: Function = import(ctx, &script)?.get("draw")?;
            let drawing: Promise = draw.call((import(ctx, MODULE)?, to_js(ctx, &request)?))?;
            from_js(ctx, drawing.finish()?)
        });
        drawn.map_err(|failure| {
            let mut error = failure.or(Code::Library, &self.headline(back_end)).at(&self.graft.material.span);
            error.diagnostics.iter_mut().for_each(|diagnostic| diagnostic.help.push(HELP.to_owned()));
            error
        })
    }

    /// A method that a release has renamed is overridden in vain, and then the program is valid and unpatched.
    fn runs_every_slot(&self, built: &Built) -> Result<(), String> {
        if built.is_shadow && !self.casts_shadow {
            return Ok(());
        }
        for (position, effect) in self.effects.iter().enumerate() {
            for hook in &effect.hooks {
                let is_due = match hook.slot {
                    Slot::Vertex | Slot::World => true,
                    Slot::Surface => !built.is_shadow || hook.discard.is_some(),
                    Slot::Light => built.is_lit,
                    Slot::Finish => !built.is_shadow,
                };
                let name = hook.slot.function();
                if is_due && !built.text[hook.slot.stage()].contains(&format!("sg{position}_run_{name}();")) {
                    let program = if built.is_shadow { "shadow's program" } else { "program" };
                    return Err(format!("its {program} never calls `{name}`"));
                }
            }
        }
        Ok(())
    }

    fn headline(&self, back_end: BackEnd) -> String {
        let back_end = if back_end == BackEnd::WebGpu { "WebGPU" } else { "WebGL 2" };
        format!("the WebGPURenderer of {} cannot run this material on {back_end}", self.graft.catalog.library.name())
    }

    fn failure(&self, back_end: BackEnd, base: Option<&str>, reason: &str) -> Diagnostic {
        let message = format!("{}: {}", self.headline(back_end), unmask(reason));
        let mut failure = Diagnostic::new(Code::Library, message).at(self.graft.material.span.clone()).help(HELP);
        failure.context.base = base.map(String::from);
        failure
    }
}

const HELP: &str = "if this release has changed its node materials, upgrade shadergraft or use an earlier three.js";

fn judge_wgsl(text: &str) -> Result<(), String> {
    let module = naga::front::wgsl::parse_str(text).map_err(|error| error.message().to_owned())?;
    // three.js turns the analysis of uniformity off, as WebGL has none.
    let checks = ValidationFlags::all() - ValidationFlags::CONTROL_FLOW_UNIFORMITY;
    match Validator::new(checks, Capabilities::all()).validate(&module) {
        Ok(_) => Ok(()),
        Err(error) => {
            let first: &dyn std::error::Error = error.as_inner();
            let causes = std::iter::successors(Some(first), |error| error.source());
            Err(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
        }
    }
}

fn judge_glsl(compiler: &Compiler, text: &Stages<String>) -> Result<(), String> {
    let shaders = Stages::try_from_fn(|stage| {
        let compiled = compiler.compile_in(WebGl::TWO, stage, &text[stage]);
        compiled.shader.map(Some).ok_or(compiled.problems)
    });
    match shaders.and_then(glsl::link) {
        Ok(_) => Ok(()),
        Err(problems) => Err(problems[0].message.clone()),
    }
}

/// A package's modules, with the entry points for `WebGPURenderer`, and the one on trial.
struct WithModule {
    package: Arc<Package>,
    module: String,
}

impl Modules for WithModule {
    fn resolve(&self, importer: &str, specifier: &str) -> Result<String> {
        match specifier {
            MODULE => Ok(MODULE.to_owned()),
            "three/webgpu" => self.package.resolve(importer, "three/build/three.webgpu.js"),
            "three/tsl" => self.package.resolve(importer, "three/build/three.tsl.js"),
            _ => self.package.resolve(importer, specifier),
        }
    }

    fn load(&self, name: &str) -> Result<Vec<u8>> {
        if name == MODULE { Ok(self.module.clone().into_bytes()) } else { self.package.load(name) }
    }
}
