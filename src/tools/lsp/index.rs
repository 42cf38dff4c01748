//! Finds the projects of a workspace, and knows which of their materials read a file.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::document::Document;
use super::toml_tokens;
use crate::base::files::{Files, is_hidden};
use crate::driver::stage_of;
use crate::project::{self, Project};

/// How many files and folders the search looks at, from the top down. An editor may be opened on a whole home folder.
/// A project above an open file is found anyway.
const MOST_PATHS: usize = 20_000;
/// Folders that hold what was installed or built.
const SKIPPED: [&str; 3] = ["node_modules", "target", "dist"];

/// Project files, and effects that are projects by themselves, by their real paths.
#[derive(Default)]
pub struct Index(BTreeMap<PathBuf, Arc<Indexed>>);

struct Indexed {
    /// As it was when it could last be read.
    project: Option<Project>,
    /// The real paths that each material reads.
    inputs: IndexMap<String, BTreeSet<PathBuf>>,
    own_chunks: Option<PathBuf>,
    /// All that this was made from.
    files: Files,
}

/// What has to be checked to judge a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owners {
    /// Each project with those of its materials that read the file. None stands for all.
    Projects(BTreeMap<PathBuf, Vec<String>>),
    /// A shader file, with the other stage if that lies beside it.
    ShaderFiles(BTreeSet<PathBuf>),
    /// A TOML patch that no project lists.
    LonePatch(PathBuf),
    /// It is not ours, or nothing includes it.
    Nothing,
}

impl Index {
    pub fn renewed(&self, roots: &[PathBuf], open: &[PathBuf], files: &Files) -> Index {
        let mut index = Index::default();
        let (effects, projects): (Vec<_>, Vec<_>) =
            find_projects(roots, open, &files.fork()).into_iter().partition(|path| is_lone_effect(path));
        for path in projects {
            index.0.insert(path.clone(), self.renew(&path, files));
        }
        let unlisted: Vec<_> = effects.into_iter().filter(|effect| index.readers(effect).is_empty()).collect();
        for path in unlisted {
            index.0.insert(path.clone(), self.renew(&path, files));
        }
        index
    }

    pub fn owners(&self, document: &Document, files: &Files) -> Owners {
        let path = document.path();
        let readers = self.readers(path);
        if !readers.is_empty() {
            return Owners::Projects(readers);
        }
        if let Some(stage) = stage_of(path) {
            let beside = files.fork().list(path.parent().unwrap_or(path)).unwrap_or_default();
            let is_partner =
                |other: &PathBuf| stage_of(other) == Some(stage.other()) && other.file_stem() == path.file_stem();
            return Owners::ShaderFiles(
                beside.into_iter().find(is_partner).into_iter().chain([path.to_owned()]).collect(),
            );
        }
        if document.is_toml() && toml_tokens::looks_like_patch(&document.source.text) {
            return Owners::LonePatch(path.to_owned());
        }
        Owners::Nothing
    }

    /// A project as it was when it could last be read.
    pub fn project(&self, path: &Path) -> Option<&Project> {
        self.0.get(path)?.project.as_ref()
    }

    /// The project files above a file that have never been read, so that it is not known whether they list it.
    pub fn unreadable_above(&self, file: &Path) -> impl Iterator<Item = PathBuf> {
        let above = file.ancestors().skip(1).map(|folder| folder.join(project::FILE_NAME));
        above.filter(|path| self.0.get(path).is_some_and(|indexed| indexed.project.is_none()))
    }

    fn readers(&self, file: &Path) -> BTreeMap<PathBuf, Vec<String>> {
        let mut readers = BTreeMap::new();
        for (path, indexed) in &self.0 {
            if path == file || indexed.own_chunks.as_ref().is_some_and(|folder| file.starts_with(folder)) {
                readers.insert(path.clone(), Vec::new());
                continue;
            }
            for (material, _) in indexed.inputs.iter().filter(|(_, inputs)| inputs.contains(file)) {
                readers.entry(path.clone()).or_default().push(material.clone());
            }
        }
        readers
    }

    fn renew(&self, path: &Path, files: &Files) -> Arc<Indexed> {
        match self.0.get(path) {
            Some(known) if !known.files.has_changed() => known.clone(),
            known => Arc::new(Indexed::read(path, known.map(Arc::as_ref), files.fork())),
        }
    }
}

impl Indexed {
    /// What a fault hides is taken from `before`, so that a file keeps its project while the user types.
    fn read(path: &Path, before: Option<&Indexed>, files: Files) -> Indexed {
        let project = Project::read(path, &files).ok().or_else(|| before?.project.clone());
        let mut indexed = Indexed { project: None, inputs: IndexMap::new(), own_chunks: None, files };
        let Some(project) = project else { return indexed };
        for name in project.material_names() {
            let alone = Project { files: indexed.files.fork(), ..project.clone() };
            let is_whole = alone.material(name).is_ok();
            let mut inputs = alone.files.inputs();
            if let Some(before) = before
                && !is_whole
            {
                inputs.extend(before.inputs.get(name).into_iter().flatten().cloned());
            }
            indexed.files.absorb(&alone.files);
            indexed.inputs.insert(name.to_owned(), inputs);
        }
        if let Some(folder) = &project.file.chunks {
            indexed.own_chunks = Some(indexed.files.real_path(&project.source.sibling(&folder.value)));
        }
        indexed.project = Some(project);
        indexed
    }
}

pub fn is_project_file(path: &Path) -> bool {
    path.ends_with(project::FILE_NAME)
}

pub fn is_lone_effect(path: &Path) -> bool {
    project::lone::material_name(path).is_some()
}

/// Those below the roots, and those above the open files.
fn find_projects(roots: &[PathBuf], open: &[PathBuf], files: &Files) -> BTreeSet<PathBuf> {
    let mut found: BTreeSet<_> = open.iter().filter(|path| is_lone_effect(path)).cloned().collect();
    let above = open.iter().flat_map(|path| path.ancestors().skip(1)).map(|folder| folder.join(project::FILE_NAME));
    found.extend(above.filter(|path| files.is_file(path)));

    let mut folders: VecDeque<_> = BTreeSet::from_iter(roots).into_iter().cloned().collect();
    let mut seen = 0;
    while let Some(folder) = folders.pop_front()
        && seen < MOST_PATHS
    {
        for path in files.list(&folder).unwrap_or_default() {
            seen += 1;
            if is_project_file(&path) || is_lone_effect(&path) {
                found.insert(path);
            } else if !is_hidden(&path) && !SKIPPED.iter().any(|name| path.ends_with(name)) && files.is_folder(&path) {
                folders.push_back(path);
            }
        }
    }
    found.iter().map(|path| files.real_path(path)).collect()
}
