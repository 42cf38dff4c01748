//! Finds the file that an `import` names, as a bundler would.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use indexmap::IndexMap;
use regex::Regex;
use serde_json::Value;

use super::script::{SCRIPTS, extension};
use crate::base::files::Files;
use crate::base::limits;
use crate::base::source::{Owner, Source};

pub const SHADERS: [&str; 8] = ["glsl", "vert", "frag", "vs", "fs", "vsh", "fsh", "txt"];

/// What aliases mean by custom, where no `tsconfig.json` says.
const USUAL_ALIASES: [(&str, &str); 7] =
    [("@/", "src"), ("@/", "."), ("~/", "src"), ("~/", "."), ("$lib/", "src/lib"), ("/", "."), ("src/", "src")];

/// A file that a script may import, and the folder out of which its own imports may not lead.
#[derive(Clone)]
pub struct Location {
    pub path: PathBuf,
    pub root: PathBuf,
    pub owner: Owner,
}

pub enum Target {
    /// With the file of `three/src` that was named, if one was.
    Three(Option<Location>),
    Script(Location),
    /// A text, the content of a JSON file, or the address of an image.
    Value(Value),
    /// With the reason.
    Missing(String),
}

pub struct Resolver {
    files: Files,
    three: PathBuf,
    /// The start of a specifier, and the folder or file that it stands for.
    aliases: Vec<(String, PathBuf)>,
    /// The shader files that have been read.
    pub shaders: Mutex<Vec<Arc<Source>>>,
}

impl Location {
    /// A file's project is the nearest folder with a manifest, or else the current folder, or else its own.
    pub fn of_entry(path: &Path, files: &Files) -> Location {
        let (real, current) = (files.real_path(path), files.real_path(Path::new(".")));
        let has_manifest =
            |folder: &&Path| ["package.json", "shadergraft.toml"].iter().any(|name| files.is_file(&folder.join(name)));
        let root = match real.ancestors().skip(1).find(has_manifest) {
            Some(project) => project,
            None if real.starts_with(&current) => &current,
            None => real.parent().unwrap_or(&real),
        };
        Location { path: path.to_owned(), root: root.to_owned(), owner: Owner::User }
    }
}

impl Resolver {
    pub fn new(entry: &Location, three: &Path, files: &Files) -> Resolver {
        let mut aliases = Vec::new();
        for name in ["tsconfig.json", "tsconfig.app.json", "jsconfig.json"] {
            if let Ok(config) = files.text(&entry.root.join(name), Owner::User) {
                aliases.extend(configured_aliases(&config.text, &entry.root));
            }
        }
        aliases.extend(USUAL_ALIASES.map(|(start, folder)| (start.to_owned(), entry.root.join(folder))));
        Resolver { files: files.clone(), three: files.real_path(three), aliases, shaders: Mutex::default() }
    }

    /// Takes in the entries that name the page's own files. three.js and its addons stay those of the library.
    pub fn follow_import_map(&mut self, entries: &IndexMap<String, String>, page: &Source) {
        let own = entries
            .iter()
            .filter(|(name, address)| address.starts_with('.') && name.split('/').next() != Some("three"));
        self.aliases.splice(0..0, own.map(|(name, address)| (name.clone(), page.sibling(address))));
    }

