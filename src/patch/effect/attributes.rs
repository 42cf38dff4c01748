//! An attribute's name is the geometry's, so all the patches of a material must agree on its type.

use rustc_hash::FxHashMap;

use super::Role;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::patch::{Global, Patches};

impl Patches {
    pub(in crate::patch) fn require_alike_attributes(&self) -> Result<()> {
        let mut known = FxHashMap::default();
        for (name, global) in &self.declarations.globals {
            if let Global::Attribute(ty) = &global.value {
                known.insert(name, (ty.to_string(), &global.name));
            }
        }
        for variable in self.effects().flat_map(|effect| &effect.variables) {
            if !matches!(variable.role, Role::Attribute) {
                continue;
            }
            let (name, ours, span) = (&variable.name, variable.ty.to_string(), &variable.span);
            let (theirs, first) = known.entry(name).or_insert((ours.clone(), span));
            if *theirs != ours {
                let message = format!("the attribute `{name}` has another type in `{}`", first.source.path.display());
                let conflict = Diagnostic::new(Code::PatchConflict, message).at(span.clone());
                let conflict = conflict.label(span.clone(), format!("`{ours}` here"));
                let conflict = conflict.label((*first).clone(), format!("`{theirs}` here"));
                return Err(conflict.help("give both the type that the geometry has").into());
            }
        }
        Ok(())
    }
}
