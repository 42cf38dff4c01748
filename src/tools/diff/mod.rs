//! Compares shaders: stock with patched, one library with another, or a build with an earlier one.

mod builds;
mod listing;
mod unified;
mod upgrade;

use std::sync::Arc;

pub use builds::against_build;
pub use listing::Listing;
pub use unified::FileDiff;
pub use upgrade::replaced_upstream;

use crate::base::diagnostic::Result;
use crate::base::stage::Stage;
use crate::base::variant::Variant;
use crate::glsl::Compiler;
use crate::graft::Graft;
use crate::library::{Catalog, Kind, Pass};
use crate::project::Material;

/// Which text of a program to compare.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub stages: &'a [Stage],
    pub variant: Option<&'a Variant>,
    /// With a compiler, only what conditionals leave active.
    pub live: Option<&'a Compiler>,
}

/// One program of a material.
pub struct Subject {
    pub material: Arc<Material>,
    pub kind: Kind,
    pub pass: Pass,
}

impl Subject {
    /// The library's program that this starts from.
    pub fn program(&self) -> Option<&str> {
        self.pass.shadow_program().or(self.kind.base())
    }

    pub fn graft(&self, catalog: &Catalog) -> Result<Graft> {
        Ok(Graft::new(catalog, &self.material, &self.kind, self.pass)?)
    }

    pub fn stock(&self, catalog: &Catalog) -> Result<Graft> {
        let material = Arc::new(self.material.with_patches(Default::default()));
        Ok(Graft::new(&catalog.stock(), &material, &self.kind, self.pass)?)
    }
}

/// The stages in which two grafts differ. Each comes with the word that tells it from the other.
pub fn grafts(old: (&Graft, &str), new: (&Graft, &str), scope: Scope) -> Result<Vec<FileDiff>> {
    let mut diffs = Vec::new();
    for &stage in scope.stages {
        let listing = |graft: &Graft| match (scope.variant, scope.live) {
            // Unrolling for no lights would drop the edits inside a light's loop, so no variant means all.
            (None, None) => Listing::of_all_variants(graft, stage),
            (variant, live) => Listing::of_variant(graft, variant.unwrap_or(&Variant::default()), stage, live),
        };
        let name = |(graft, side): (&Graft, &str)| {
            format!("{}/{}.{} ({side})", graft.material.name, graft.base().unwrap_or("own"), stage.extension())
        };
        diffs.extend(FileDiff::new((name(old), &listing(old.0)?), (name(new), &listing(new.0)?)));
    }
    Ok(diffs)
}
