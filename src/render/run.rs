//! One run of `render`: draws scenes on all cores, judges each picture, and writes the files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::RgbaImage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Serialize, Serializer};

use super::compare::{self, Judgement, Probe};
use super::files::{self, Png};
use super::idle::{self, Effective};
use super::inputs::InputImages;
use super::renderer::{Drawn, Patching, Plan, Renderer};
use super::{Via, report};
use crate::base::diagnostic::{Allowed, Code, Diagnostic, Result, Severity};
use crate::emit::file_name;
use crate::project::Material;

/// What was drawn, and with what.
#[derive(Serialize)]
pub struct Run {
    #[serde(skip)]
    pub project: PathBuf,
    pub library: String,
    #[serde(skip)]
    pub via: Via,
    pub adapter: String,
    /// The HTML report, if it could be written.
    #[serde(rename = "report", skip_serializing_if = "Option::is_none")]
    pub page: Option<String>,
    #[serde(rename = "scenes")]
    pub outcomes: Vec<Outcome>,
}

/// What came of one scene.
#[derive(Default)]
pub struct Outcome {
    pub name: String,
    pub is_preview: bool,
    /// Where the picture was written.
    pub path: Option<PathBuf>,
    /// The golden image, if this run wrote it.
    pub updated: Option<PathBuf>,
    pub picture: Option<Png>,
    /// Absent where it would be the picture again, or cannot be drawn.
    pub stock: Option<Png>,
    pub golden: Option<Png>,
    /// From the golden if there is one, and otherwise from stock.
    pub difference: Option<Png>,
    pub probes: Vec<Probe>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Failed,
    Warned,
    Passed,
    /// There was nothing to check.
    Drawn,
}

/// Draws the scenes of these names into `out`, and with `update` also into their golden images.
pub fn run(renderer: &Renderer, names: &[&str], out: &Path, update: bool) -> Result<(Run, Vec<Diagnostic>)> {
    refuse_namesakes(renderer, names)?;
    let job = Job { renderer, out, update, inputs: InputImages::of(renderer), effective: Effective::default() };
    let mut outcomes: Vec<_> = names.par_iter().map(|name| job.scene(name)).collect();
    job.effective.warn_of_the_rest(renderer, &mut outcomes);
    let mut diagnostics = Vec::new();
    let mut seen = FxHashSet::default();
    for outcome in &mut outcomes {
        for found in &mut outcome.diagnostics {
            found.context.scene = Some(outcome.name.clone());
            // A fault of a material is one fault, however many scenes meet it.
            if seen.insert((found.code, found.span.clone(), found.message.clone())) {
                diagnostics.push(found.clone());
            }
        }
    }
    let mut run = Run {
        project: renderer.project.source.path.clone(),
        library: renderer.catalog.library.name().to_owned(),
        via: renderer.translator.via,
        adapter: renderer.executor.adapter().to_owned(),
        page: None,
        outcomes,
    };
    let page = out.join("report.html");
    match files::write(&page, report::page(&run).as_bytes()) {
        Ok(()) => run.page = Some(page.display().to_string()),
        Err(error) => diagnostics.extend(error.diagnostics),
    }
    Ok((run, diagnostics))
}

/// The names of a scene's picture and of its difference image.
fn file_names(scene: &str) -> [String; 2] {
    ["png", "diff.png"].map(|end| format!("{}.{end}", file_name(scene)))
}

fn refuse_namesakes(renderer: &Renderer, names: &[&str]) -> Result<()> {
    let mut owners = FxHashMap::default();
    for (name, file) in names.iter().flat_map(|name| file_names(name).map(|file| (name, file))) {
        if let Some(other) = owners.insert(file.to_lowercase(), name) {
            let fault =
                Diagnostic::new(Code::Config, format!("scenes `{other}` and `{name}` could both write `{file}`"));
            return Err(fault.at(renderer.plan(name)?.span).help("rename one of them").into());
        }
    }
    Ok(())
}

impl Run {
    /// Such as `3 scenes: 1 failed, 2 passed`.
    pub fn summary(&self) -> String {
        let tally = |verdict: Verdict| {
            let count = self.outcomes.iter().filter(|outcome| outcome.verdict() == verdict).count();
            (count > 0).then(|| format!("{count} {}", verdict.name()))
        };
        let tallies = [Verdict::Failed, Verdict::Warned, Verdict::Passed, Verdict::Drawn].map(tally);
        let tallies = tallies.into_iter().flatten().collect::<Vec<_>>().join(", ");
        match self.outcomes.len() {
            0 => "no scenes".to_owned(),
            1 => format!("1 scene: {tallies}"),
            count => format!("{count} scenes: {tallies}"),
        }
    }
}

