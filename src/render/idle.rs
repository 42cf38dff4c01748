//! `idle-patch`: a patch that changes no pixel of any scene that uses it.
//!
//! Such a patch is not tested by the scenes: they would pass without it. Each patch is left out in turn,
//! until a picture changes.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use image::RgbaImage;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::Renderer;
use super::renderer::{Patching, identity};
use super::run::Outcome;
use super::scene::Scene;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::source::Span;
use crate::project::scene as written;

/// The patches that have been seen to change a picture, by their [`identity`].
#[derive(Default)]
pub struct Effective(Mutex<FxHashSet<PathBuf>>);

/// One patch of a scene's materials.
pub struct Used {
    path: PathBuf,
    named: Span,
    may_be_idle: bool,
}

pub fn patches_of(renderer: &Renderer, scene: &written::Scene) -> IndexMap<PathBuf, Used> {
    let names: IndexSet<_> = scene.meshes.iter().map(|mesh| mesh.material.as_str()).collect();
    let mut patches = IndexMap::new();
    for material in names.into_iter().filter_map(|name| renderer.material(name).ok()) {
        for patch in &material.patches.list {
            // What a patch only declares is for other code to use, and has no pixels of its own.
            let mut globals = material.patches.declarations.globals.values();
            let declares = globals.any(|global| Arc::ptr_eq(&global.name.source, &patch.source));
            let is_allowed = material.allow.iter().chain(&patch.allow).any(|allowed| allowed.0 == Code::IdlePatch);
            let may_be_idle = is_allowed || (declares && patch.edits.is_empty() && patch.effect.is_none());
            let used = Used { path: patch.source.path.clone(), named: patch.named.clone(), may_be_idle };
            patches.entry(identity(patch, &renderer.project.files)).or_insert(used);
        }
    }
    patches
}

impl Effective {
    /// Finds which of a scene's patches change its picture. `stock` spares drawing it again for a lone one.
    pub fn learn(
        &self,
        renderer: &Renderer,
        scene: &Scene,
        patches: &IndexMap<PathBuf, Used>,
        picture: &RgbaImage,
        stock: Option<&RgbaImage>,
    ) {
        for (path, _) in patches.iter().filter(|(path, used)| !used.may_be_idle && !self.has(path)) {
            // A scene that cannot be drawn without a patch needs it.
            let is_same = match patches.len() == 1 && !renderer.overrides_chunks() {
                true => stock == Some(picture),
                false => {
                    renderer.draw(scene, &Patching::Without(path.clone())).is_ok_and(|drawn| drawn.picture == *picture)
                }
            };
            if !is_same {
                self.0.lock().unwrap().insert(path.clone());
            }
        }
    }

    /// Warns of each patch that changed no picture, if every scene that uses it was drawn.
    pub fn warn_of_the_rest(self, renderer: &Renderer, outcomes: &mut [Outcome]) {
        let mut settled = self.0.into_inner().unwrap();
        let mut idle = IndexMap::new();
        for (name, scene) in &renderer.project.file.scenes {
            let drawn = outcomes.iter().position(|outcome| outcome.name == name.value && outcome.picture.is_some());
            for (identity, used) in patches_of(renderer, scene) {
                match drawn {
                    Some(index) if !used.may_be_idle => _ = idle.entry(identity).or_insert((used, index)),
                    _ => _ = settled.insert(identity),
                }
            }
        }
        for (_, (used, index)) in idle.into_iter().filter(|(identity, _)| !settled.contains(identity)) {
            let message = format!("`{}` changes no pixel of any scene that uses it", used.path.display());
            let help = "give a scene the uniforms, lights or maps that the patch needs to show";
            outcomes[index].diagnostics.push(Diagnostic::new(Code::IdlePatch, message).at(used.named).help(help));
        }
    }

    fn has(&self, identity: &PathBuf) -> bool {
        self.0.lock().unwrap().contains(identity)
    }
}
