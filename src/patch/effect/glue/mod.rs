//! Writes the edits that call an effect's slots from one program of a library.
//!
//! Rules:
//! - A slot's glue is whole in itself: it fills the fields that the effect reads, calls it, and copies back those that
//!   it writes. So effects stack in the same way in one material and, as modules, in a browser.
//! - What effects have in common, such as the varying of `uv`, is named `sg_...` and declared behind a guard.
//! - It only adds text, and adds no `#include`, so every other hook still finds its places.
//! - It is the same for every release, so one build of a module serves them all.

mod fragment;
mod idle;
mod prelude;
mod vertex;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

pub use self::idle::idle_parts;
pub use self::prelude::guarded_name;
use super::whole::generated;
use super::{Effect, Hook, Slot};
use crate::base::source::Span;
use crate::base::stage::{Stage, Stages};
use crate::base::traced::Traced;
use crate::library::slots::{FinishPlace, Site, WorldPlace};
use crate::patch::{Action, Count, Edit, Needle, NeedleKind, Patches, Place};

/// The variable that holds a slot's struct.
const IT: &str = "sg_slot";

/// Where glue goes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Spot {
    Main,
    Chunk(Vec<String>),
    Text(&'static str),
    /// Each time that the text stands in the first of these chunks.
    TextIn(Vec<String>, &'static str),
}

/// The glue of one effect for one program, as it is written.
struct Glue<'a> {
    effect: &'a Effect,
    site: &'a Site,
    is_shadow: bool,
    /// The slots that run here.
    hooks: Vec<&'a Hook>,
    /// Blocks for the top of each stage.
    prelude: Stages<Vec<Traced>>,
    code: IndexMap<(Stage, Spot, Action), Traced>,
    /// What this material has declared already, which needs no second copy behind a guard.
    declared: &'a mut FxHashSet<(Stage, String)>,
}

impl Patches {
    /// Gives each effect the edits and the prelude for one program, in which the edits that `applies` picks are made.
    pub fn place_effects(&mut self, site: &Site, is_shadow: bool, applies: impl Fn(&Edit) -> bool) {
        let effects: Vec<Arc<Effect>> = self.effects().cloned().collect();
        let mut declared = prelude::declared_by_patches(self, applies);
        let patches = self.list.iter_mut().filter(|patch| patch.effect.is_some());
        let hooks = if is_shadow {
            hooks_of_shadows(&effects)
        } else {
            effects.iter().map(|effect| effect.hooks.iter().collect()).collect()
        };
        for ((patch, effect), hooks) in patches.zip(&effects).zip(hooks) {
            let hooks = hooks.into_iter().filter(|hook| has_slot(site, hook.slot)).collect();
            let (prelude, code) = Default::default();
            let mut glue = Glue { effect, site, is_shadow, hooks, prelude, code, declared: &mut declared };
            glue.define();
            glue.call_in_vertex_stage();
            glue.call_in_fragment_stage();
            (patch.edits, patch.prelude) = glue.finish();
        }
    }
}

impl Effect {
    /// Whether a shadow would be wrong without it. A normal and `uv` steer the displacement map and the alpha map.
    pub fn changes_shadows(&self) -> bool {
        let writes = |slot, field| self.hook(slot).is_some_and(|hook| hook.writes(field));
        ["position", "normal", "uv"].into_iter().any(|field| writes(Slot::Vertex, field))
            || writes(Slot::World, "position")
            || self.hook(Slot::Surface).is_some_and(|surface| surface.discard.is_some())
    }

    /// The statements that run a slot on the struct in `variable`, for every target. Under `#pragma normals` they call
    /// `vertex` at two more points, and leave the `normal` of the surface through the three.
    pub fn call(&self, hook: &Hook, variable: &str) -> String {
        let (function, structure) = (&hook.function, &hook.structure);
        let Some((distance, _)) = self.normals.as_ref().filter(|_| hook.slot == Slot::Vertex) else {
            return format!("{function}( {variable} );\n");
        };
        // Only the real vertex may leave its mark on globals and varyings.
        let (mut save, mut restore) = (String::new(), String::new());
        for (index, global) in hook.written_globals().into_iter().enumerate() {
            let name = self.prefix.private(&global.name);
            save += &format!("{} sg_kept{index} = {name};\n", self.private_type(&global.ty));
            restore += &format!("{name} = sg_kept{index};\n");
        }
        format!(
            "vec3 sg_up = {variable}.normal;\n\
             vec3 sg_across = normalize( cross( sg_up, abs( sg_up.y ) < 0.9 ? vec3( 0.0, 1.0, 0.0 ) : vec3( 1.0, 0.0, 0.0 ) ) );\n\
             {structure} sg_first = {variable}, sg_second = {variable};\n\
             sg_first.position += {distance:?} * sg_across;\n\
             sg_second.position += {distance:?} * cross( sg_up, sg_across );\n\
             {save}{function}( sg_first );\n{restore}{function}( sg_second );\n{restore}{function}( {variable} );\n\
             vec3 sg_found = cross( ( sg_first.position - {variable}.position ) / {distance:?}, \
             ( sg_second.position - {variable}.position ) / {distance:?} );\n\
             {variable}.normal = sg_found == vec3( 0.0 ) ? sg_up : dot( sg_found, sg_up ) < 0.0 ? - sg_found : sg_found;\n"
        )
    }
}

