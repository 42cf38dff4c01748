//! A diagnostic as `--format json` writes it.

use serde::{Serialize, Serializer};

use super::{Code, Context, Diagnostic, Fix, Severity};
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
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fixes: Vec<FixJson<'a>>,
}

#[derive(Serialize)]
struct Label<'a> {
    message: &'a str,
    #[serde(flatten)]
    position: Position,
}

#[derive(Serialize)]
struct FixJson<'a> {
    title: &'a str,
    safe: bool,
    edits: Vec<EditJson>,
}

#[derive(Serialize)]
struct EditJson {
    #[serde(flatten)]
    position: Position,
    text: String,
}

/// Where a span starts, and the place just past its last character. Lines and characters count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Position {
    /// The path, as the project or the command spells it.
    pub file: String,
    /// The line of the first character.
    pub line: usize,
    /// Its column.
    pub column: usize,
    /// The line of the place past the last character.
    pub end_line: usize,
    /// Its column.
    pub end_column: usize,
}

impl Position {
    /// The place to show, which is always on a line that the file has.
    pub(crate) fn shown(span: &Span) -> Position {
        let end = span.source.span(span.range.end..span.range.end);
        let file = span.source.path.display().to_string();
        Position { file, line: span.line(), column: span.column(), end_line: end.line(), end_column: end.column() }
    }

    /// The place to edit, which may lie past the file's last line end.
    pub(crate) fn exact(span: &Span) -> Position {
        let [(line, column), (end_line, end_column)] = [span.range.start, span.range.end].map(|offset| {
            let before = &span.source.text[..offset];
            (before.matches('\n').count() + 1, before.chars().rev().take_while(|c| *c != '\n').count() + 1)
        });
        Position { file: span.source.path.display().to_string(), line, column, end_line, end_column }
    }
}

impl<'a> From<&'a Fix> for FixJson<'a> {
    fn from(fix: &'a Fix) -> Self {
        let edits =
            fix.edits().into_iter().map(|edit| EditJson { position: Position::exact(&edit.span), text: edit.text });
        FixJson { title: &fix.title, safe: fix.safe, edits: edits.collect() }
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = Json {
            severity: self.severity,
            code: self.code,
            message: &self.message,
            help: self.help.join("\n"),
            position: self.span.as_ref().map(Position::shown),
            context: &self.context,
            notes: &self.notes,
            labels: self
                .labels
                .iter()
                .map(|(span, message)| Label { message, position: Position::shown(span) })
                .collect(),
            fixes: self.fixes.iter().map(FixJson::from).collect(),
        };
        json.serialize(serializer)
    }
}
