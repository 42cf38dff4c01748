//! Answers a library's requests for programs, through the same stages as `build`.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use super::memo::Memo;
use super::scene::Mesh;
use super::{Module, Shaders, Translated, Via};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::{Owner, Source};
use crate::base::stage::Stages;
use crate::base::variant::Variant;
use crate::check::Translation;
use crate::check::{self, Checker, Texts};
use crate::glsl::{Compiler, Problem, WebGl};
use crate::graft::Graft;
use crate::library::{Pass, Setup, Subject};
use crate::project::Target;

/// Checks and translates complete shaders, each pair once.
pub struct Translator {
    pub via: Via,
    compiler: Compiler,
    programs: Memo<Stages<u128>, Result<Arc<Translated>, Vec<Problem>>>,
}

impl Translator {
    pub fn new(via: Via) -> Translator {
        Translator { via, compiler: Compiler::default(), programs: Memo::default() }
    }

    /// How many different programs it has been asked for.
    pub fn count(&self) -> usize {
        self.programs.len()
    }

    fn checker(&self) -> Checker<'_> {
        let target = match self.via {
            Via::Wgsl => Target::Wgsl,
            Via::Spirv => Target::Spirv,
        };
        Checker::new(&self.compiler, vec![target], &())
    }

    pub fn translate(&self, texts: Stages<&str>) -> Result<Arc<Translated>, Vec<Problem>> {
        self.programs.get(texts.map(|text| xxh3_128(text.as_bytes())), || {
            let verdict = self.checker().judge(Texts { stages: texts.map(Some), webgl: WebGl::default() }, true);
            let Translation { interface, files } = verdict.translation.ok_or(verdict.problems)?;
            let modules = Stages::from_fn(|stage| {
                let (_, _, bytes) = files.iter().find(|file| file.1 == stage).expect("each stage has its file");
                match self.via {
                    Via::Wgsl => Module::Wgsl(String::from_utf8_lossy(bytes).into_owned()),
                    Via::Spirv => Module::Spirv(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()),
                }
            });
            Ok(Arc::new(Translated { interface, modules }))
        })
    }
}

/// The grafts of the meshes of one picture.
pub struct Cast {
    translator: Arc<Translator>,
    grafts: FxHashMap<(Role, Pass), Arc<Graft>>,
    /// The programs that have been handed out for the colour pass.
    used: Mutex<FxHashMap<Role, Vec<Arc<Translated>>>>,
}

/// A material's name, and one of its bases.
type Role = (String, Option<String>);

fn role(mesh: &Mesh) -> Role {
    (mesh.material.clone(), mesh.base.clone())
}

impl Cast {
    pub fn new(translator: Arc<Translator>) -> Cast {
        Cast { translator, grafts: FxHashMap::default(), used: Mutex::default() }
    }

    pub fn add(&mut self, mesh: &Mesh, graft: Arc<Graft>) {
        self.grafts.insert((role(mesh), graft.subject.pass), graft);
    }

    /// The programs of a mesh's material so far. A library need not ask again for a mesh like an earlier one.
    pub fn programs_of(&self, mesh: &Mesh) -> Vec<Arc<Translated>> {
        self.used.lock().unwrap().get(&role(mesh)).cloned().unwrap_or_default()
    }
}

impl Shaders for Cast {
    fn subject(&self, mesh: &Mesh, pass: Pass) -> Option<Subject> {
        let mut subject = self.grafts.get(&(role(mesh), pass))?.subject.clone();
        subject.defines.extend(mesh.defines.clone());
        Some(subject)
    }

    fn program(&self, mesh: &Mesh, pass: Pass, setup: &Setup) -> Result<Arc<Translated>> {
        let graft = &self.grafts[&(role(mesh), pass)];
        let setup = graft.with_raw_defines(setup.clone(), &mesh.defines);
        let variant = Variant { defines: mesh.defines.clone(), ..Variant::default() };
        let assembled = check::Program::assemble(graft, &variant, &setup)?;
        let program = self.translator.translate(assembled.shaders.as_ref().map(|shader| shader.text.as_str()));
        let program = program.map_err(|_| {
            let checker = self.translator.checker();
            let mut diagnostics =
                check::diagnose_program(&assembled, &checker.judge(assembled.texts(), true), &checker);
            // The scene settles the variant, and this one has only its defines.
            diagnostics.iter_mut().for_each(|diagnostic| diagnostic.context.variant = None);
            Error { diagnostics }
        })?;
        let mut used = self.used.lock().unwrap();
        let used = used.entry(role(mesh)).or_default();
        if pass == Pass::Color && !used.iter().any(|other| Arc::ptr_eq(other, &program)) {
            used.push(program.clone());
        }
        Ok(program)
    }

    fn library_program(&self, text: Stages<&str>) -> Result<Arc<Translated>> {
        self.translator.translate(text).map_err(|problems| {
            let diagnose = |Problem { message, place, .. }| {
                let source =
                    Source::new(format!("<the library's {} shader>", place.stage), text[place.stage], Owner::Generated);
                Diagnostic::new(Code::Render, "the scene needs a shader of the library's own that cannot be translated")
                    .label(source.span(place.range), message)
            };
            Error { diagnostics: problems.into_iter().map(diagnose).collect() }
        })
    }
}
