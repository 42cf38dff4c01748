//! Checks complete shader files, with no project.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Checked, Job, Session};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::Owner;
use crate::base::stage::{Stage, Stages};
use crate::check::{CheckedShaders, Checker, Progress, check_shaders};
use crate::emit::file_name;
use crate::project::Target;

/// Where they are built, having no project to say.
pub const OUT: &str = "dist";

/// The stage of a shader file, by its ending in any case.
pub fn stage_of(path: &Path) -> Option<Stage> {
    match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
        "vert" | "vsh" | "vs" => Some(Stage::Vertex),
        "frag" | "fsh" | "fs" => Some(Stage::Fragment),
        _ => None,
    }
}

/// The files of a program, or of a lone stage.
struct Pair<'p> {
    name: String,
    /// The path of its artifacts, without their suffixes.
    stem: String,
    files: Stages<Option<&'p Path>>,
}

impl Session {
    /// `x.vert` and `x.frag` in one folder are a program, and any other file stands alone.
    pub fn check_shader_files<'a>(&'a self, paths: &[&Path], job: &Job, progress: &'a dyn Progress) -> Checked<'a> {
        let mut checked = Checked::new(OUT.into());
        let targets = job.targets.clone().unwrap_or(vec![Target::Glsl, Target::Wgsl, Target::Spirv]);
        if let Some(module) = targets.iter().find(|target| target.is_module()) {
            let message = format!("the `{}` target needs a project, and these are shader files", module.name());
            checked.report.diagnostics.push(Diagnostic::new(Code::Usage, message));
            return checked;
        }
        let pairs = pair_up(paths);
        let checker = self.checker(targets, job, progress);
        progress.expect(pairs.len());
        let outcomes = pairs.par_iter().map(|pair| {
            let outcome = self.check_pair(pair, job, &checker);
            progress.advance();
            // Only a build needs the texts again, and fresh memory for each is slow to come by.
            outcome.map(|shaders| job.build.is_some().then_some(shaders))
        });
        for (outcome, pair) in outcomes.collect::<Vec<_>>().into_iter().zip(&pairs) {
            match outcome {
                Ok(shaders) => checked.shaders.extend(shaders.map(|shaders| (pair.stem.clone(), shaders))),
                Err(error) => checked.report.diagnostics.extend(error.diagnostics),
            }
        }
        checked.report.programs = pairs.len();
        checked.report.tidy();
        checked
    }

    fn check_pair<'a>(&self, pair: &Pair, job: &Job, checker: &Arc<Checker<'a>>) -> Result<CheckedShaders<'a>> {
        let read = |stage| pair.files[stage].map(|path| self.files.text(path, Owner::User)).transpose();
        check_shaders(&pair.name, Stages::try_from_fn(read)?, job.webgl, checker, &self.files)
    }
}

fn pair_up<'p>(paths: &[&'p Path]) -> Vec<Pair<'p>> {
    let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.to_owned());
    let mut programs = IndexMap::<(PathBuf, usize), Stages<Option<&Path>>>::new();
    for &path in paths {
        let Some(stage) = stage_of(path) else { continue };
        // `x.vert` and `x.vsh` are two programs, and a file that is named twice is one.
        for namesake in 0.. {
            let slot = &mut programs.entry((absolute(path).with_extension(""), namesake)).or_default()[stage];
            if slot.is_none_or(|other| absolute(other) == absolute(path)) {
                *slot = Some(path);
                break;
            }
        }
    }
    let mut namesakes = FxHashMap::<String, usize>::default();
    let mut pairs = Vec::new();
    for ((path, _), files) in programs {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let count = namesakes.entry(name.to_lowercase()).or_default();
        *count += 1;
        let folder = if *count == 1 { file_name(&name) } else { file_name(&format!("{name}#{count}")) };
        pairs.push(Pair { stem: format!("{folder}/{}", file_name(&name)), name, files });
    }
    pairs
}
