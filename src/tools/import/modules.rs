//! What the user's JavaScript may import: three.js, and the scripts and shaders of its own project.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use regex::Regex;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::source::{Owner, Source};
use crate::library::three::package::Package;
use crate::library::three::sandbox::Modules;

/// How the names of modules start: this folder's scripts, the user's files, and made-up modules.
pub const OURS: &str = "import/";
const FILE: &str = "file:";
const MADE_UP: &str = "made-up:";

const SCRIPTS: [&str; 3] = ["js", "mjs", "cjs"];
const SHADERS: [&str; 8] = ["glsl", "vert", "frag", "vs", "fs", "vsh", "fsh", "txt"];

static OUR_SCRIPTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/tools/import/js");

pub struct UserModules {
    package: Package,
    /// No file outside this folder is read.
    root: PathBuf,
    /// The files that have been read, by the name of their module. The first is the one to import.
    sources: Mutex<IndexMap<String, Arc<Source>>>,
    made_up: Mutex<Vec<String>>,
}

impl UserModules {
    pub fn new(entry: &Arc<Source>, package: Package) -> Result<UserModules> {
        let path = entry.path.canonicalize().map_err(|error| Diagnostic::io("read", &entry.path, &error))?;
        let is_project =
            |folder: &&Path| ["package.json", "shadergraft.toml"].iter().any(|file| folder.join(file).is_file());
        let current = Path::new(".").canonicalize().ok().filter(|current| path.starts_with(current));
        let root = path.ancestors().skip(1).find(is_project).or(current.as_deref()).or(path.parent()).unwrap_or(&path);
        let sources = IndexMap::from([(format!("{FILE}{}", path.display()), entry.clone())]);
        Ok(UserModules { package, root: root.to_owned(), sources: Mutex::new(sources), made_up: Mutex::default() })
    }

    pub fn entry(&self) -> String {
        self.sources.lock().unwrap().keys()[0].clone()
    }

    /// The file of a module that the user wrote, or that three.js has among its addons.
    pub fn source(&self, name: &str) -> Option<Arc<Source>> {
        let addon =
            || self.package.files.text(&self.package.folder.join(name.strip_prefix("three/")?), Owner::Library).ok();
        self.sources.lock().unwrap().get(name).cloned().or_else(|| addon().filter(|_| name.contains("/examples/")))
    }

    fn resolve_for_user(&self, importer: &Arc<Source>, specifier: &str) -> Result<String> {
        // Pages without a bundler take three.js from a CDN, or from a copy next to them.
        static THREE: LazyLock<Regex> = LazyLock::new(|| {
            let (package, build) = (r"^https?://.*/three(@[^/]*)?(/\+esm)?/?$", r"(^|/)three(\.module)?(\.min)?\.js$");
            Regex::new(&format!(r"^three(/src/Three(\.js)?)?$|{package}|{build}")).unwrap()
        });
        static ADDON: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?:^three/addons|^https?://.*/three.*/addons|(?:^|/)jsm)/(.*?)(?:\.js)?$").unwrap()
        });
        let at = importer.text.find(specifier).unwrap_or(0);
        let refuse = |why: &str| {
            Diagnostic::new(Code::Import, format!("cannot import `{specifier}`: {why}"))
                .at(importer.span(at..at + specifier.len()))
        };
        if THREE.is_match(specifier) {
            return Ok(format!("{OURS}three.js"));
        } else if let Some(addon) = ADDON.captures(specifier) {
            return self.package.resolve("", &format!("three/addons/{}.js", &addon[1]));
        } else if specifier.starts_with("three/") {
            return self.package.resolve("", specifier);
        }

        let (file, query) = specifier.split_once('?').unwrap_or((specifier, ""));
        if !file.starts_with('.') {
            let package: PathBuf = file.split('/').take(1 + usize::from(file.starts_with('@'))).collect();
            let is_installed = self.root.ancestors().any(|folder| folder.join("node_modules").join(&package).is_dir());
            if !is_installed || file.starts_with('/') {
                return Err(refuse("it is not three.js, a relative path or an installed package").into());
            }
            return Ok(self.make_up(stand_in_package(specifier, &importer.text)));
        }
        let endings = ["", ".js", ".mjs", "/index.js"];
        let path = endings.iter().map(|ending| importer.sibling(format!("{file}{ending}"))).find(|path| path.is_file());
        let extension = path.as_deref().unwrap_or(file.as_ref()).extension().and_then(|ending| ending.to_str());
        let extension = extension.unwrap_or("js").to_ascii_lowercase();
        let is_text = query == "raw" || SHADERS.contains(&&*extension);
        if ["ts", "tsx", "jsx"].contains(&&*extension) {
            return Err(refuse("it is not JavaScript").help("compile it first, as with `npx esbuild --bundle`").into());
        } else if !is_text && extension != "json" && !SCRIPTS.contains(&&*extension) {
            // A bundler gives the address of an image or a model.
            return Ok(self.make_up(format!("export default {};", serde_json::Value::from(file))));
        }
        let path = path.ok_or_else(|| refuse("there is no such file"))?;
        let real = path.canonicalize().map_err(|error| Diagnostic::io("read", &path, &error))?;
        if !real.starts_with(&self.root) {
            let help =
                "a hook may import files from the nearest folder that has a `package.json` or a `shadergraft.toml`";
            return Err(refuse(&format!("it is outside `{}`", self.root.display())).help(help).into());
        }
        let source = self.package.files.text(&path, Owner::User)?;
        let text = serde_json::Value::from(&*source.text);
        Ok(if is_text {
            self.make_up(format!("export default {text};"))
        } else if extension == "json" {
            self.make_up(format!("export default JSON.parse({text});"))
        } else {
            let name = format!("{FILE}{}", real.display());
            self.sources.lock().unwrap().entry(name.clone()).or_insert(source);
            name
        })
    }

    fn make_up(&self, module: String) -> String {
        let mut made_up = self.made_up.lock().unwrap();
        made_up.push(module);
        format!("{MADE_UP}{}", made_up.len() - 1)
    }
}

