//! Diagnostics as data.

use std::fmt;

use serde::Serialize;

use crate::base::diagnostic::{self, Colors, Error, Position, Severity};
use crate::base::stage::Stage;

/// One error, warning or note.
///
/// `Display` draws it as the command line does, and `Serialize` writes it as `--format json` does.
///
/// ```
/// use shadergraft::Shaders;
///
/// let error = Shaders::from_texts([("a.vert", "void main() {\n  gl_Position = p;\n}")]).check().unwrap_err();
/// let diagnostic = error.diagnostics().next().unwrap();
/// assert_eq!(diagnostic.code(), "undeclared");
/// let position = diagnostic.position().unwrap();
/// assert_eq!((&*position.file, position.line, position.column, position.end_column), ("a.vert", 2, 17, 18));
/// ```
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Diagnostic<'a>(pub(super) &'a diagnostic::Diagnostic);

/// Edits that remove a fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// An order, such as "write `1.0`".
    pub title: String,
    /// Whether it is the one plain reading of the fault, and not a guess.
    pub safe: bool,
    /// What to replace, and the text as it goes into the file. They are in order, and do not overlap.
    pub edits: Vec<(Position, String)>,
}

impl<'a> Diagnostic<'a> {
    /// Its kind, such as `anchor-not-found`. `docs/reference/codes.md` explains each.
    pub fn code(&self) -> &'static str {
        self.0.code.name()
    }

    /// How much it weighs.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// What is wrong, in a line.
    pub fn message(&self) -> &'a str {
        &self.0.message
    }

    /// The text that has to change, if the fault has a place.
    pub fn position(&self) -> Option<Position> {
        self.0.span.as_ref().map(Position::shown)
    }

    /// Other places that bear on the fault, each with what it has to do with it.
    pub fn labels(&self) -> impl Iterator<Item = (Position, &'a str)> + use<'a> {
        self.0.labels.iter().map(|(span, text)| (Position::shown(span), text.as_str()))
    }

    /// Facts that help to understand it.
    pub fn notes(&self) -> &'a [String] {
        &self.0.notes
    }

    /// What to do about it.
    pub fn help(&self) -> &'a [String] {
        &self.0.help
    }

    /// Ways to remove it, the best first.
    pub fn fixes(&self) -> impl Iterator<Item = Fix> + use<'a> {
        self.0.fixes.iter().map(|fix| {
            let edits = fix.edits().into_iter().map(|edit| (Position::exact(&edit.span), edit.text)).collect();
            Fix { title: fix.title.clone(), safe: fix.safe, edits }
        })
    }

    /// The material in which it showed.
    pub fn material(&self) -> Option<&'a str> {
        self.0.context.material.as_deref()
    }

    /// The stage in which it showed.
    pub fn stage(&self) -> Option<Stage> {
        self.0.context.stage
    }

    /// The smallest variant that has it, spelt as `--variant` takes it.
    pub fn variant(&self) -> Option<String> {
        self.0.context.variant.as_ref().map(ToString::to_string)
    }
}

impl fmt::Display for Diagnostic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.draw(Colors::Off))
    }
}

impl Error {
    /// The errors, and any warnings and notes that were found with them.
    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic<'_>> {
        self.diagnostics.iter().map(Diagnostic)
    }
}