    pub fn resolve(&self, importer: &Location, specifier: &str) -> Target {
        // Pages without a bundler take three.js from a CDN, or from a copy next to them.
        static THREE: LazyLock<Regex> = LazyLock::new(|| {
            let (package, build) =
                (r"^https?://.*/three(@[^/]*)?(/\+esm)?/?$", r"(^|/)three(\.module|\.core)?(\.min)?\.js$");
            Regex::new(&format!(r"^three(/src/Three(\.js)?)?$|{package}|^[^.].*{build}|three\.(module|min)")).unwrap()
        });
        static ADDON: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?:^three/addons|^https?://.*/three.*/addons|(?:^|/)jsm)/(.*)$").unwrap());
        let (name, query) = specifier.split_once('?').unwrap_or((specifier, ""));
        let in_three = |file: PathBuf| Location { path: file, root: self.three.clone(), owner: Owner::Library };
        if THREE.is_match(name) {
            return Target::Three(None);
        }
        if let Some(file) = name.strip_prefix("three/src/") {
            return Target::Three(self.complete(&self.three.join("src").join(file)).map(in_three));
        }
        let mut found = self.find_own(importer, name);
        if found.is_none() {
            found = match ADDON.captures(name) {
                Some(addon) => self.complete(&self.three.join("examples/jsm").join(&addon[1])).map(in_three),
                None => self.find_in_package(importer, name),
            };
        }
        let ending = extension(found.as_ref().map_or(name.as_ref(), |found| &found.path));
        let is_asset = ["png", "jpg", "jpeg", "webp", "svg", "hdr", "exr", "ktx2", "glb", "gltf"].contains(&&*ending);
        match found {
            // A bundler gives the address of an image or a model.
            _ if is_asset || query == "url" => Target::Value(name.into()),
            Some(found) if !self.files.real_path(&found.path).starts_with(&found.root) => {
                Target::Missing(format!("it is outside the project in `{}`, and is not read", found.root.display()))
            }
            Some(found) if query != "raw" && SCRIPTS.contains(&&*ending) => Target::Script(found),
            Some(found) if query == "raw" || ending == "json" || SHADERS.contains(&&*ending) => {
                self.value(&found, query)
            }
            Some(_) => Target::Missing("it is not a script or a shader".into()),
            None => Target::Missing("there is no such file or package".into()),
        }
    }

    /// Whether a package may bear on shaders. Others, such as a GUI's, are only run if the GLSL turns out to need them.
    pub fn is_related(&self, script: &Location) -> bool {
        static SIGN: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
            regex::bytes::Regex::new(
                r#"["']three["'/]|onBeforeCompile|(?i:glsl)|"name": *"(@babel/runtime|tslib|@swc/helpers)""#,
            )
            .unwrap()
        });
        let has_sign = |path: &Path| self.files.bytes(path).is_ok_and(|text| SIGN.is_match(&text));
        has_sign(&script.root.join("package.json")) || has_sign(&script.path)
    }

    fn find_own(&self, importer: &Location, name: &str) -> Option<Location> {
        let beside = |path| Location { path, ..importer.clone() };
        if name.starts_with('.') {
            return self.complete(&importer.path.parent()?.join(name)).map(beside);
        }
        if importer.owner != Owner::User {
            return None;
        }
        self.aliases.iter().find_map(|(start, target)| {
            let rest = name.strip_prefix(start.as_str())?;
            self.complete(&if rest.is_empty() { target.clone() } else { target.join(rest) }).map(beside)
        })
    }

    fn find_in_package(&self, importer: &Location, name: &str) -> Option<Location> {
        let end = name.match_indices('/').nth(usize::from(name.starts_with('@'))).map_or(name.len(), |(at, _)| at);
        if name.starts_with(['.', '/']) || name.contains(':') {
            return None;
        }
        let folder = self.files.real_path(&importer.path);
        let root = self.files.real_path(&self.files.find_package(&name[..end], folder.parent()?)?);
        let manifest = self.files.bytes(&root.join("package.json")).unwrap_or_default();
        let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();

        let subpath = format!(".{}", &name[end..]);
        let mut choices = Vec::from_iter(exported(&manifest["exports"], &subpath));
        if subpath == "." {
            choices.extend(["module", "main"].iter().filter_map(|key| Some(manifest[key].as_str()?.to_owned())));
        }
        choices.push(subpath);
        let path = choices.iter().find_map(|file| self.complete(&root.join(file)))?;
        Some(Location { path, root, owner: Owner::Library })
    }

    /// The file that a path means, which may lack its ending, or be a folder, or call TypeScript `.js`.
    fn complete(&self, path: &Path) -> Option<PathBuf> {
        let path: PathBuf = path.components().collect();
        let mut choices = vec![path.clone()];
        choices.extend(SCRIPTS.iter().chain(&["json", "glsl"]).map(|ending| path.with_added_extension(ending)));
        choices.extend(SCRIPTS[..4].iter().map(|ending| path.join("index").with_extension(ending)));
        if extension(&path).starts_with("js") {
            choices.extend(["ts", "tsx"].map(|ending| path.with_extension(ending)));
        }
        choices.into_iter().find(|file| self.files.is_file(file))
    }

    fn value(&self, file: &Location, query: &str) -> Target {
        let Ok(source) = self.files.text(&file.path, file.owner) else {
            return Target::Missing("it cannot be read as text".into());
        };
        if query == "raw" {
            self.shaders.lock().unwrap().push(source.clone());
            Target::Value(source.text.clone().into())
        } else if extension(&file.path) == "json" {
            serde_json::from_str(&source.text).map_or_else(|error| Target::Missing(error.to_string()), Target::Value)
        } else {
            Target::Value(self.with_includes(&source, &file.root, &mut Vec::new()).into())
        }
    }

    /// A shader file with its `#include ./noise.glsl` lines filled in, as vite-plugin-glsl does.
    pub fn with_includes(&self, shader: &Arc<Source>, root: &Path, done: &mut Vec<PathBuf>) -> String {
        static INCLUDE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(?m)^[ \t]*#include[ \t]+["']?([^\s"'<>;]+)["']?;?"#).unwrap());
        self.shaders.lock().unwrap().push(shader.clone());
        let fill = |line: &regex::Captures| {
            let file = self.complete(&shader.sibling(&line[1])).map(|file| self.files.real_path(&file));
            let Some(file) = file.filter(|file| file.starts_with(root) && done.len() < limits::INCLUDE_DEPTH * 8)
            else {
                return line[0].to_owned();
            };
            if done.contains(&file) {
                return String::new();
            }
            done.push(file.clone());
            match self.files.text(&file, shader.owner) {
                Ok(included) => self.with_includes(&included, root, done),
                Err(_) => line[0].to_owned(),
            }
        };
        INCLUDE.replace_all(&shader.text, fill).into_owned()
    }
}