impl Modules for UserModules {
    fn resolve(&self, importer: &str, specifier: &str) -> Result<String> {
        let source = self.sources.lock().unwrap().get(importer).cloned();
        match (source, specifier.strip_prefix("./"), specifier.strip_prefix("../../../library/three/js/")) {
            (Some(source), ..) => self.resolve_for_user(&source, specifier),
            _ if specifier.starts_with(OURS) || specifier == self.entry() => Ok(specifier.to_owned()),
            (_, Some(script), _) if importer.starts_with(OURS) => Ok(format!("{OURS}{script}")),
            (.., Some(script)) if importer.starts_with(OURS) => Ok(format!("shadergraft/library/three/js/{script}")),
            _ => self.package.resolve(importer, specifier),
        }
    }

    fn load(&self, name: &str) -> Result<Vec<u8>> {
        let number = name.strip_prefix(MADE_UP).and_then(|number| number.parse::<usize>().ok());
        if let Some(script) = name.strip_prefix(OURS).and_then(|script| OUR_SCRIPTS.get_file(script)) {
            Ok(script.contents().to_vec())
        } else if let Some(number) = number {
            Ok(self.made_up.lock().unwrap()[number].clone().into_bytes())
        } else if let Some((index, _, source)) = self.sources.lock().unwrap().get_full(name) {
            // This lets `--function` name what a module does not export. It adds no line.
            let share = if index == 0 { "shareScope(function () { return eval(arguments[0]); });" } else { "" };
            let comment = if source.text.starts_with("#!") { "//" } else { "" };
            Ok([share, comment, &source.text].concat().into_bytes())
        } else {
            self.package.load(name)
        }
    }
}

/// A module that has a stand-in for each name that `importer` takes from a package.
fn stand_in_package(specifier: &str, importer: &str) -> String {
    let lists = Regex::new(&format!(r#"\{{([^{{}}]*)\}}\s*from\s*['"]{}['"]"#, regex::escape(specifier))).unwrap();
    let names = lists.captures_iter(importer).flat_map(|list| list.extract::<1>().1[0].split(','));
    let names: indexmap::IndexSet<_> =
        names.filter_map(|name| name.split_whitespace().next()).chain(["default"]).collect();
    let exports: Vec<_> = names.into_iter().map(|name| format!("made as {}", serde_json::Value::from(name))).collect();
    let name = serde_json::Value::from(specifier);
    format!(
        "import {{ standIn }} from '{OURS}stand-ins.js'; const made = standIn({name}); export {{ {} }};",
        exports.join(", ")
    )
}
