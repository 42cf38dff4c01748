//! Diagnostics as the workflow commands of GitHub Actions.

use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Diagnostic, Position, Severity};
use crate::base::files::Files;
use crate::base::source::Span;

/// The checkout. GitHub finds a file only by its plain path from there, and drops an annotation with any other.
pub struct Workspace {
    files: Files,
    root: PathBuf,
}

impl Workspace {
    /// `GITHUB_WORKSPACE`, or outside a workflow the current folder.
    pub fn find() -> Workspace {
        let files = Files::default();
        let root = files.real_path(Path::new(&std::env::var_os("GITHUB_WORKSPACE").unwrap_or(".".into())));
        Workspace { files, root }
    }

    /// A workflow command. Its escapes keep a user's text from ending it or starting another.
    pub fn annotation(&self, diagnostic: &Diagnostic) -> String {
        let level = match diagnostic.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "notice",
        };
        let mut lines = vec![diagnostic.message.clone()];
        let mut place = String::new();
        if let Some(span) = &diagnostic.span {
            match self.place(span) {
                Some(properties) => place = properties,
                // With no file, it shows on the run's page.
                None => lines[0] = format!("{span}: {}", diagnostic.message),
            }
        }
        for (span, text) in &diagnostic.labels {
            let file = self.path(span).unwrap_or(span.source.path.display().to_string());
            lines.push(format!("{file}:{}: {text}", span.line()));
        }
        let notes = diagnostic.notes.iter().cloned().chain(diagnostic.context.describe());
        lines.extend(notes.map(|note| format!("note: {note}")));
        lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
        format!("::{level} {place}title={}::{}\n", diagnostic.code, data(&lines.join("\n")))
    }

    fn place(&self, span: &Span) -> Option<String> {
        let file = data(&self.path(span)?).replace(':', "%3A").replace(',', "%2C");
        let Position { line, column, .. } = Position::shown(span);
        Some(format!("file={file},line={line},col={column},"))
    }

    fn path(&self, span: &Span) -> Option<String> {
        let real = self.files.real_path(&span.source.path);
        let parts = real.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy());
        self.files.is_file(&real).then(|| parts.collect::<Vec<_>>().join("/"))
    }
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}
