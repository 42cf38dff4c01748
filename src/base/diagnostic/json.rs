//! A diagnostic as `--format json` writes it.

use serde::{Serialize, Serializer};

use super::{Code, Context, Diagnostic, Severity};
use crate::base::source::Span;

#[derive(Serialize)]
struct Json<'a> {
    severity: Severity,
    code: Code,
    message: &'a str,
    #[serde(skip_serializing_if = "String::is_empty")]
    help: String,
    #[serde(flatten)]
    position: Option<Position>,
    #[serde(flatten)]
    context: &'a Context,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    notes: &'a [String],
    #[serde(skip_serializing_if = "Vec::is_empty")]
    labels: Vec<Label<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    #[serde(flatten)]
    position: Position,
}

#[derive(Serialize)]
struct Position {
    file: String,
    line: usize,
    column: usize,
}

impl From<&Span> for Position {
    fn from(span: &Span) -> Self {
        Position { file: span.source.path.display().to_string(), line: span.line(), column: span.column() }
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = Json {
            severity: self.severity,
            code: self.code,
            message: &self.message,
            help: self.help.join("\n"),
            position: self.span.as_ref().map(Position::from),
            context: &self.context,
            notes: &self.notes,
            labels: self.labels.iter().map(|(span, message)| Label { message, position: span.into() }).collect(),
        };
        json.serialize(serializer)
    }
}
