//! What every stage returns in place of printing: a fault, its place, and how to fix it.

mod code;
mod draw;
mod fix;
mod identity;
mod json;

use std::fmt;
use std::path::Path;

pub use code::{Allowed, Code, Severity};
pub use draw::Colors;
pub use fix::{Change, Fix, Side, TextEdit};
pub use identity::{Cause, Identity};
pub use json::Position;

use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::base::suggest::{Guess, pasted};
use crate::base::toml_table::WrittenTable;
use crate::base::variant::Variant;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One error, warning or note.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub message: String,
    pub cause: Cause,
    /// The text that the user has to change.
    pub span: Option<Span>,
    /// Other places that bear on the fault, each with what to say there. One may repeat `span`.
    pub labels: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    /// Alternatives, the best first.
    pub fixes: Vec<Fix>,
    pub context: Context,
    /// A guess at a misspelt name, which becomes fixes once there is a place.
    pub(crate) guess: Option<Guess>,
}

/// What was being worked on when a fault showed.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Context {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<String>,
    /// The library's program: the material's base, or `depth` or `distance` in a shadow pass.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<Stage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<Variant>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scene: Option<String>,
}

impl Diagnostic {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Diagnostic {
            code,
            severity: code.severity(),
            message: message.into(),
            cause: Cause::Unstated,
            span: None,
            labels: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            fixes: Vec::new(),
            context: Context::default(),
            guess: None,
        }
    }

    /// A failure to `verb` a file.
    pub fn io(verb: &str, path: &Path, error: &std::io::Error) -> Self {
        Diagnostic::new(Code::Io, format!("cannot {verb} `{}`: {error}", path.display()))
    }

    pub fn at(mut self, span: Span) -> Self {
        self.place(span);
        self
    }

    pub fn place(&mut self, span: Span) {
        // A wrong value may be shown at its key.
        let in_value = |name: &str| WrittenTable::root(&span.source)?.value_of(&span)?.sole(name);
        if let Some(guess) = self.guess.take()
            && let Some(place) = span.sole(&guess.name).or_else(|| in_value(&guess.name))
        {
            self.fixes.extend(guess.fixes(&[place]).into_iter().filter(Fix::is_users));
        }
        self.span = Some(span);
    }

    pub fn label(mut self, span: Span, text: impl Into<String>) -> Self {
        self.labels.push((span, text.into()));
        self
    }

    pub fn note(mut self, text: impl Into<String>) -> Self {
        self.notes.push(text.into());
        self
    }

    pub fn help(mut self, text: impl Into<String>) -> Self {
        self.help.push(text.into());
        self
    }

    pub fn maybe_help(mut self, text: Option<String>) -> Self {
        self.help.extend(text);
        self
    }

    /// Offers the known name that `name` is nearest to, as help, and as a fix where the diagnostic's place spells it.
    pub fn did_you_mean<'a>(mut self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        self.guess = Guess::new(name, known);
        self.help.extend(self.guess.as_ref().map(Guess::help).or_else(|| pasted(name)));
        match self.span.take() {
            Some(span) => self.at(span),
            None => self,
        }
    }

    /// Help for when there is no better.
    pub fn or_help(self, text: impl Into<String>) -> Self {
        if self.help.is_empty() { self.help(text) } else { self }
    }

    pub fn caused_by(mut self, cause: Cause) -> Self {
        self.cause = cause;
        self
    }

    /// Offers a fix, unless it would change a library or a package.
    pub fn fix(mut self, fix: Fix) -> Self {
        if fix.is_users() && !self.fixes.contains(&fix) {
            self.fixes.push(fix);
        }
        self
    }

    pub fn fixes(self, fixes: impl IntoIterator<Item = Fix>) -> Self {
        fixes.into_iter().fold(self, Diagnostic::fix)
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Why a job failed: one or more diagnostics.
///
/// Both `Display` and `Debug` draw them as the command line does, so `?` in `main` and `unwrap` in a
/// test give a readable report.
#[derive(Clone)]
pub struct Error {
    pub(crate) diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The code of each diagnostic, such as `anchor-not-found`.
    pub fn codes(&self) -> impl Iterator<Item = &'static str> {
        self.diagnostics.iter().map(|diagnostic| diagnostic.code.name())
    }

    /// Fails if there is anything in `diagnostics`.
    pub(crate) fn unless_empty(diagnostics: Vec<Diagnostic>) -> Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { Err(Error { diagnostics }) }
    }

    /// Places the diagnostics that have no place yet.
    pub(crate) fn at(mut self, span: &Span) -> Self {
        for diagnostic in &mut self.diagnostics {
            if diagnostic.span.is_none() {
                diagnostic.place(span.clone());
            }
        }
        self
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error { diagnostics: vec![diagnostic] }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let drawn: Vec<_> = self.diagnostics.iter().map(|diagnostic| diagnostic.draw(Colors::Off)).collect();
        f.write_str(&drawn.join("\n\n"))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
