//! Draws a project's scenes, with or without their patches, and shares what they have in common.

use std::path::PathBuf;
use std::sync::Arc;

use image::RgbaImage;
use rustc_hash::FxHashSet;

use super::frame::{Frame, Step};
use super::memo::Memo;
use super::programs::{Cast, Translator};
use super::scene::Scene;
use super::{Executor, Shaders, Via, fit, preview, record};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::files::Files;
use crate::base::source::{Source, Span};
use crate::base::suggest::{did_you_mean, listed};
use crate::graft::Graft;
use crate::library::{Catalog, Kind, Pass};
use crate::patch::Patch;
use crate::project::{Material, Project, scene as written};

pub struct Renderer {
    pub project: Project,
    pub catalog: Catalog,
    pub executor: Executor,
    pub translator: Arc<Translator>,
    materials: Memo<String, Result<Arc<Material>>>,
    grafts: Memo<(String, Kind, Pass, Patching), Result<Arc<Graft>>>,
}

/// A scene that has not been loaded yet.
pub struct Plan {
    pub name: String,
    /// The scene's name, or that of the material that it previews.
    pub span: Span,
    pub file: written::Scene,
    /// The project file, in which the parts of `file` have their places.
    pub source: Arc<Source>,
    pub preview: Option<Arc<Material>>,
}

/// Which patches a picture is drawn with.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Patching {
    All,
    /// No patches, and none of the library's chunks overridden.
    Stock,
    /// All but the one of this [`identity`].
    Without(PathBuf),
}

pub struct Drawn {
    pub picture: RgbaImage,
    /// Whether every pixel has the colour that the canvas was cleared to.
    pub is_blank: bool,
    /// Faults of the scene that did not stop it from being drawn.
    pub faults: Vec<Diagnostic>,
}

impl Renderer {
    /// Opens the adapter while `catalog` loads the library.
    pub fn new(
        project: Project,
        catalog: impl FnOnce(&Project) -> Result<Catalog> + Send,
        via: Via,
    ) -> Result<Renderer> {
        let (catalog, executor) = rayon::join(|| catalog(&project), Executor::new);
        let (catalog, executor, translator) = (catalog?, executor?, Arc::new(Translator::new(via)));
        Ok(Renderer { project, catalog, executor, translator, materials: Memo::default(), grafts: Memo::default() })
    }

    /// The names of the project's scenes, and then of the materials that no scene uses.
    pub fn names(&self) -> Vec<&str> {
        let scenes = &self.project.file.scenes;
        let meshes = scenes.values().flat_map(|scene| &scene.meshes);
        let taken: FxHashSet<_> =
            scenes.keys().chain(meshes.map(|mesh| &mesh.material)).map(|name| name.as_str()).collect();
        let previews = self.project.material_names().filter(|name| !taken.contains(name));
        scenes.keys().map(|name| name.as_str()).chain(previews).collect()
    }

    /// Fails with `usage` unless there is a scene or a material of this name.
    pub fn check_name(&self, name: &str) -> Result<()> {
        if self.project.file.scenes.contains_key(name) || self.project.file.materials.contains_key(name) {
            return Ok(());
        }
        let known = self.names();
        let help = did_you_mean(name, known.iter().copied())
            .or((!known.is_empty()).then(|| format!("its scenes are {}", listed(&known))));
        Err(Diagnostic::new(Code::Usage, format!("the project has no scene `{name}`")).maybe_help(help).into())
    }

    /// The scene of this name, or else a preview of the material.
    pub fn plan(&self, name: &str) -> Result<Plan> {
        self.check_name(name)?;
        let source = self.project.source.clone();
        let (span, file, preview) = match self.project.file.scenes.get_key_value(name) {
            Some((name, file)) => (name.span(&source), file.clone(), None),
            None => {
                let material = self.material(name)?;
                (material.span.clone(), preview::scene(&material, self.catalog.library.revision()), Some(material))
            }
        };
        Ok(Plan { name: name.to_owned(), span, file, source, preview })
    }

    pub fn load(&self, plan: &Plan) -> Result<Scene> {
        let material = |name: &str| self.material(name);
        let mut scene = Scene::load(plan.span.clone(), &plan.file, &plan.source, &self.project.files, &material)?;
        if let Some(material) = &plan.preview {
            preview::decorate(&mut scene, material);
        }
        Ok(scene)
    }