impl Outcome {
    pub fn verdict(&self) -> Verdict {
        match self.diagnostics.iter().map(|diagnostic| diagnostic.severity).min() {
            Some(Severity::Error) => Verdict::Failed,
            Some(Severity::Warning) => Verdict::Warned,
            _ if self.probes.is_empty() && self.golden.is_none() => Verdict::Drawn,
            _ => Verdict::Passed,
        }
    }
}

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let named = [("scene", self.name.clone()), ("result", self.verdict().name().to_owned())];
        let paths = [("file", &self.path), ("updated", &self.updated)];
        let paths = paths.into_iter().filter_map(|(key, path)| Some((key, path.as_ref()?.display().to_string())));
        serializer.collect_map(named.into_iter().chain(paths))
    }
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Failed => "failed",
            Verdict::Warned => "warned",
            Verdict::Passed => "passed",
            Verdict::Drawn => "drawn",
        }
    }
}

struct Job<'a> {
    renderer: &'a Renderer,
    out: &'a Path,
    update: bool,
    inputs: InputImages,
    effective: Effective,
}

impl Job<'_> {
    fn scene(&self, name: &str) -> Outcome {
        let mut outcome = Outcome { name: name.to_owned(), ..Outcome::default() };
        let finished = self.renderer.plan(name).and_then(|plan| {
            outcome.is_preview = plan.preview.is_some();
            self.finish(&plan, &mut outcome).map_err(|error| error.at(&plan.span))
        });
        outcome.diagnostics.extend(finished.err().into_iter().flat_map(|error| error.diagnostics));
        if outcome.is_preview {
            for diagnostic in &mut outcome.diagnostics {
                diagnostic.notes.push(format!("no scene uses material `{name}`, so this is a default preview of it"));
            }
        }
        outcome
    }

    fn finish(&self, plan: &Plan, outcome: &mut Outcome) -> Result<()> {
        let renderer = self.renderer;
        let scene = renderer.load(plan)?;
        let patches = idle::patches_of(renderer, &plan.file);
        let is_patched = renderer.overrides_chunks() || !patches.is_empty();
        // Own sources may well not compile once their patches are taken away.
        let stock = || is_patched.then(|| renderer.draw(&scene, &Patching::Stock).ok()).flatten();
        let (drawn, stock) = rayon::join(|| renderer.draw(&scene, &Patching::All), stock);
        let stock = stock.map(|drawn| drawn.picture);
        let Drawn { picture, is_blank, faults } = drawn.map_err(|mut error| {
            // A material that works as its user lists it is not at fault if a preview lacks what it needs.
            let is_listed = |material: &&Arc<Material>| material.variants.is_some();
            if plan.preview.as_ref().filter(is_listed).is_some_and(|material| renderer.first_variant_passes(material)) {
                error.diagnostics.iter_mut().for_each(|found| found.severity = Severity::Warning);
            }
            error
        })?;
        outcome.diagnostics = faults;
        if is_blank && !renderer.project.file.allow.contains(&Allowed(Code::BlankScene)) {
            let warning = Diagnostic::new(Code::BlankScene, format!("scene `{}` shows only its background", plan.name));
            let help = "check that a mesh is in view and faces the camera, and that a lit material has a light";
            outcome.diagnostics.push(warning.at(plan.span.clone()).help(help));
        }
        if !outcome.is_preview {
            self.effective.learn(renderer, &scene, &patches, &picture, stock.as_ref());
        }
        outcome.stock = stock.as_ref().map(Png::new);
        self.judge(plan, &picture, stock.as_ref(), outcome)
    }

    fn judge(&self, plan: &Plan, picture: &RgbaImage, stock: Option<&RgbaImage>, outcome: &mut Outcome) -> Result<()> {
        let png = outcome.picture.insert(Png::new(picture));
        let files = &self.renderer.project.files;
        if self.update {
            outcome.updated = compare::update_golden(picture, png, plan, &self.inputs, files)?;
        }
        let Judgement { probes, golden, marked, mut faults } = compare::judge(picture, plan, files);
        let from_stock = match (stock, &golden) {
            (Some(stock), None) => Some(compare::difference(picture, stock, Some(0))),
            _ => None,
        };
        outcome.difference = from_stock.as_ref().or(golden.as_ref().and(marked.as_ref())).map(Png::new);
        (outcome.probes, outcome.golden) = (probes, golden.as_ref().map(Png::new));

        let [path, difference] = file_names(&plan.name).map(|name| self.out.join(name));
        let last_mismatch = faults.iter_mut().rfind(|fault| fault.code == Code::PixelMismatch);
        let mismatch = last_mismatch.zip(marked).map(|(fault, marked)| {
            fault.notes.push(format!("`{}` shows where", difference.display()));
            Png::new(&marked)
        });
        outcome.diagnostics.extend(faults);
        self.inputs.allow_picture(&path)?;
        self.inputs.allow_picture(&difference)?;
        files::write(&path, &png.bytes)?;
        outcome.path = Some(path);
        match mismatch {
            Some(mismatch) => files::write(&difference, &mismatch.bytes),
            None => files::remove_stale(&difference),
        }
    }
}