/// The `paths` and `baseUrl` of a `tsconfig.json`, which may have comments and so is not JSON.
fn configured_aliases(config: &str, root: &Path) -> Vec<(String, PathBuf)> {
    static BASE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""baseUrl"\s*:\s*"([^"]*)""#).unwrap());
    static PATHS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""paths"\s*:\s*\{[^}]*"#).unwrap());
    static ALIAS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#""([^"*]*)\*?"\s*:\s*\[\s*"([^"*]*)"#).unwrap());
    let base = BASE.captures(config).map(|found| root.join(&found[1]));
    let paths = PATHS.find(config).map_or("", |found| found.as_str());
    let alias = |found: regex::Captures| (found[1].to_owned(), base.as_deref().unwrap_or(root).join(&found[2]));
    let mut aliases: Vec<_> = ALIAS.captures_iter(paths).map(alias).collect();
    aliases.extend(base.map(|base| (String::new(), base)));
    aliases
}

/// The file that the `exports` of a `package.json` give for a subpath such as `./vanilla`.
fn exported(exports: &Value, subpath: &str) -> Option<String> {
    let subpaths = exports.as_object().filter(|table| table.keys().any(|key| key.starts_with('.')));
    let Some(subpaths) = subpaths else {
        return if subpath == "." { by_condition(exports) } else { None };
    };
    if let Some(exact) = subpaths.get(subpath) {
        return by_condition(exact);
    }
    subpaths.iter().find_map(|(pattern, target)| {
        let (before, after) = pattern.split_once('*')?;
        Some(by_condition(target)?.replace('*', subpath.strip_prefix(before)?.strip_suffix(after)?))
    })
}

fn by_condition(target: &Value) -> Option<String> {
    match target {
        Value::String(file) => Some(file.clone()),
        Value::Array(choices) => choices.iter().find_map(by_condition),
        Value::Object(conditions) => ["import", "module", "browser", "default", "require"]
            .iter()
            .find_map(|key| by_condition(conditions.get(*key)?)),
        _ => None,
    }
}
