//! Draws a diagnostic as rustc does.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use indexmap::IndexMap;

use super::{Context, Diagnostic, Severity};

/// Whether a drawing holds terminal colours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Colors {
    On,
    Off,
}

impl Diagnostic {
    pub fn draw(&self, colors: Colors) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let context = self.context.describe();
        let notes = self.notes.iter().chain(&context).map(|note| Level::NOTE.message(note));
        let group = Group::with_title(level.primary_title(&self.message).id(self.code.name()))
            .elements(self.snippets())
            .elements(notes)
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        let renderer = if colors == Colors::On { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group])
    }

    /// One snippet for each source, the primary one first.
    fn snippets(&self) -> impl Iterator<Item = Snippet<'_, annotate_snippets::Annotation<'_>>> {
        let primary = self.span.iter().map(|span| {
            let label = self.labels.iter().find(|(labelled, _)| labelled == span);
            (span, AnnotationKind::Primary, label.map(|(_, text)| text))
        });
        let others = self.labels.iter().filter(|(span, _)| Some(span) != self.span.as_ref());
        let mut sources = IndexMap::<_, Vec<_>>::new();
        for mark in primary.chain(others.map(|(span, text)| (span, AnnotationKind::Context, Some(text)))) {
            sources.entry((&mark.0.source.path, &mark.0.source.text)).or_default().push(mark);
        }
        sources.into_iter().map(|((path, text), marks)| {
            let marks = marks.into_iter().map(|(span, kind, label)| kind.span(span.range.clone()).label(label));
            Snippet::source(text).path(path.to_string_lossy()).annotations(marks)
        })
    }
}

impl Context {
    /// A line such as "in material `crates` (phong), fragment stage, with map, on builtin".
    pub fn describe(&self) -> Option<String> {
        let base = self.base.as_ref().map(|base| format!(" ({base})")).unwrap_or_default();
        let variant = self.variant.as_ref().filter(|variant| !variant.is_plain());
        let parts = [
            self.scene.as_ref().map(|scene| format!("scene `{scene}`")),
            self.material.as_ref().map(|material| format!("material `{material}`{base}")),
            self.material.as_ref().and(self.stage).map(|stage| format!("{stage} stage")),
            variant.map(|variant| format!("variant `{variant}`")),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        let library = self.library.as_ref().map(|library| format!(", on {library}")).unwrap_or_default();
        (!parts.is_empty()).then(|| format!("in {}{library}", parts.join(", ")))
    }
}
