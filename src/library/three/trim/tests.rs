use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::*;
use crate::base::files::Files;
use crate::base::stage::Stages;
use crate::base::variant::Variant;
use crate::library::three::tests::{folder, random_variant, subject};
use crate::library::three::{Three, open};
use crate::library::{Library, Pass, Subject};

const SAMPLE: &str = "/**
 * About.
 */
class Used extends Base {
\tconstructor() {
\t\tthis.inner = function ( a ) {
\t\t\tif ( a ) {
\t\t\t}
\t\t};
\t}
\tget idle() {
\t\treturn 1;
\t}
}
class Idle {
\tone() {
\t}
}
class Static {
\tstatic count = 0;
}
Object.assign( Old.prototype, {
\tidle: function () {
\t\treturn 2;
\t},
} );
";

#[test]
fn only_the_named_bodies_and_the_comments_go() {
    let unused = [("Used", "inner"), ("Used", "idle"), ("Idle", ""), ("Static", ""), ("Old", "idle"), ("Used", "if")];
    let expected = "class Used extends Base { constructor() { this.inner = function ( a ) {throw trimmedAway(); }; } \
        get idle() {throw trimmedAway(); } } class Idle {constructor() { throw trimmedAway(); } } \
        class Static { static count = 0; } Object.assign( Old.prototype, { idle: function () {throw trimmedAway(); }, } );";
    let trimmed = trim(SAMPLE, &unused.into_iter().collect());
    assert_eq!(trimmed.split_whitespace().collect::<Vec<_>>().join(" "), expected);
    assert_eq!(trim(&SAMPLE.replace('\n', "\r\n"), &unused.into_iter().collect()), SAMPLE.replace('\n', "\r\n"));
}

#[test]
fn a_wrong_entry_changes_no_answer() {
    struct Overtrimmed(Arc<Package>, (&'static str, &'static str));

    impl Modules for Overtrimmed {
        fn resolve(&self, importer: &str, specifier: &str) -> Result<String> {
            self.0.resolve(importer, specifier)
        }

        fn load(&self, name: &str) -> Result<Vec<u8>> {
            Ok(trim(&String::from_utf8(self.0.load(name)?).unwrap(), &[self.1].into_iter().collect()).into())
        }
    }

    let variant = "toneMapping=LinearToneMapping".parse().unwrap();
    let expected = open(&folder(160), &Files::default()).unwrap().setups(&subject("phong"), &variant).unwrap();
    // One is called by the question, and one while three.js loads.
    for wrong in [("getToneMappingFunction", ""), ("Vector3", "")] {
        let package = package(&folder(160));
        let three = Three::load(package.clone(), Arc::new(Overtrimmed(package, wrong))).unwrap();
        assert_eq!(three.setups(&subject("phong"), &variant).unwrap(), expected);
        assert!(three.asker.engines.needs_whole(), "{wrong:?}");
    }
}

/// With `UPDATE_UNUSED` set to a folder of three.js packages, this first writes `unused.txt` for those. They are
/// best a spread of all releases.
#[test]
fn no_question_to_a_pinned_release_needs_what_is_trimmed() {
    if let Some(releases) = std::env::var_os("UPDATE_UNUSED") {
        let list = list_unused(Files::default().list(releases.as_ref()).unwrap());
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/library/three/trim/unused.txt"), list).unwrap();
        panic!("the list is written, and takes effect with the next build");
    }
    for revision in [107, 160, 188] {
        let three = open(&folder(revision), &Files::default()).unwrap();
        ask_everything(&three);
        assert!(!three.asker.engines.needs_whole(), "r{revision}");
    }
}

fn package(folder: &Path) -> Arc<Package> {
    Arc::new(Package::open(folder, &Files::default()).unwrap())
}

fn ask_everything(three: &Three) {
    let mut random = fastrand::Rng::with_seed(3);
    for base in three.programs().keys().map(String::as_str).chain(["own", "raw"]) {
        let is_rich = ["standard", "phong", "own"].contains(&base);
        for pass in [Pass::Color, Pass::Depth, Pass::Distance] {
            let subject = Subject { pass, ..subject(base) };
            let features = three.features(&subject).unwrap();
            for _ in 0..if is_rich { 30 } else { 3 } {
                let variant = pass.reached_by(random_variant(&features, &mut random));
                three.setups(&subject, &variant).unwrap();
            }
            if is_rich || pass == Pass::Color {
                three.supplies(&subject, "time").unwrap();
            }
        }
    }
    for listed in ["webgl=1,envMap", "webgl=2,skinning", "color=#ff8000,emissive=255", "unknown", "side=3"] {
        // Some releases refuse some of these, which is a path too.
        let _ = three.setups(&subject("standard"), &listed.parse().unwrap());
    }
    let body = Stages { vertex: "#include <common>", fragment: "" };
    three.reference(&subject("phong"), &Variant::default(), body).unwrap();
    three.chunk("encodings_fragment");
    three.chunk("unknown");
}

/// A package in which each function reports that it runs.
struct Watched {
    package: Arc<Package>,
    found: Mutex<BTreeSet<(String, String)>>,
}

impl Modules for Watched {
    fn resolve(&self, importer: &str, specifier: &str) -> Result<String> {
        self.package.resolve(importer, specifier)
    }

    fn load(&self, name: &str) -> Result<Vec<u8>> {
        let source = String::from_utf8(self.package.load(name)?).unwrap();
        if !Package::is_three(name) {
            return Ok(source.into());
        }
        let (mut watched, mut copied) = ("globalThis.ran ??= {};".to_owned(), 0);
        for piece in Outline::of(&source) {
            let Piece::Function(function) = piece else { continue };
            let (owner, name) = (function.owner, function.name);
            self.found.lock().unwrap().insert((owner.into(), name.into()));
            let field = if function.is_class { "#ran =" } else { "" };
            watched += &source[copied..function.body_start];
            watched += &format!("{field} ran['{owner} '] = ran['{owner} {name}'] = true;");
            copied = function.body_start;
        }
        Ok((watched + &source[copied..]).into())
    }
}

fn list_unused(releases: BTreeSet<PathBuf>) -> String {
    let (mut found, mut ran) = (BTreeSet::new(), BTreeSet::new());
    for release in releases {
        let watched = Arc::new(Watched { package: package(&release), found: Mutex::default() });
        let three = Three::load(watched.package.clone(), watched.clone()).unwrap();
        ask_everything(&three);
        assert!(!three.asker.engines.needs_whole(), "{}", release.display());
        ran.extend(three.asker.engines.ask(|ctx, _| ctx.eval::<Vec<String>, _>("Object.keys(ran)")).unwrap());
        found.append(&mut watched.found.lock().unwrap());
    }
    let mut lines = BTreeMap::new();
    for (owner, name) in found.iter().filter(|(owner, name)| !ran.contains(&format!("{owner} {name}"))) {
        let is_whole = found.contains(&(owner.clone(), String::new())) && !ran.contains(&format!("{owner} "));
        let line = lines.entry(owner).or_insert(owner.clone());
        if !is_whole {
            *line += &format!(" {name}");
        }
    }
    let header =
        "# What no question to three.js runs: a class or function, or some of its members. tests.rs writes this.";
    lines.into_values().fold(format!("{header}\n"), |list, line| list + &line + "\n")
}
