//! Programs in memory, from a project or from complete shaders.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{Project, Report, conclude};
use crate::base::diagnostic::{Code, Diagnostic, Error};
use crate::base::files::{Files, Memory};
use crate::base::stage::Stage;
use crate::base::threads;
use crate::driver::{Build, Checked, Job, Mode, Session, stage_of};
use crate::emit::{self, Emitted, ProgramEntry};
use crate::lower::interface::Interface;
use crate::project::Target;

/// What a build would write, in memory.
#[derive(Debug)]
#[non_exhaustive]
pub struct Compilation {
    /// One for each material, base, pass and listed variant, in the order of a manifest.
    pub programs: Vec<Program>,
    /// The warnings.
    pub report: Report,
}

/// A vertex and a fragment shader that link, or a lone stage, in each of the targets that were asked for.
pub struct Program(Emitted<ProgramEntry>);

/// Complete GLSL ES 1.00 or 3.00 shaders, with no library and no patches.
///
/// ```
/// use shadergraft::{Shaders, Stage};
///
/// let vertex = "attribute vec3 position; void main() { gl_Position = vec4( position, 1.0 ); }";
/// let fragment = "uniform lowp vec4 tint; void main() { gl_FragColor = tint; }";
/// let compilation = Shaders::from_texts([("flat.vert", vertex), ("flat.frag", fragment)]).compile()?;
/// let program = &compilation.programs[0];
/// assert!(program.wgsl(Stage::Fragment).unwrap().contains("@fragment"));
/// assert_eq!(program.interface().unwrap().attributes[0].format, "float32x3");
/// # Ok::<(), shadergraft::Error>(())
/// ```
#[derive(Clone)]
pub struct Shaders {
    session: Arc<Session>,
    paths: Vec<PathBuf>,
    job: Job,
}

impl Project {
    /// Checks as [`Project::build`] does, and gives the programs in place of writing them.
    pub fn compile(&self) -> Result<Compilation, Error> {
        let job = in_memory(&self.job);
        threads::run(|| Compilation::of(self.session().check_project(&self.project, &job, &()), &job))
    }
}

impl Shaders {
    /// Takes each file's name and text. `x.vert` and `x.frag` are linked, and a stage with no partner stands alone.
    /// Files with other endings are there to be included. Nothing is read from a disk.
    pub fn from_texts<P: AsRef<Path>, T: AsRef<str>>(files: impl IntoIterator<Item = (P, T)>) -> Shaders {
        let (mut paths, files) = memory_of(files);
        paths.retain(|path| stage_of(path).is_some());
        Shaders { session: Arc::new(Session::new(files)), paths, job: Job::default() }
    }

    /// Uses other targets than GLSL, WGSL and SPIR-V. With [`Target::Glsl`] alone, the verdict is just WebGL's.
    #[must_use]
    pub fn targets(mut self, targets: impl IntoIterator<Item = Target>) -> Shaders {
        self.job.targets = Some(targets.into_iter().collect());
        self
    }

    /// Compiles, links and translates them, as `shadergraft check` does.
    pub fn check(&self) -> Result<Report, Error> {
        threads::run(|| conclude(self.checked(&self.job)?.report, &self.job))
    }

    /// The same, and gives the programs.
    pub fn compile(&self) -> Result<Compilation, Error> {
        let job = in_memory(&self.job);
        threads::run(|| Compilation::of(self.checked(&job)?, &job))
    }

    fn checked(&self, job: &Job) -> Result<Checked<'_>, Error> {
        if self.paths.is_empty() {
            let fault = Diagnostic::new(Code::Usage, "none of these files is a shader");
            return Err(fault.help("the name of a shader ends in `.vert` or `.frag`").into());
        }
        let paths: Vec<_> = self.paths.iter().map(PathBuf::as_path).collect();
        Ok(self.session.check_shader_files(&paths, job, &()))
    }
}

impl fmt::Debug for Shaders {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Shaders").field(&self.paths).finish()
    }
}

