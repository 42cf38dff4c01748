//! The warnings for code that compiles. `tests/lints/CODE.toml` has the faults of each code, and the correct code that
//! looks like them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::support::{Folder, edit, repository, three};

/// One material. It is a phong with one light, unless it has own sources or says otherwise.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    /// The text at which each warning starts, in the order of the files. With none, nothing may be said.
    #[serde(default)]
    at: Vec<String>,
    /// Words that the warnings hold.
    #[serde(default)]
    says: Vec<String>,
    /// Text that one of their fixes puts into the file.
    fixed: Option<String>,
    /// GLSL at the top of the fragment stage.
    top: Option<String>,
    /// GLSL that runs in the fragment stage, before the lights.
    pixel: Option<String>,
    /// GLSL by the chunk that it goes after, and by the one that it replaces.
    #[serde(default)]
    after: BTreeMap<String, String>,
    #[serde(default)]
    replace: BTreeMap<String, String>,
    /// The start of the patch file.
    #[serde(default)]
    patch: String,
    /// An effect, in place of the patch.
    effect: Option<String>,
    vertex: Option<String>,
    fragment: Option<String>,
    base: Option<toml::Value>,
    /// The inside of the `variants` table. `all` leaves the table out.
    variants: Option<String>,
    #[serde(default)]
    settings: String,
    revision: Option<u32>,
}

const PLAIN_VERTEX: &str = "void main() {\n#include <begin_vertex>\n#include <project_vertex>\n}";
const PLAIN_FRAGMENT: &str = "void main() { gl_FragColor = vec4( 1.0 ); }";

impl Case {
    /// Writes its files into a folder of its name, and gives its table.
    fn write(&self, name: &str, folder: &Folder) -> String {
        let shorthands = [("common", &self.top), ("emissivemap_fragment", &self.pixel)];
        let shorthands = shorthands.into_iter().filter_map(|(chunk, glsl)| Some(("after", chunk, glsl.as_ref()?)));
        let after = self.after.iter().map(|(chunk, glsl)| ("after", chunk.as_str(), glsl));
        let replace = self.replace.iter().map(|(chunk, glsl)| ("replace", chunk.as_str(), glsl));
        let mut patch = format!("{}\n", self.patch);
        for (action, chunk, glsl) in shorthands.chain(after).chain(replace) {
            let stage = if chunk.ends_with("_vertex") { "vertex" } else { "fragment" };
            patch += &edit(stage, &format!("chunk = '{chunk}'"), &format!("{action} = '''\n{glsl}\n'''"));
        }
        let file = |file: &str, text: &str| {
            folder.write(&format!("{name}/{file}"), text);
            format!("'{name}/{file}'")
        };
        let patches = match &self.effect {
            Some(effect) => file("effect.glsl", effect),
            None => file("patch.toml", &patch),
        };
        let sources = if self.vertex.is_some() || self.fragment.is_some() {
            let vertex = file("own.vert", self.vertex.as_deref().unwrap_or(PLAIN_VERTEX));
            let fragment = file("own.frag", self.fragment.as_deref().unwrap_or(PLAIN_FRAGMENT));
            format!("vertex = {vertex}\nfragment = {fragment}")
        } else {
            format!("base = {}", self.base.clone().unwrap_or("phong".into()))
        };
        let variants = match self.variants.as_deref().unwrap_or("dirLights = 1") {
            "all" => String::new(),
            listed => format!("variants = {{ {listed} }}"),
        };
        format!("[materials.{name}]\n{sources}\npatches = [{patches}]\n{variants}\n{}\n", self.settings)
    }

