//! The top of each stage: the effect's own code, and the declarations of its variables.
//!
//! It stands in front of all the library's chunks, so it sees only the prefix. What is declared later, or only in some
//! variants, reaches it through a global that `main` fills first.

use rustc_hash::FxHashSet;

use super::{Glue, Spot, guarded};
use crate::base::stage::{Stage, Stages};
use crate::base::traced::Traced;
use crate::glsl;
use crate::glsl::outline::{self, Qualifier};
use crate::library::slots::Attribute;
use crate::patch::effect::whole::generated;
use crate::patch::effect::{Part, Role, Slot, Variable};
use crate::patch::{Action, Edit, Global, Patches};

/// The attributes and uniforms that TOML patches declare, which an effect must not declare again.
pub(super) fn declared_by_patches(patches: &Patches, applies: impl Fn(&Edit) -> bool) -> FxHashSet<(Stage, String)> {
    let mut declared = FxHashSet::default();
    for (name, global) in &patches.declarations.globals {
        if let Global::Attribute(_) = global.value {
            declared.insert((Stage::Vertex, name.clone()));
        }
    }
    for edit in patches.edits().filter(|edit| applies(edit)) {
        for statement in edit.actions.iter().flat_map(|(_, glsl)| outline::variables(&glsl.text)) {
            // These are all that an effect declares under the names that were written.
            let stage = match statement.qualifier {
                Qualifier::Attribute => Stage::Vertex,
                Qualifier::Uniform => Stage::Fragment,
                Qualifier::Varying => continue,
            };
            if edit.stages.contains(&stage) {
                declared.extend(statement.names.iter().map(|(name, _)| (stage, name.to_string())));
            }
        }
    }
    declared
}

