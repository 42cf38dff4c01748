//! The user's scripts, as `js/loader.js` asks for them, and the places in them that a stack trace names.

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex};

use indexmap::IndexMap;
use regex::Regex;
use serde_json::{Value, json};

use super::resolve::{Location, Resolver, Target};
use super::script::{MARKUP, Markup, Role, Script, extension};
use crate::base::diagnostic::Result;
use crate::base::files::Files;
use crate::base::source::{Owner, Source, Span};

/// How the name of each module starts, so that its frames can be told from ours and three.js's.
const FILE: &str = "file:";

pub struct UserModules {
    pub entry: Arc<Script>,
    /// The shaders that the entry's page keeps in `<script>` elements, by their `id`.
    pub page_elements: IndexMap<String, String>,
    files: Files,
    resolver: Resolver,
    /// By name. The first is the entry.
    known: Mutex<IndexMap<String, Known>>,
}

/// Where a module is, and its script if that has been asked for.
type Known = (Location, Option<Arc<Script>>);

impl UserModules {
    pub fn new(entry: Script, three: &Path, files: &Files) -> UserModules {
        let (location, entry) = (Location::of_entry(&entry.source.path, files), Arc::new(entry));
        let mut resolver = Resolver::new(&location, three, files);
        let mut page_elements = IndexMap::new();
        if let Some(page) = page_of(&entry.source, &location.root, files) {
            let markup = Markup::of(&page.text, &|_| false);
            resolver.follow_import_map(&markup.import_map, &page);
            page_elements = markup.elements;
        }
        let known = IndexMap::from([(name_of(&location, files), (location, Some(entry.clone())))]);
        UserModules { entry, page_elements, files: files.clone(), resolver, known: Mutex::new(known) }
    }

    pub fn entry_name(&self) -> String {
        self.known.lock().unwrap().keys()[0].clone()
    }

    /// The `Resolved` of `js/loader.js`.
    pub fn resolve(&self, importer: &str, specifier: &str) -> Value {
        let Some((importer, _)) = self.known.lock().unwrap().get(importer).cloned() else { return Value::Null };
        match self.resolver.resolve(&importer, specifier) {
            Target::Three(file) => json!({ "kind": "three", "module": file.map(|file| self.add(file)) }),
            Target::Script(file) => {
                let is_package = file.root != importer.root;
                let is_unrelated = is_package && !self.resolver.is_related(&file);
                json!({ "kind": "script", "module": self.add(file), "isPackage": is_package, "isUnrelated": is_unrelated })
            }
            Target::Value(value) => json!({ "kind": "value", "value": value }),
            Target::Missing(why) => json!({ "kind": "missing", "why": why }),
        }
    }

    fn add(&self, location: Location) -> String {
        let name = name_of(&location, &self.files);
        self.known.lock().unwrap().entry(name.clone()).or_insert((location, None));
        name
    }

    /// The script of a module that [`UserModules::resolve`] has named.
    pub fn script(&self, name: &str) -> Option<Result<Arc<Script>>> {
        let mut known = self.known.lock().unwrap();
        let (location, script) = known.get_mut(name)?;
        if script.is_none() {
            let source = self.files.text(&location.path, location.owner);
            match source.and_then(|source| Script::read(&source, Role::Dependency)) {
                Ok(read) => *script = Some(Arc::new(read)),
                Err(error) => return Some(Err(error)),
            }
        }
        script.clone().map(Ok)
    }

    /// The user's files in which a hook's GLSL may stand, the entry first.
    pub fn sources(&self) -> Vec<Arc<Source>> {
        let known = self.known.lock().unwrap();
        let scripts = known.values().filter_map(|(_, script)| Some(script.as_ref()?.source.clone()));
        let shaders = self.resolver.shaders.lock().unwrap().clone();
        scripts.chain(shaders).filter(|source| source.owner == Owner::User).collect()
    }

    /// The frames of a stack that are in these modules, the innermost first.
    pub fn places(&self, stack: &str) -> Vec<Span> {
        static FRAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!(r"({FILE}.*):(\d+):(\d+)")).unwrap());
        let known = self.known.lock().unwrap();
        let place = |frame: regex::Captures| {
            let (_, [module, line, column]) = frame.extract();
            Some(known.get(module)?.1.as_ref()?.place(line.parse().ok()?, column.parse().ok()?))
        };
        FRAME.captures_iter(stack).filter_map(place).collect()
    }
}

/// The file itself if it is markup, or else the nearest `index.html` of its project.
fn page_of(source: &Arc<Source>, root: &Path, files: &Files) -> Option<Arc<Source>> {
    if MARKUP.contains(&&*extension(&source.path)) {
        return Some(source.clone());
    }
    let real = files.real_path(&source.path);
    let mut folders = real.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    folders.find_map(|folder| files.text(&folder.join("index.html"), Owner::User).ok())
}

fn name_of(location: &Location, files: &Files) -> String {
    format!("{FILE}{}", files.real_path(&location.path).display())
}