impl Compilation {
    fn of(checked: Checked, job: &Job) -> Result<Compilation, Error> {
        let report = conclude(checked.report, job)?;
        let mut programs = Vec::new();
        for material in &checked.materials {
            programs.extend(emit::programs(material).collect::<Result<Vec<_>, Error>>()?);
        }
        programs.par_extend(checked.shaders.par_iter().map(|(stem, shaders)| emit::shaders(shaders, stem)));
        Ok(Compilation { programs: programs.into_iter().map(Program).collect(), report })
    }
}

impl Program {
    /// The name of its material, or of its files without their endings.
    pub fn material(&self) -> &str {
        &self.0.entry.material
    }

    /// The library's program that it starts from, unless it has sources of its own.
    pub fn base(&self) -> Option<&str> {
        self.0.entry.base.as_deref()
    }

    /// `depth` or `distance`, if it draws the material into a shadow map.
    pub fn shadow_pass(&self) -> Option<&str> {
        self.0.entry.pass?.shadow_program()
    }

    /// `back` or `front`, where two programs draw one variant.
    pub fn side(&self) -> Option<&str> {
        self.0.entry.side
    }

    /// Its variant, spelt as `--variant` takes it.
    pub fn variant(&self) -> String {
        self.0.entry.variant.to_string()
    }

    /// A stage as GLSL ES, if it has the stage and [`Target::Glsl`] is a target.
    pub fn glsl(&self, stage: Stage) -> Option<&str> {
        self.text(Target::Glsl, stage)
    }

    /// A stage as WGSL, if it has the stage and [`Target::Wgsl`] is a target. The entry point is `main`.
    pub fn wgsl(&self, stage: Stage) -> Option<&str> {
        self.text(Target::Wgsl, stage)
    }

    /// A stage as GLSL for desktop OpenGL, if it has the stage and [`Target::GlslDesktop`] is a target.
    pub fn desktop_glsl(&self, stage: Stage) -> Option<&str> {
        self.text(Target::GlslDesktop, stage)
    }

    /// A stage as SPIR-V, if it has the stage and [`Target::Spirv`] is a target. The entry point is `main`.
    pub fn spirv(&self, stage: Stage) -> Option<Vec<u32>> {
        let (words, _) = self.bytes(Target::Spirv, stage)?.as_chunks();
        Some(words.iter().copied().map(u32::from_le_bytes).collect())
    }

    /// What the translated program takes and gives. It is absent only if GLSL ES is the one target, and the program
    /// could not be translated.
    pub fn interface(&self) -> Option<&Interface> {
        self.0.entry.interface.as_ref()
    }

    fn text(&self, target: Target, stage: Stage) -> Option<&str> {
        std::str::from_utf8(self.bytes(target, stage)?).ok()
    }

    fn bytes(&self, target: Target, stage: Stage) -> Option<&[u8]> {
        let path = self.0.entry.files.get(&target)?.get(&stage)?;
        Some(&self.0.artifacts.iter().find(|artifact| artifact.path == *path)?.bytes)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut fields = f.debug_struct("Program");
        fields.field("material", &self.material()).field("base", &self.base()).field("variant", &self.variant());
        fields.finish_non_exhaustive()
    }
}

/// The names of some texts in their order, and a file system that has nothing else.
pub(super) fn memory_of<P: AsRef<Path>, T: AsRef<str>>(
    files: impl IntoIterator<Item = (P, T)>,
) -> (Vec<PathBuf>, Files) {
    let (mut paths, mut memory) = (Vec::new(), Memory::default());
    for (path, text) in files {
        memory.insert(&path, text.as_ref());
        paths.push(path.as_ref().to_owned());
    }
    (paths, memory.into())
}

/// The same job as a build, whose last step is never taken.
fn in_memory(job: &Job) -> Job {
    Job { build: Some(Build { out: None, mode: Mode::Verify }), ..job.clone() }
}