impl Glue<'_> {
    pub(super) fn define(&mut self) {
        let effect = self.effect;
        let parts = Stages::from_fn(|stage| {
            let slots = self.hooks.iter().map(|hook| hook.slot).filter(|slot| slot.stage() == stage);
            effect.parts(&slots.collect::<Vec<_>>())
        });
        let is_in = |stage, wanted: &Variable| {
            let mut parts: std::slice::Iter<Part> = parts[stage].iter();
            parts.any(|part| matches!(part, Part::Variable(variable) if variable.private == wanted.private))
        };
        for stage in Stage::ALL {
            let mut text = Traced::default();
            for part in &parts[stage] {
                match part {
                    Part::Definition(definition) => text.push(definition),
                    Part::Variable(variable) => {
                        self.declare(&mut text, stage, variable, is_in(Stage::Fragment, variable))
                    }
                }
            }
            if stage == Stage::Vertex {
                // A varying that nothing writes must still be declared here, or the stages would not link.
                let varyings = effect.variables.iter().filter(|variable| matches!(variable.role, Role::Varying { .. }));
                for varying in varyings.filter(|it| is_in(Stage::Fragment, it) && !is_in(Stage::Vertex, it)) {
                    self.declare(&mut text, stage, varying, true);
                }
            }
            if !text.is_empty() {
                self.prelude[stage].push(text);
            }
        }
    }

    fn declare(&mut self, text: &mut Traced, stage: Stage, variable: &Variable, is_in_fragment: bool) {
        let Variable { name, private, span, .. } = variable;
        let qualifier = match variable.role {
            Role::Uniform { .. } if !self.declared.insert((stage, private.clone())) => return,
            Role::Uniform { .. } => "uniform ",
            Role::Varying { flat: true } if is_in_fragment => "flat varying ",
            Role::Varying { flat: false } if is_in_fragment => "varying ",
            Role::Varying { .. } => "",
            // In `main`, an earlier effect may have hidden it behind a local of the same name.
            Role::Attribute if self.is_always_declared(variable) => {
                return text.push(&generated(&format!("#define {private} {name}\n")));
            }
            Role::Attribute => {
                self.copy_attribute(variable);
                ""
            }
            Role::Predefined if stage == Stage::Fragment && self.copy_matrix(variable) => "",
            Role::Predefined => return text.push(&generated(&format!("#define {private} {name}\n"))),
        };
        text.push_for(&format!("{qualifier}{} {private};\n", self.effect.private_type(&variable.ty)), span);
    }

    /// Whether this is an attribute that `vertex` may write, and that every prefix has with this type.
    fn is_always_declared(&self, Variable { name, ty, .. }: &Variable) -> bool {
        let forms = self.site.attributes.get(name).map(Vec::as_slice);
        Slot::Vertex.field(name).is_some()
            && matches!(forms, Some([Attribute { r#type, with: None }]) if *r#type == ty.to_string())
    }

    /// Declares an attribute where the prefix does not, and reads it as the type that the effect expects.
    fn copy_attribute(&mut self, variable: &Variable) {
        let Variable { name, private, ty, span, .. } = variable;
        let forms = self.site.attributes.get(name).map_or(&[][..], Vec::as_slice);
        let macros: Option<Vec<_>> = forms.iter().map(|form| form.with.as_ref()).collect();
        if let Some(macros) = macros
            && self.declared.insert((Stage::Vertex, name.clone()))
        {
            let tests: Vec<_> = macros.iter().map(|with| format!("defined( {with} )")).collect();
            let declaration = unless_any(&tests, &format!("attribute {ty} {name};\n"));
            self.prelude.vertex.push(Traced::standing_for(&guarded(&declared_guard(name), &declaration), span));
        }
        let mut code = format!("{private} = {name};\n");
        for Attribute { r#type, with } in forms.iter().rev().filter(|form| form.r#type != ty.to_string()) {
            let converted = format!("{private} = {};\n", converted(name, r#type, ty));
            // A later form may be the one whose macro is defined along with this one's.
            let earlier = forms.iter().take_while(|form| form.with != *with).filter_map(|form| form.with.as_ref());
            let excluded: String = earlier.map(|other| format!(" && ! defined( {other} )")).collect();
            code = match with {
                Some(with) => format!("#if defined( {with} ){excluded}\n{converted}#else\n{code}#endif\n"),
                None => converted,
            };
        }
        // `[attributes]` of a TOML patch declares a name only where the user's text has it.
        let code = if forms.is_empty() { Traced::standing_for(&code, span) } else { generated(&code) };
        self.add_traced(Stage::Vertex, (Spot::Main, Action::Start), &code);
    }

    /// Brings a matrix to the fragment stage, unless its prefix has it.
    fn copy_matrix(&mut self, Variable { name, private, .. }: &Variable) -> bool {
        let Some((_, conditions)) = self.site.pixel_matrices.iter().find(|(known, _)| known == name) else {
            return false;
        };
        if conditions.as_ref().is_none_or(|conditions| !conditions.is_empty())
            && self.declared.insert((Stage::Fragment, name.clone()))
        {
            let tests: Vec<_> = conditions.iter().map(|all| format!("( {} )", all.join(" && "))).collect();
            let declaration = unless_any(&tests, &format!("uniform mat4 {name};\n"));
            self.prelude.fragment.push(generated(&guarded(&declared_guard(name), &declaration)));
        }
        self.add(Stage::Fragment, &(Spot::Main, Action::Start), &format!("{private} = {name};\n"));
        true
    }
}

/// The guard of a name that is not private. The emitted module defines it where a foreign hook has that name.
fn declared_guard(name: &str) -> String {
    format!("HAS{name}")
}

/// The name that a block of a prelude declares under such a guard, and the guard's macro.
pub fn guarded_name(block: &Traced) -> Option<(&str, &str)> {
    let guard = block.lines().next()?.strip_prefix("#ifndef ")?;
    Some((guard.strip_prefix("SG_HAS")?, guard))
}

fn unless_any(tests: &[String], code: &str) -> String {
    if tests.is_empty() { code.to_owned() } else { format!("#if ! ( {} )\n{code}#endif\n", tests.join(" || ")) }
}

/// Widens or narrows a vector as GL does with an attribute that has another size than its buffer.
fn converted(name: &str, from: &str, to: &glsl::Type) -> String {
    let have = glsl::Type::named(from).map_or(0, |from| from.components()) as usize;
    let padding = [", 0.0", ", 0.0", ", 0.0", ", 1.0"].get(have..to.components() as usize).unwrap_or_default();
    format!("{to}( {name}{} )", padding.concat())
}