/// For each effect, the slots that run in a shadow. `surface` does only to discard, or to hand values to a later
/// `surface` that runs.
fn hooks_of_shadows(effects: &[Arc<Effect>]) -> Vec<Vec<&Hook>> {
    let (mut all, mut later_surfaces) = (Vec::new(), Vec::<&Hook>::new());
    for effect in effects.iter().rev() {
        let is_read_later =
            |hook: &Hook| hook.written.iter().any(|(field, _)| later_surfaces.iter().any(|it| it.reads(field.name)));
        let surface = effect.hook(Slot::Surface).filter(|hook| hook.discard.is_some() || is_read_later(hook));
        later_surfaces.extend(surface);
        let in_vertex_stage = effect.hooks.iter().filter(|hook| hook.slot.stage() == Stage::Vertex);
        let is_idle = surface.is_none() && in_vertex_stage.clone().all(|hook| hook.written.is_empty());
        all.push(if is_idle { Vec::new() } else { in_vertex_stage.chain(surface).collect() });
    }
    all.reverse();
    all
}

fn has_slot(site: &Site, slot: Slot) -> bool {
    match slot {
        Slot::Vertex => true,
        Slot::World => site.world != WorldPlace::Absent,
        Slot::Surface => !site.surface.is_empty(),
        Slot::Light => !site.light.is_empty(),
        Slot::Finish => site.finish != FinishPlace::Absent,
    }
}

impl<'a> Glue<'a> {
    fn hook(&self, slot: Slot) -> Option<&'a Hook> {
        self.hooks.iter().copied().find(|hook| hook.slot == slot)
    }

    fn add(&mut self, stage: Stage, (spot, action): &(Spot, Action), code: &str) {
        self.add_traced(stage, (spot.clone(), *action), &generated(code));
    }

    fn add_traced(&mut self, stage: Stage, (spot, action): (Spot, Action), code: &Traced) {
        self.code.entry((stage, spot, action)).or_default().push(code);
    }

    /// Adds code that a stage may have only once at one spot, whichever effect brings it first.
    fn add_once(&mut self, stage: Stage, at: &(Spot, Action), name: &str, code: &str) {
        if self.declared.insert((stage, format!("{name} {at:?}"))) {
            self.add(stage, at, &guarded(name, code));
        }
    }

    fn declare_once(&mut self, stage: Stage, name: &str, code: &str) {
        if self.declared.insert((stage, name.to_owned())) {
            self.prelude[stage].push(generated(&guarded(name, code)));
        }
    }

    /// `normalize` that gives `otherwise` for zero, which is the normal of a geometry that has none.
    fn unit(&mut self, stage: Stage, vector: &str, otherwise: &str) -> String {
        let code = "vec3 sg_unit( vec3 v, vec3 otherwise ) { return v == vec3( 0.0 ) ? otherwise : normalize( v ); }\n";
        self.declare_once(stage, "UNIT", code);
        format!("sg_unit( {vector}, {otherwise} )")
    }

    /// A block that makes the slot's struct, runs `before`, calls the slot, and runs `after`.
    fn block(&self, hook: &Hook, before: &str, after: &str) -> String {
        let body = format!("{} {IT};\n{before}{}{after}", hook.structure, self.effect.call(hook, IT));
        let lines: String = body.lines().map(|line| format!("\t{line}\n")).collect();
        format!("{{\n{lines}}}\n")
    }

    fn finish(self) -> (Vec<Edit>, Stages<Vec<Traced>>) {
        let mut edits = Vec::new();
        for ((stage, spot, action), code) in self.code {
            let in_stage = self.hooks.iter().find(|hook| hook.slot.stage() == stage);
            let span = &in_stage.unwrap_or(&self.hooks[0]).span;
            let mut edit = Edit::new(span.clone(), stage, spot.place(span)).with(action, code);
            // A fault that the glue causes is the slot's.
            edit.actions[0].1.span = span.clone();
            if let Spot::TextIn(..) = spot {
                edit.count = Count::OneOrMore;
            }
            edits.push(edit);
        }
        (edits, self.prelude)
    }
}

impl Spot {
    fn place(&self, span: &Span) -> Place {
        let chunks = |names: &[String]| names.iter().map(|name| Needle::new(NeedleKind::Chunk, name, span)).collect();
        let text = |text: &str| Needle::new(NeedleKind::Text, text, span);
        let needles: Vec<_> = match self {
            Spot::Main => vec![Needle::new(NeedleKind::Function, "main", span)],
            Spot::Chunk(names) => chunks(names),
            Spot::Text(code) => vec![text(code)],
            Spot::TextIn(names, code) => [chunks(names), vec![text(code)]].concat(),
        };
        Place::of(needles)
    }
}

fn guarded(name: &str, code: &str) -> String {
    format!("#ifndef SG_{name}\n#define SG_{name}\n{code}#endif\n")
}

/// The statement that fills one field.
fn fill(field: &str, value: &str) -> String {
    format!("{IT}.{field} = {value};\n")
}

/// The axis that points at the viewer, in world space.
const TOWARDS_CAMERA: &str = "vec3( 0.0, 0.0, 1.0 ) * mat3( viewMatrix )";
