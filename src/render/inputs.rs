//! The images that a run of `render` reads, and so may not write.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::renderer::Renderer;
use super::scene::is_image_path;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::Source;

/// Those of all the project's scenes, also of the ones that are not drawn or do not load.
#[derive(Default)]
pub struct InputImages {
    /// The scenes that have each golden image.
    goldens: FxHashMap<PathBuf, Vec<String>>,
    textures: FxHashSet<PathBuf>,
    files: Files,
}

impl InputImages {
    pub fn of(renderer: &Renderer) -> InputImages {
        let project = &renderer.project;
        let mut images = InputImages { files: project.files.clone(), ..InputImages::default() };
        for (name, scene) in &project.file.scenes {
            if let Some(golden) = scene.golden() {
                let path = project.files.real_path(&project.source.sibling(golden.value.file));
                images.goldens.entry(path).or_default().push(name.to_string());
            }
        }
        images.add_textures(&project.source);
        for material in project.material_names().flat_map(|name| renderer.material(name)) {
            for patch in &material.patches.list {
                images.add_textures(&patch.source);
            }
        }
        images
    }

    /// Fails if a picture or a difference image would replace an input.
    pub fn allow_picture(&self, path: &Path) -> Result<()> {
        let real = self.files.real_path(path);
        let kind = if self.goldens.contains_key(&real) {
            "golden image"
        } else if self.textures.contains(&real) {
            "texture"
        } else {
            return Ok(());
        };
        let fault = Diagnostic::new(Code::WouldOverwrite, format!("`{}` is a {kind}", path.display()));
        Err(fault.help(format!("keep {kind}s outside the output folder")).into())
    }

    /// Fails if anything but this scene's comparison reads its golden image.
    pub fn allow_update(&self, path: &Path, scene: &str) -> Result<()> {
        let real = self.files.real_path(path);
        let other_scene = self.goldens.get(&real).into_iter().flatten().find(|name| *name != scene);
        let other_use = if self.textures.contains(&real) {
            "a texture".to_owned()
        } else if let Some(name) = other_scene {
            format!("the golden image of scene `{name}`")
        } else {
            return Ok(());
        };
        let message = format!("`{}` is also {other_use}, so `--update` leaves it alone", path.display());
        Err(Diagnostic::new(Code::WouldOverwrite, message).help("give this scene a golden image of its own").into())
    }

    /// Any path of an image in a TOML file, apart from a scene's `golden`, is a texture.
    fn add_textures(&mut self, source: &Arc<Source>) {
        let Ok(mut file) = source.text.parse::<toml::Table>() else { return };
        if let Some(toml::Value::Table(scenes)) = file.get_mut("scenes") {
            for scene in scenes.iter_mut().filter_map(|(_, scene)| scene.as_table_mut()) {
                scene.remove("golden");
            }
        }
        let mut pending: Vec<_> = file.values().collect();
        while let Some(value) = pending.pop() {
            match value {
                toml::Value::String(text) if is_image_path(text) => {
                    self.textures.insert(self.files.real_path(&source.sibling(text)));
                }
                toml::Value::Array(values) => pending.extend(values),
                toml::Value::Table(table) => pending.extend(table.values()),
                _ => {}
            }
        }
    }
}
