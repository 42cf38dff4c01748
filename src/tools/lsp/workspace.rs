//! What the server's threads share: the open files, the projects that read them, and the driver's session.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use lsp_types::{Location, Uri};

use super::document::{self, Document};
use super::index::{Index, Owners};
use crate::base::diagnostic::Result;
use crate::base::files::{Disk, FileSystem, Files, Overlay};
use crate::base::source::{Owner, Span};
use crate::driver::Session;
use crate::project::Project;

/// The material of the project that stands in for a missing one.
pub const STAND_IN: &str = "patch";

pub struct Workspace {
    pub session: Session,
    pub overlay: Arc<Overlay>,
    roots: Vec<PathBuf>,
    /// By real path.
    documents: Mutex<BTreeMap<PathBuf, Document>>,
    index: Mutex<Arc<Index>>,
    /// Held while a new index is made, so that an older one cannot take its place.
    indexing: Mutex<()>,
    /// Counts changes. Work that began at an earlier count is stale.
    generation: AtomicU64,
}

impl Workspace {
    pub fn new(roots: Vec<PathBuf>) -> Workspace {
        let overlay = Arc::new(Overlay::new(Arc::new(Disk)));
        Workspace {
            session: Session::new(Files::new(overlay.clone())),
            roots: roots.iter().map(|root| overlay.real_path(root)).collect(),
            overlay,
            documents: Mutex::default(),
            index: Mutex::default(),
            indexing: Mutex::default(),
            generation: AtomicU64::new(0),
        }
    }

    /// Opens or changes a file, and gives its real path.
    pub fn set_text(&self, uri: Uri, version: i32, text: &str) -> Option<PathBuf> {
        let path = self.overlay.real_path(&document::path_of(&uri)?);
        // Stale work stops first, and then what began while the text was changing.
        self.note_change();
        self.overlay.set(&path, text);
        self.documents.lock().unwrap().insert(path.clone(), Document::new(uri, version, &path, text));
        self.note_change();
        Some(path)
    }

    pub fn close(&self, uri: &Uri) {
        let Some(document) = self.document(uri) else { return };
        self.overlay.unset(document.path());
        self.documents.lock().unwrap().remove(document.path());
        self.note_change();
    }

    pub fn note_change(&self) {
        self.generation.fetch_add(1, Ordering::SeqCst);
    }

    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }

    pub fn document(&self, uri: &Uri) -> Option<Document> {
        self.document_at(&document::path_of(uri)?)
    }

    pub fn document_at(&self, path: &Path) -> Option<Document> {
        self.documents.lock().unwrap().get(&self.overlay.real_path(path)).cloned()
    }

    pub fn documents(&self) -> Vec<Document> {
        self.documents.lock().unwrap().values().cloned().collect()
    }

    /// Looks for projects again, and reads those that have changed.
    pub fn reindex(&self) {
        let _indexing = self.indexing.lock();
        let open: Vec<_> = self.documents.lock().unwrap().keys().cloned().collect();
        let index = self.index().renewed(&self.roots, &open, &self.session.files);
        *self.index.lock().unwrap() = Arc::new(index);
    }

    pub fn index(&self) -> Arc<Index> {
        self.index.lock().unwrap().clone()
    }

    pub fn owners(&self, document: &Document) -> Owners {
        self.index().owners(document, &self.session.files)
    }

    /// A project for a patch that has none: one material of this base, on three.js if it is installed.
    pub fn stand_in_project(&self, patch: &Path, base: &str) -> Result<Project> {
        let has_three = self.session.find_three(patch.parent().unwrap_or(patch)).is_ok();
        let library = if has_three { "three" } else { "builtin" };
        let name = toml::Value::from(patch.file_name().unwrap_or_default().to_string_lossy().as_ref());
        let text = format!("library = '{library}'\nmaterials.{STAND_IN} = {{ base = '{base}', patches = [{name}] }}");
        let (path, overlay) = (patch.with_file_name("<stand-in>.toml"), Overlay::new(self.overlay.clone()));
        overlay.set(&path, &text);
        Project::read(&path, &Files::new(Arc::new(overlay)))
    }

    /// Where a span is for the editor, if it is in a file.
    pub fn location(&self, span: &Span) -> Option<Location> {
        let path = &span.source.path;
        if span.source.owner == Owner::Generated {
            return None;
        }
        let range = document::range_in(&span.source.text, &span.range);
        if let Some(document) = self.document_at(path) {
            return Some(Location::new(document.uri.clone(), document.shifted(range)));
        }
        Some(Location::new(document::uri_of(&self.overlay.canonicalize(path).ok()?)?, range))
    }
}