    /// What is wrong with the diagnostics that it got.
    fn flaw(&self, code: &str, diagnostics: &[Value], folder: &Folder) -> Option<String> {
        let mut diagnostics = Vec::from_iter(diagnostics);
        diagnostics.sort_by_key(|it| (it["file"].as_str(), it["line"].as_u64(), it["column"].as_u64()));
        let starts_with = |diagnostic: &Value, text: &str| {
            let number = |key: &str| diagnostic[key].as_u64().unwrap() as usize - 1;
            let file = folder.read(diagnostic["file"].as_str().unwrap());
            file.lines().nth(number("line")).unwrap()[number("column")..].starts_with(text)
        };
        let all = serde_json::to_string_pretty(&diagnostics).unwrap();
        let is_right = diagnostics.len() == self.at.len()
            && diagnostics.iter().zip(&self.at).all(|(it, at)| it["code"] == code && starts_with(it, at))
            && self.says.iter().all(|words| all.contains(words))
            && self.fixed.iter().all(|text| diagnostics.iter().any(|it| it["fixes"].to_string().contains(text)));
        (!is_right).then_some(all)
    }
}

/// Checks all the cases of a code that are for one release in one run, since loading three.js takes most of the time.
fn cases_of(code: &str) {
    let text = std::fs::read_to_string(repository(&format!("tests/lints/{code}.toml"))).unwrap();
    let mut releases = BTreeMap::<u32, Vec<(String, Case)>>::new();
    for (name, case) in toml::from_str::<BTreeMap<String, Case>>(&text).unwrap() {
        releases.entry(case.revision.unwrap_or(188)).or_default().push((name, case));
    }
    let mut flaws = Vec::new();
    for (revision, cases) in releases {
        let folder = Folder::with(&[]);
        let project: String = cases.iter().map(|(name, case)| case.write(name, &folder)).collect();
        folder.write("shadergraft.toml", project);
        let run = folder.run(["check", "--format", "json", "--target", "glsl", "--library", &three(revision)]);
        let diagnostics = run.succeeds().diagnostics();
        for (name, case) in &cases {
            let is_its = |it: &&Value| it["material"] == **name && it["severity"] != "note";
            let own: Vec<_> = diagnostics.iter().filter(is_its).cloned().collect();
            flaws.extend(case.flaw(code, &own, &folder).map(|got| format!("{name}: {got}")));
        }
    }
    assert!(flaws.is_empty(), "{}", flaws.join("\n"));
}

macro_rules! codes {
    ($($test:ident),*) => {
        $(#[test]
        fn $test() {
            cases_of(&stringify!($test).replace('_', "-"));
        })*
    };
}

codes!(
    dead_write,
    divergent_derivative,
    dropped_feature,
    late_color,
    low_precision,
    missing_return,
    portable_limit,
    stale_shadow,
    unchecked_code,
    undefined_math,
    unknown_macro,
    unset_variable,
    unwritten_varying
);

#[test]
fn a_package_gets_no_warning() {
    let patch = edit("fragment", "chunk = 'color_fragment'", "after = 'float unset; diffuseColor.r = unset;'");
    let material = |name: &str, patch: &str| {
        format!("[materials.{name}]\nbase = 'basic'\npatches = ['{patch}']\nvariants = {{ map = false }}\n")
    };
    let project = material("mine", "mine.toml") + &material("theirs", "node_modules/theirs/patch.toml");
    let files = [("shadergraft.toml", &*project), ("mine.toml", &patch), ("node_modules/theirs/patch.toml", &patch)];
    let diagnostics = Folder::with(&files).run(["check", "--format", "json"]).succeeds().diagnostics();
    assert_eq!(diagnostics.iter().map(|it| &it["material"]).collect::<Vec<_>>(), ["mine"]);
}

#[test]
fn a_shader_whose_calls_multiply_is_checked_without_being_followed() {
    let mut shader = String::from("float f0( float x ) { return x; }\n");
    for level in 1..60 {
        shader += &format!("float f{level}( float x ) {{ return f{0}( x ) + f{0}( x + 1.0 ); }}\n", level - 1);
    }
    shader += "void main() { float unset; gl_Position = vec4( f59( unset ) ); }";
    let project = "[materials.it]\nvertex = 'a.vert'\nfragment = 'a.frag'\nvariants = { fog = false }";
    let folder = Folder::with(&[("shadergraft.toml", project), ("a.vert", &shader), ("a.frag", PLAIN_FRAGMENT)]);
    assert!(folder.run(["check", "--format", "json", "--target", "glsl"]).succeeds().diagnostics().is_empty());
}
