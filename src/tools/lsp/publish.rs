//! Sends diagnostics to the editor, and keeps their fixes for when it asks.

#![allow(clippy::mutable_key_type, reason = "the protocol's maps have a `Uri` as their key, whose text never changes")]

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use lsp_server::Notification;
use lsp_types::{
    CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString,
    PublishDiagnosticsParams, Range, Uri, WorkspaceEdit,
};

use super::Client;
use super::document::{self, Document};
use super::workspace::Workspace;
use crate::base::diagnostic::{Diagnostic, Fix, Severity};
use crate::base::source::Owner;

pub struct Finding {
    pub diagnostic: Diagnostic,
    /// The file that was checked, which shows a diagnostic that has no place in the user's files.
    pub root: PathBuf,
}

pub struct Publisher {
    client: Arc<Client>,
    /// What the editor shows now.
    shown: Mutex<BTreeMap<Uri, Shown>>,
}

#[derive(Clone, Default, PartialEq)]
struct Shown {
    /// Of an open file.
    version: Option<i32>,
    diagnostics: Vec<lsp_types::Diagnostic>,
    actions: Vec<CodeAction>,
}

impl Publisher {
    pub fn new(client: Arc<Client>) -> Publisher {
        Publisher { client, shown: Mutex::default() }
    }

    /// Replaces what one file shows, unless the findings are of an earlier `generation` of the workspace.
    pub fn publish_one(&self, workspace: &Workspace, generation: u64, document: &Document, findings: Vec<Finding>) {
        let mut new = by_file(workspace, findings);
        let mut shown = self.shown.lock().unwrap();
        if workspace.generation() == generation {
            let own = Shown { version: Some(document.version), ..new.remove(&document.uri).unwrap_or_default() };
            self.send(&document.uri, &own);
            shown.insert(document.uri.clone(), own);
        }
    }

    /// The same for all files.
    pub fn publish_all(&self, workspace: &Workspace, generation: u64, findings: Vec<Finding>) {
        let mut new = by_file(workspace, findings);
        let mut shown = self.shown.lock().unwrap();
        for uri in shown.keys() {
            new.entry(uri.clone()).or_default();
        }
        for document in workspace.documents() {
            new.entry(document.uri).or_default().version = Some(document.version);
        }
        if workspace.generation() != generation {
            return;
        }
        for (uri, file) in &new {
            if shown.get(uri) != Some(file) {
                self.send(uri, file);
            }
        }
        new.retain(|_, file| *file != Shown::default());
        *shown = new;
    }

    /// The fixes of the diagnostics that touch the lines of a range. Those of an earlier text would edit the wrong places.
    pub fn actions(&self, document: &Document, range: Range) -> Vec<CodeAction> {
        let shown = self.shown.lock().unwrap();
        let Some(file) = shown.get(&document.uri) else { return Vec::new() };
        if file.version != Some(document.version) {
            return Vec::new();
        }
        let touches = |diagnostic: &lsp_types::Diagnostic| {
            diagnostic.range.start.line <= range.end.line && range.start.line <= diagnostic.range.end.line
        };
        file.actions.iter().filter(|action| action.diagnostics.iter().flatten().any(touches)).cloned().collect()
    }

    fn send(&self, uri: &Uri, file: &Shown) {
        let params = PublishDiagnosticsParams::new(uri.clone(), file.diagnostics.clone(), file.version);
        self.client.send(Notification::new("textDocument/publishDiagnostics".into(), params));
    }
}

fn by_file(workspace: &Workspace, findings: Vec<Finding>) -> BTreeMap<Uri, Shown> {
    let mut files = BTreeMap::<Uri, Shown>::new();
    for finding in findings {
        let Some(Location { uri, range }) = place(workspace, &finding) else { continue };
        let diagnostic = convert(workspace, &finding.diagnostic, (&uri, range));
        let file = files.entry(uri).or_default();
        // Two projects, or two libraries, may find one fault.
        let is_same = |other: &lsp_types::Diagnostic| {
            (other.range, &other.code) == (range, &diagnostic.code)
                && other.message.lines().next() == diagnostic.message.lines().next()
        };
        if !file.diagnostics.iter().any(is_same) {
            file.actions.extend(finding.diagnostic.fixes.iter().filter_map(|fix| action(workspace, fix, &diagnostic)));
            file.diagnostics.push(diagnostic);
        }
    }
    files
}

/// The first of its places that the user can change, or else the top of the file that was checked.
fn place(workspace: &Workspace, Finding { diagnostic, root }: &Finding) -> Option<Location> {
    let spans = diagnostic.span.iter().chain(diagnostic.labels.iter().map(|(span, _)| span));
    if let Some(location) =
        spans.filter(|span| span.source.owner == Owner::User).find_map(|span| workspace.location(span))
    {
        return Some(location);
    }
    let uri = workspace.document_at(root).map(|document| document.uri).or_else(|| document::uri_of(root))?;
    Some(Location::new(uri, Range::default()))
}

fn convert(workspace: &Workspace, diagnostic: &Diagnostic, shown_at: (&Uri, Range)) -> lsp_types::Diagnostic {
    let mut lines = vec![diagnostic.message.clone()];
    let mut related = Vec::new();
    let own_place = diagnostic.span.iter().map(|span| (span, "it shows here"));
    for (span, text) in own_place.chain(diagnostic.labels.iter().map(|(span, text)| (span, text.as_str()))) {
        if let Some(location) = workspace.location(span)
            && (&location.uri, location.range) != shown_at
        {
            related.push(DiagnosticRelatedInformation { location, message: text.to_owned() });
        }
    }
    lines.extend(diagnostic.context.describe().map(|context| format!("note: {context}")));
    lines.extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    lsp_types::Diagnostic {
        range: shown_at.1,
        severity: Some(match diagnostic.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(NumberOrString::String(diagnostic.code.name().into())),
        source: Some("shadergraft".into()),
        message: lines.join("\n"),
        related_information: (!related.is_empty()).then_some(related),
        ..lsp_types::Diagnostic::default()
    }
}

fn action(workspace: &Workspace, fix: &Fix, diagnostic: &lsp_types::Diagnostic) -> Option<CodeAction> {
    let mut changes = HashMap::<_, Vec<_>>::new();
    for edit in fix.edits() {
        let Location { uri, range } = workspace.location(&edit.span)?;
        changes.entry(uri).or_default().push(lsp_types::TextEdit::new(range, edit.text));
    }
    Some(CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic.clone()]),
        edit: Some(WorkspaceEdit::new(changes)),
        is_preferred: Some(fix.safe),
        ..CodeAction::default()
    })
}
