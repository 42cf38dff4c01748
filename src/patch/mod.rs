//! Patches: reading them, and applying their edits to a stage's text.

mod apply;
mod control;
mod declarations;
mod declare;
mod document;
mod edit;
pub mod effect;
mod fault;
mod file;
pub mod include;
mod needs;
mod order;
mod params;
mod read;
mod search;
mod types;
mod values;
mod versions;

use std::sync::Arc;

pub use apply::apply;
pub use control::Control;
pub use declarations::{Declarations, Global, Uniform, check_name};
pub use declare::declare;
pub use document::{Content, Document, Group, Segment, View};
pub use edit::{Action, Count, Edit, Needle, NeedleKind, Place};
pub use fault::Fault;
#[cfg(test)]
pub use file::PatchFile;
pub use needs::Needs;
pub use params::ParamValue;
pub use read::{Listing, is_effect};
#[cfg(all(feature = "cli", feature = "three"))]
pub use search::find;
pub use search::{Lost, find_in_text};
pub use types::{Element, Item, Length, Type};
pub use versions::Versions;

use self::effect::Effect;
use crate::base::diagnostic::Allowed;
use crate::base::source::{Source, Span};
use crate::base::stage::Stages;
use crate::base::traced::Traced;
use crate::library::{Kind, Pass};

/// The patches of one material, in the order in which they apply, with their parameters filled in.
#[derive(Clone, Debug, Default)]
pub struct Patches {
    pub list: Vec<Patch>,
    pub declarations: Declarations,
    pub needs: Needs,
    /// The library, the base and the pass for which the effects have their edits.
    pub placed_for: Option<(String, Kind, Pass)>,
}

#[derive(Clone, Debug)]
pub struct Patch {
    pub source: Arc<Source>,
    /// Where the project, or another patch, asks for it.
    pub named: Span,
    /// An effect has none until it is placed in a program.
    pub edits: Vec<Edit>,
    /// Blocks of definitions that go at the top of each stage. Only a placed effect has any.
    pub prelude: Stages<Vec<Traced>>,
    pub effect: Option<Arc<Effect>>,
    pub allow: Vec<Allowed>,
}

impl Patches {
    /// The same patches and declarations, with only some of the edits.
    pub fn keeping(&self, mut keep: impl FnMut(&Edit) -> bool) -> Patches {
        let mut patches = self.clone();
        patches.list.iter_mut().for_each(|patch| patch.edits.retain(&mut keep));
        patches
    }

    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        self.list.iter().flat_map(|patch| &patch.edits)
    }

    pub fn effects(&self) -> impl Iterator<Item = &Arc<Effect>> + Clone {
        self.list.iter().flat_map(|patch| &patch.effect)
    }
}

impl Patch {
    fn new(source: Arc<Source>, named: Span, edits: Vec<Edit>) -> Patch {
        Patch { source, named, edits, prelude: Stages::default(), effect: None, allow: Vec::new() }
    }

    /// Whether a span is in the patch's file, or in a GLSL file that it names or includes.
    pub fn holds(&self, span: &Span) -> bool {
        let mut actions = self.edits.iter().flat_map(|edit| &edit.actions);
        span.source.path == self.source.path
            || actions.any(|(_, glsl)| glsl.text.draws_on(span))
            || self.effect.as_ref().is_some_and(|effect| effect.whole.text.draws_on(span))
    }
}
