//! Fits a material's effects to a library: which bases it serves, and the edits for each program.

use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::stage::Stages;
use crate::library::slots::{OLDEST_FOR_EFFECTS, Site, Text};
use crate::library::{Catalog, Kind, Library, Pass, Subject};
use crate::patch::{Document, Patch};
use crate::project::Material;

/// The base that stands for all where only one can be shown.
const FIRST_BASE: &str = "standard";

impl Material {
    /// The material with its bases. One that names none serves each that can have what it lists and needs.
    pub fn on(mut self, library: &dyn Library) -> Material {
        if !self.kinds.is_empty() {
            return self;
        }
        let mut kinds: Vec<_> = library.programs().keys().map(|base| Kind::Base(base.clone())).collect();
        kinds.sort_by_key(|kind| kind.base() != Some(FIRST_BASE));
        let mut variant = crate::base::variant::Variant::default();
        for listed in self.listed_variants() {
            variant.features.extend(listed.features.into_iter().filter(|(_, value)| value.is_on()));
        }
        let lacks_a_key = |kind: &Kind| {
            let subject =
                Subject { kind: kind.clone(), pass: Pass::Color, defines: Default::default(), words: Vec::new() };
            let refusal = library.setups(&subject, &variant).err();
            refusal.is_some_and(|error| error.diagnostics.iter().any(|fault| fault.code == Code::UnknownFeature))
        };
        // A key that no base has is a slip, which the check of the first will name.
        if !variant.is_plain() {
            let first = kinds.first().cloned();
            kinds.retain(|kind| !lacks_a_key(kind));
            kinds.extend(first.filter(|_| kinds.is_empty()));
        }
        self.kinds = kinds.into_iter().map(|kind| (kind, self.span.clone())).collect();
        self
    }

    /// Whether its shadows are drawn with programs of its own. Effects ask for that by themselves.
    pub fn patches_shadows(&self) -> bool {
        self.cast_shadow.unwrap_or_else(|| self.patches.effects().any(|effect| effect.changes_shadows()))
    }
}

/// What a stock program offers effects, if the material has any.
pub(super) fn site(
    material: &Material,
    kind: &Kind,
    stock: &Stages<Document>,
    catalog: &Catalog,
) -> Result<Option<Site>> {
    let Some(first) = material.patches.list.iter().find(|patch| patch.effect.is_some()) else { return Ok(None) };
    if let Kind::Own { raw: true, .. } = kind {
        let fault = Diagnostic::new(Code::Config, "a raw material cannot have effects").at(first.named.clone());
        return Err(fault.help("effects need the library's prefix: leave out `raw`, or use a TOML patch").into());
    }
    let slots = catalog.library.slots().ok_or_else(|| no_slots(first, &*catalog.library))?;
    let views = stock.as_ref().map(Document::view);
    let texts =
        views.as_ref().map(|view| Text::new(&view.text, view.includes.iter().map(|(name, _)| &**name).collect()));
    Ok(Some(Site::new(slots, &texts)))
}

/// The material as one program sees it, with edits in place of its effects.
pub(super) fn place(
    material: &Arc<Material>,
    site: &Site,
    library: &dyn Library,
    kind: &Kind,
    pass: Pass,
) -> Arc<Material> {
    // Blame leaves out some of the edits of a graft's material, and must not get them back.
    let placed_for = Some((library.name().to_owned(), kind.clone(), pass));
    if material.patches.placed_for == placed_for {
        return material.clone();
    }
    let mut patches = material.patches.clone();
    let is_shadow = pass != Pass::Color;
    if is_shadow && material.cast_shadow.is_none() {
        patches = patches.keeping(|_| false);
        patches.declarations.defines.clear();
    }
    patches.place_effects(site, is_shadow, |edit| edit.applies(kind, pass, library.revision()));
    patches.placed_for = placed_for;
    Arc::new(material.with_patches(patches))
}

fn no_slots(effect: &Patch, library: &dyn Library) -> Diagnostic {
    let name = library.name();
    let (message, help) = match library.revision() {
        Some(_) => (
            format!("effects need three.js r{OLDEST_FOR_EFFECTS} or later, and this is {name}"),
            "upgrade three.js, or write a TOML patch, which works on older releases too",
        ),
        None => (
            format!("the library `{name}` does not say where the slots of effects are"),
            "add a `[slots]` table to its `library.toml`, or write a TOML patch",
        ),
    };
    let mut fault = Diagnostic::new(Code::Library, message).at(effect.named.clone()).help(help);
    fault.context.library = Some(name.to_owned());
    fault
}