    pub fn material(&self, name: &str) -> Result<Arc<Material>> {
        self.materials.get(name.to_owned(), || {
            self.project.material(name).map(|material| Arc::new(material.on(&*self.catalog.library))).map_err(
                |mut error| {
                    for fault in &mut error.diagnostics {
                        // A name that the project lacks was written in a scene, and not on the command line.
                        fault.code = if fault.code == Code::Usage { Code::Config } else { fault.code };
                        fault.context.material = Some(name.to_owned());
                    }
                    error
                },
            )
        })
    }

    /// Whether a material works in the variant that its preview is modelled on.
    pub fn first_variant_passes(&self, material: &Arc<Material>) -> bool {
        let Ok(graft) = self.graft(material, &material.kinds[0].0, Pass::Color, &Patching::All) else { return false };
        let passes = |setup| {
            let shaders = graft.assemble(setup);
            shaders.is_ok_and(|shaders| self.translator.translate(shaders.as_ref().map(|shader| &*shader.text)).is_ok())
        };
        graft.setups(&preview::first_variant(material)).as_ref().is_ok_and(|setups| setups.iter().all(passes))
    }

    /// Whether the project's own chunks replace any of the library's.
    pub fn overrides_chunks(&self) -> bool {
        self.catalog.own.keys().any(|name| self.catalog.library.chunk(name).is_some())
    }

    pub fn draw(&self, scene: &Scene, patching: &Patching) -> Result<Drawn> {
        let mut cast = Cast::new(self.translator.clone());
        let mut faults = Vec::new();
        for mesh in &scene.meshes {
            let material = self.material(&mesh.material)?;
            let kind = mesh.base.clone().map_or(material.kinds[0].0.clone(), Kind::Base);
            for pass in Graft::passes(&self.catalog, &material) {
                let graft = self.graft(&material, &kind, pass, patching)?;
                if pass == Pass::Color && *patching == Patching::All {
                    faults.extend(fit::unknown_names(mesh, &graft));
                }
                cast.add(mesh, graft);
            }
        }
        let cast = Arc::new(cast);
        let frame = record::frame(&*self.catalog.library, scene, &(cast.clone() as Arc<dyn Shaders>));
        // A value of the wrong shape can make a library fail, and is then the better explanation.
        let meshes = if *patching == Patching::All { &scene.meshes[..] } else { &[] };
        let wrong: Vec<_> = meshes.iter().flat_map(|mesh| fit::wrong_values(mesh, &cast.programs_of(mesh))).collect();
        let drawn = Error::unless_empty(wrong).and(frame).and_then(|frame| Ok((self.executor.draw(&frame)?, frame)));
        match drawn {
            Ok((picture, frame)) => Ok(Drawn { is_blank: is_blank(&picture, &frame), picture, faults }),
            Err(error) => Err(Error { diagnostics: [faults, error.at(&scene.span).diagnostics].concat() }),
        }
    }

    fn graft(&self, material: &Arc<Material>, kind: &Kind, pass: Pass, patching: &Patching) -> Result<Arc<Graft>> {
        self.grafts.get((material.name.clone(), kind.clone(), pass, patching.clone()), || {
            let (catalog, patches) = match patching {
                Patching::All => return Ok(Arc::new(Graft::new(&self.catalog, material, kind, pass)?)),
                Patching::Stock => (self.catalog.stock(), Default::default()),
                Patching::Without(path) => {
                    let mut patches = material.patches.clone();
                    for patch in patches.list.extract_if(.., |patch| identity(patch, &self.project.files) == *path) {
                        let is_others = |name: &Span| !Arc::ptr_eq(&name.source, &patch.source);
                        patches.declarations.defines.retain(|_, define| is_others(&define.name));
                    }
                    (self.catalog.clone(), patches)
                }
            };
            Ok(Arc::new(Graft::new(&catalog, &Arc::new(material.with_patches(patches)), kind, pass)?))
        })
    }
}

/// What is equal for one patch file, however the materials spell its path.
pub fn identity(patch: &Patch, files: &Files) -> PathBuf {
    files.real_path(&patch.source.path)
}

fn is_blank(picture: &RgbaImage, frame: &Frame) -> bool {
    let cleared = frame.steps.iter().rev().find_map(|step| match step {
        Step::Clear(clear) if clear.target.colors == frame.canvas.colors => clear.color,
        _ => None,
    });
    let first = picture[(0, 0)];
    let is_cleared = |(found, channel): (&u8, f64)| (f64::from(*found) - 255.0 * channel.clamp(0.0, 1.0)).abs() <= 1.0;
    picture.pixels().all(|pixel| *pixel == first)
        && first.0[..3].iter().zip(cleared.unwrap_or_default()).all(is_cleared)
}
