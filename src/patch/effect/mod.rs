//! Effects: one GLSL file with named slots, and no chunk names.
//!
//! An effect is read and checked with no library in sight, so a slip in it is one error in the user's own terms:
//!
//! 1. `tokens` brings in its files and runs the preprocessor. No macro is left to meet the library's.
//! 2. `items` cuts the tokens into declarations, and `interface` makes those with our own words into plain GLSL.
//! 3. `whole` compiles both stages as one, and from that tree `reach` and `hooks` learn what each slot uses.
//! 4. `private` gives its names a prefix, and compiles each stage alone, under that stage's rules.
//!
//! `glue` then writes the edits that call its slots from one program of a library.

mod attributes;
mod faults;
mod glue;
mod hooks;
mod interface;
mod items;
mod names;
mod pragmas;
mod private;
mod reach;
mod shadow;
mod slots;
mod tokens;
mod uniforms;
mod variables;
mod warnings;
mod whole;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use self::glue::{guarded_name, idle_parts};
pub use self::hooks::Hook;
pub use self::names::{Prefix, unmask, unmasked};
use self::pragmas::Pragmas;
pub use self::shadow::stale_discards;
pub use self::slots::{Field, PREDEFINED, Slot, predefinitions};
pub use self::tokens::Parameter;
pub use self::variables::{Role, Variable};
use self::whole::Whole;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::{Source, Span};
use crate::base::stage::Stages;
use crate::base::traced::Traced;
use crate::base::variant::Setting;
use crate::glsl::{self, Compiler, Shader};

/// An effect that is valid on its own.
#[derive(Debug)]
pub struct Effect {
    pub source: Arc<Source>,
    /// Both stages in one tree, with the names as written. Attributes and varyings are plain globals in it.
    pub whole: Unit,
    /// For each stage that has a slot, a complete shader of what its slots reach, with private names.
    pub stages: Stages<Option<Unit>>,
    /// The slots that it defines, in the order in which they run.
    pub hooks: Vec<Hook>,
    pub variables: Vec<Variable>,
    /// The distance of `#pragma normals`.
    pub normals: Option<(f32, Span)>,
    pub needs: Vec<(String, Setting, Span)>,
    /// Those of the material's parameters that it mentions.
    pub parameters: Vec<String>,
    pub warnings: Vec<Diagnostic>,
    prefix: Prefix,
    /// One for each top-level declaration.
    pieces: Vec<Piece>,
}

/// A valid shader, and the text whose bytes its places count.
#[derive(Debug)]
pub struct Unit {
    pub text: Traced,
    pub shader: Arc<Shader>,
}

#[derive(Debug)]
enum Piece {
    Definition(Traced),
    /// Indices into [`Effect::variables`].
    Variables(std::ops::Range<usize>),
}

/// A top-level declaration, with private names.
pub enum Part<'a> {
    /// A struct, constants, plain globals, a prototype or a function.
    Definition(&'a Traced),
    /// Each target declares these in its own way.
    Variable(&'a Variable),
}

impl Effect {
    /// Reads effect `number`, counted from 1, of the material whose private names have the prefix `shared`.
    pub fn read(
        source: Arc<Source>,
        place: (&Prefix, usize),
        parameters: &[Parameter],
        files: &Files,
    ) -> Result<Effect> {
        // What a glslify module declares has another name from the start.
        let as_written = |diagnostics: Vec<Diagnostic>| diagnostics.into_iter().map(unmasked).collect();
        match Effect::read_masked(source, place, parameters, files) {
            Ok(effect) => Ok(Effect { warnings: as_written(effect.warnings), ..effect }),
            Err(error) => Err(crate::Error { diagnostics: as_written(error.diagnostics) }),
        }
    }

    fn read_masked(
        source: Arc<Source>,
        (shared, number): (&Prefix, usize),
        parameters: &[Parameter],
        files: &Files,
    ) -> Result<Effect> {
        let prefix = shared.of_effect(number);
        let tokens::Read { mut tokens, parameters } = tokens::read(&source, parameters, files)?;
        let Pragmas { normals, needs } = Pragmas::take_from(&mut tokens)?;
        let mut items = items::split(&tokens)?;
        items::drop_unused_of_packages(&mut items);

        let compiler = Compiler::default();
        let whole = Whole::compile(items, &compiler)?;
        let variables = variables::read(&whole, shared, &prefix)?;
        let mut hooks = hooks::find(&whole, &variables, &prefix)?;
        if let Some((_, pragma)) = &normals {
            hooks::follow_with_normals(&mut hooks, pragma)?;
        }
        let mut effect = Effect {
            pieces: private::pieces(&whole, &variables, &prefix),
            warnings: warnings::find(&whole, &hooks, &variables, normals.as_ref().map(|(_, pragma)| pragma), &source),
            source,
            whole: Unit { text: whole.text.clone(), shader: whole.shader.clone() },
            stages: Stages::default(),
            hooks,
            variables,
            normals,
            needs,
            parameters,
            prefix,
        };
        effect.stages = Stages::try_from_fn(|stage| private::compile(&effect, stage, &compiler))?;
        Ok(effect)
    }

    pub fn hook(&self, slot: Slot) -> Option<&Hook> {
        self.hooks.iter().find(|hook| hook.slot == slot)
    }

    /// What these slots of one stage reach, in the order written.
    pub fn parts(&self, slots: &[Slot]) -> Vec<Part<'_>> {
        let (mut items, mut variables) = (BTreeSet::<usize>::new(), BTreeSet::<usize>::new());
        for hook in self.hooks.iter().filter(|hook| slots.contains(&hook.slot)) {
            items.extend(&hook.reach.items);
            variables.extend(hook.reach.variables.keys());
        }
        let mut parts = Vec::new();
        for (index, piece) in self.pieces.iter().enumerate() {
            match piece {
                Piece::Definition(text) if items.contains(&index) => parts.push(Part::Definition(text)),
                Piece::Definition(_) => {}
                Piece::Variables(range) => {
                    let reached = variables.range(range.clone());
                    parts.extend(reached.map(|&index| Part::Variable(&self.variables[index])));
                }
            }
        }
        parts
    }

    /// A type of [`Effect::whole`] as the stages spell it.
    pub fn private_type(&self, ty: &glsl::Type) -> String {
        match ty.element() {
            glsl::Type::Struct(_) => self.prefix.private(&ty.to_string()),
            glsl::Type::Sampler(_) => format!("highp {ty}"),
            _ => ty.to_string(),
        }
    }
}
