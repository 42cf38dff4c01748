//! Compiles, links and translates complete shaders.

use super::fault::{Key, Program};
use super::translate::{Translation, Translator};
use crate::base::stage::{Stage, Stages};
use crate::base::variant::Variant;
use crate::glsl::{self, Compiled, Compiler, Problem, Shader, WebGl};
use crate::graft::Graft;
use crate::library::Setup;
use crate::lower::lower;
use crate::project::Target;

/// Judges programs for a set of targets. Its threads share what programs have in common.
pub struct Checker<'a> {
    pub compiler: &'a Compiler,
    pub targets: Vec<Target>,
    pub progress: &'a dyn Progress,
    translator: Translator,
}

/// Hears how much of the work is done.
pub trait Progress: Sync {
    fn expect(&self, _variants: usize) {}
    fn advance(&self) {}
}

impl Progress for () {}

/// The text of a program, or of a lone stage, and the context that it is meant for.
#[derive(Clone, Copy)]
pub struct Texts<'a> {
    pub stages: Stages<Option<&'a str>>,
    pub webgl: WebGl,
}

pub struct Verdict {
    pub compiled: Stages<Option<Compiled>>,
    pub problems: Vec<Problem>,
    /// Present if it was asked for, and the program has one.
    pub translation: Option<Translation>,
}

impl<'a> Checker<'a> {
    pub fn new(compiler: &'a Compiler, targets: Vec<Target>, progress: &'a dyn Progress) -> Self {
        Checker { compiler, targets, progress, translator: Translator::default() }
    }

    /// Keeps the translations that it judges, as far as there is room, for the build to emit.
    pub fn for_build(self) -> Self {
        Checker { translator: Translator::keeping(), ..self }
    }

    /// Judges a program, or a lone stage. With `keep`, the verdict has the translation.
    pub fn judge(&self, Texts { stages, webgl }: Texts, keep: bool) -> Verdict {
        let compiled = Stages::from_fn(|stage| stages[stage].map(|text| self.compiler.compile_in(webgl, stage, text)));
        let mut problems: Vec<_> =
            compiled.iter().flat_map(|(_, compiled)| compiled).flat_map(|c| c.problems.clone()).collect();
        let mut translation = None;
        if problems.is_empty() {
            match self.link_and_translate(&compiled, keep) {
                Ok(translated) => translation = translated,
                Err(found) => problems = found,
            }
        }
        Verdict { compiled, problems, translation }
    }

    /// The faults that another graft has in the program that matches `setup`.
    pub(super) fn fault_keys(&self, graft: &Graft, variant: &Variant, setup: &Setup) -> Vec<Key> {
        let setups = graft.setups(variant).unwrap_or_default();
        let matching = setups.iter().find(|other| other.side == setup.side);
        matching.map(|setup| self.keys_of(graft, variant, setup)).unwrap_or_default()
    }

    /// The faults that a graft has with this very setup.
    pub(super) fn keys_of(&self, graft: &Graft, variant: &Variant, setup: &Setup) -> Vec<Key> {
        let program = Program::assemble(graft, variant, setup);
        let faults = program.map(|program| program.faults(&self.judge(program.texts(), false)));
        faults.into_iter().flatten().map(|fault| fault.key).collect()
    }

    fn link_and_translate(
        &self,
        compiled: &Stages<Option<Compiled>>,
        keep: bool,
    ) -> Result<Option<Translation>, Vec<Problem>> {
        let shaders = compiled.as_ref().map(|compiled| compiled.as_ref().and_then(|compiled| compiled.shader.clone()));
        let program = glsl::link(shaders)?;
        if !self.targets.iter().any(|target| target.is_translated()) {
            if !keep {
                return Ok(None);
            }
            // The manifest describes the program where it can, but GLSL alone asks only for WebGL's word.
            return Ok(lower(program)
                .ok()
                .map(|lowered| Translation { interface: lowered.interface, files: Vec::new() }));
        }
        let lowered = lower(program)?;
        let (mut files, mut problems) = (Vec::new(), Vec::new());
        for (stage, compiled) in compiled.iter().filter_map(|(stage, compiled)| Some((stage, compiled.as_ref()?))) {
            match self.translator.translate(&lowered, (stage, compiled.fingerprint), &self.targets, keep) {
                Ok(written) => files.extend(written),
                Err(found) => problems.extend(found),
            }
        }
        if problems.is_empty() {
            Ok(keep.then_some(Translation { interface: lowered.interface, files }))
        } else {
            Err(problems)
        }
    }
}

impl Verdict {
    /// Both stages, if both compile.
    pub fn shaders(&self) -> Option<Stages<&Shader>> {
        Stages::try_from_fn(|stage| {
            self.compiled[stage].as_ref().and_then(|compiled| compiled.shader.as_deref()).ok_or(())
        })
        .ok()
    }

    /// Whether conditionals leave this byte of a stage's text active.
    pub fn is_live(&self, stage: Stage, offset: usize) -> bool {
        self.compiled[stage].as_ref().is_some_and(|compiled| compiled.is_live(offset))
    }
}

impl Compiled {
    pub fn is_live(&self, offset: usize) -> bool {
        self.live.get(self.live.partition_point(|live| live.end <= offset)).is_some_and(|live| live.start <= offset)
    }
}
