//! Tries every hook under a folder, to tell which work on a release of three.js.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;
use regex::bytes::Regex;
use serde::Serialize;

use super::checker::Checker;
use super::modules::UserModules;
use super::run::{Found, Question, Ran};
use super::script::{MARKUP, Role, SCRIPTS, Script, extension};
use super::{Imported, Importer, choice_of, place_of};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::is_hidden;
use crate::base::source::{Owner, Source, Span};

/// Folders of what is installed or built, and not written.
const SKIPPED: [&str; 5] = ["node_modules", "dist", "build", "out", "target"];

/// One hook of a folder.
pub struct Row {
    pub place: Span,
    /// What `--function` takes for it. A file that cannot be run has none.
    pub choice: Option<String>,
    pub base: Option<String>,
    /// Whether the file makes the material, so that the base is no guess.
    pub is_base_known: bool,
    pub status: Status,
    pub diagnostics: Vec<Diagnostic>,
    pub imported: Option<Imported>,
    /// The files in which its GLSL may stand.
    sources: Vec<Arc<Source>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Imported,
    /// A replace misses, or a variant fails.
    Broken,
    NotUnderstood,
}

impl Row {
    /// The diagnostic that best explains the status.
    pub fn reason(&self) -> Option<&Diagnostic> {
        let miss = self.diagnostics.iter().find(|found| found.code == Code::UnmatchedReplace);
        miss.or(self.diagnostics.iter().find(|found| found.is_error())).or(self.diagnostics.first())
    }
}

impl Importer<'_> {
    pub fn survey(&self, folder: &Path) -> Result<Vec<Row>> {
        let mut scripts = Vec::new();
        self.find_scripts(folder, &mut Vec::new(), &mut scripts)?;
        let mut rows: Vec<_> = scripts.par_iter().flat_map(|path| self.rows_of(path)).collect();
        let checker = Checker::new(self);
        for row in &mut rows {
            let Some(imported) = &row.imported else { continue };
            let faults = checker.faults(imported, &row.place, &row.sources);
            if !faults.is_empty() {
                row.status = Status::Broken;
            }
            row.diagnostics.extend(faults);
        }
        rows.sort_by(|a, b| a.place.cmp(&b.place));
        Ok(rows)
    }

    /// `seen` holds real paths, since links can lead in a circle.
    fn find_scripts(&self, folder: &Path, seen: &mut Vec<PathBuf>, scripts: &mut Vec<PathBuf>) -> Result<()> {
        let real = self.files.real_path(folder);
        if seen.contains(&real) {
            return Ok(());
        }
        seen.push(real);
        for path in self.files.list(folder).map_err(|error| Diagnostic::io("read", folder, &error))? {
            let path = path.strip_prefix(".").unwrap_or(&path);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if is_hidden(path) || SKIPPED.contains(&&*name) || name.contains(".min.") || name.contains(".d.") {
                continue;
            }
            if self.files.is_folder(path) {
                self.find_scripts(path, seen, scripts)?;
            } else if SCRIPTS.contains(&&*extension(path)) || MARKUP.contains(&&*extension(path)) {
                scripts.push(path.to_owned());
            }
        }
        Ok(())
    }

    fn rows_of(&self, path: &Path) -> Vec<Row> {
        static SIGN: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?i)on-?before-?compile|Shader(Chunk|Lib)|baseMaterial|(vertex|fragment)Shader\s*(\+=|\.replace|=[^;]*Shader)").unwrap()
        });
        // A copy of three.js has all the signs.
        static THREE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"__THREE_DEVTOOLS__").unwrap());
        if self.files.bytes(path).is_ok_and(|text| !SIGN.is_match(&text) || THREE.is_match(&text)) {
            return Vec::new();
        }
        let rows = || -> Result<Vec<Row>> {
            let script = Script::read(&self.files.text(path, Owner::User)?, Role::Entry)?;
            if !script.has_sites() {
                return Ok(Vec::new());
            }
            let (answer, modules) = self.run(script, Question { wants_all: true, ..Question::default() })?;
            Ok(answer.hooks.iter().map(|hook| self.row_of(hook, &modules)).collect())
        };
        rows().unwrap_or_else(|error| {
            let place = Source::new(path, "", Owner::User).whole();
            vec![Row {
                place,
                choice: None,
                base: None,
                is_base_known: false,
                status: Status::NotUnderstood,
                diagnostics: error.diagnostics,
                imported: None,
                sources: Vec::new(),
            }]
        })
    }

    fn row_of(&self, hook: &Found, modules: &UserModules) -> Row {
        let mut diagnostics = Vec::new();
        let imported = match self.convert(hook, hook.name.as_deref(), modules, &mut diagnostics) {
            Ok(imported) => Some(imported),
            Err(error) => {
                diagnostics.extend(error.diagnostics);
                None
            }
        };
        let throws = matches!(&hook.result, Ran::Fault(fault) if fault.is_broken);
        let has_lost_place =
            diagnostics.iter().any(|found| [Code::UnmatchedReplace, Code::UnknownChunk].contains(&found.code));
        let status = match imported {
            _ if throws || has_lost_place => Status::Broken,
            Some(_) => Status::Imported,
            None => Status::NotUnderstood,
        };
        Row {
            place: place_of(hook, &modules.entry),
            choice: Some(choice_of(hook, &modules.entry)),
            base: Some(hook.base.clone()),
            is_base_known: hook.is_base_known,
            status,
            diagnostics,
            imported,
            sources: modules.sources(),
        }
    }
}
