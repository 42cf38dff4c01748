//! Checks what was imported as `check --target glsl` would, without writing it.

use std::sync::Arc;

use super::{Imported, Importer};
use crate::base::diagnostic::Diagnostic;
use crate::base::files::{Disk, Files, Overlay};
use crate::base::source::{Source, Span};
use crate::driver::{Job, Session};
use crate::glsl::lex;
use crate::project::{Project, Target};

pub struct Checker {
    overlay: Arc<Overlay>,
    session: Session,
    job: Job,
}

impl Checker {
    pub fn new(importer: &Importer) -> Checker {
        let overlay = Arc::new(Overlay::new(Arc::new(Disk)));
        let job =
            Job { libraries: vec![importer.three.to_owned()], targets: Some(vec![Target::Glsl]), ..Job::default() };
        Checker { session: Session::new(Files::new(overlay.clone())), overlay, job }
    }

    /// The errors, each moved to one of `sources` or else to `site`, since the patch is not there to be looked at.
    pub fn faults(&self, imported: &Imported, site: &Span, sources: &[Arc<Source>]) -> Vec<Diagnostic> {
        let name = format!("(imported).{}", imported.form.ending());
        let project = site.source.sibling("(project).toml");
        self.overlay.set(&site.source.sibling(&name), &imported.text);
        self.overlay.set(&project, &format!("[materials.imported]\nbase = '{}'\npatches = ['{name}']", imported.base));
        let mut faults = match Project::read(&project, &self.session.files) {
            Ok(project) => self.session.run_project(&project, &self.job, &()).diagnostics,
            Err(error) => error.diagnostics,
        };
        faults.retain(Diagnostic::is_error);
        for fault in &mut faults {
            let is_in_patch = |span: &Span| span.source.path.ends_with(&name);
            fault.labels.retain(|(span, _)| !is_in_patch(span));
            fault.fixes.clear();
            fault.context.material = None;
            let Some(span) = fault.span.replace(site.clone()).filter(is_in_patch) else { continue };
            if let Some(written) = sources.iter().find_map(|source| same_code(&span, source)) {
                fault.span = Some(written);
            } else {
                fault.span = sources.iter().find_map(|source| only_mention(span.text(), source)).or(Some(site.clone()));
                let line = line_around(&span);
                // An edit that only removes code has none to show.
                if !line.text().trim_end().ends_with("\"\"") {
                    fault.notes.insert(0, format!("in the line `{}`", line.text().trim()));
                }
            }
        }
        faults.dedup_by(|fault, last| fault.message == last.message && fault.span == last.span);
        faults
    }
}

fn only_mention(word: &str, source: &Arc<Source>) -> Option<Span> {
    let mut mentions = lex(&source.text).filter(|token| source.text[token.range.clone()] == *word);
    match (mentions.next(), mentions.next()) {
        (Some(only), None) => Some(source.span(only.range)),
        _ => None,
    }
}

fn line_around(span: &Span) -> Span {
    let start = span.source.text[..span.range.start].rfind('\n').map_or(0, |end| end + 1);
    span.source.span(start..span.source.text.len()).first_line()
}

/// The place at which a file has the same line as the patch, if it has.
fn same_code(span: &Span, source: &Arc<Source>) -> Option<Span> {
    let line = line_around(span);
    // GLSL of one line stands in the patch as `after = "..."`.
    let code = line.text().split('"').nth(1).unwrap_or(line.text()).trim();
    if !code.contains(span.text().lines().next()?) {
        return None;
    }
    let offset = span.range.start.checked_sub(line.range.start + line.text().find(code)?)?;
    let start = source.text.find(code)? + offset;
    Some(source.span(start..start + span.range.len()).first_line())
}
