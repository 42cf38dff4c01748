use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use regex::Regex;

use super::*;
use crate::base::files::Files;
use crate::base::stage::Stages;
use crate::base::variant::Variant;
use crate::library::three::sandbox::Sandbox;
use crate::library::three::tests::{folder, random_variant, releases, subject};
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
class Idle extends Used {
\tstatic one() {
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
    let expected = "/** * About. */ class Used extends Base { constructor() { \
        this.inner = function ( a ) {throw trimmedAway();}; } get idle() {throw trimmedAway();} } \
        let Idle = trimmedClass(); class Static { static count = 0; } \
        Object.assign( Old.prototype, { idle: function () {throw trimmedAway();}, } );";
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(words(&trim(SAMPLE, &unused.into_iter().collect())), expected);
    assert_eq!(words(&trim("a;\n\t/**\n\t * B.\n\t */\nc;", &FxHashSet::default())), "a; c;");
    assert_eq!(trim(&SAMPLE.replace('\n', "\r\n"), &unused.into_iter().collect()), SAMPLE.replace('\n', "\r\n"));
}

#[test]
fn what_only_looks_like_a_comment_or_a_body_stays() {
    let lookalikes = [
        "const chunk = `\n/**\n * GLSL\n */\n`;",
        "const chunk = `${ { a: '`' }.a }\nfunction idle() {\n}\n`;",
        "const pattern = /* pure */ /[/`]/, chunk = `\nfunction idle() {\n}\n`;",
        "a = b / 2; /*\n/**\n*/ c = d++ / 2;",
        "// `\nconst chunk = `\nfunction idle() {\n}\n`; // `",
        // The layout and the braces disagree.
        "function idle() {\n\treturn 1; }\nif ( used ) {\n}",
        "function idle() {\n\tif ( a ) {\n}\n\t}",
        // The scanner is lost.
        "function idle() {\n}\nif ( a ) /'/.test( b );\n",
        "function idle() {\n}\n{",
    ];
    for source in lookalikes {
        assert_eq!(trim(source, &[("idle", "")].into_iter().collect()), source);
    }
}

#[test]
fn any_look_at_a_trimmed_class_is_reported() {
    let is_reported = |code: &str| {
        let sandbox = Sandbox::new(package(&folder(188))).unwrap();
        let script = format!(
            "let Gone = trimmedClass(); Gone.prototype.isGone = true; class Heir extends Gone {{ own() {{}} }}
             try {{ {code} }} catch {{}} 'trimmedCodeWasCalled' in globalThis"
        );
        sandbox.run(|ctx| ctx.eval::<bool, _>(script)).unwrap()
    };
    let looks = [
        "new Gone()",
        "new Heir()",
        "Gone.create",
        "Heir.prototype.inherited",
        "'method' in Gone.prototype",
        "Object.getOwnPropertyNames(Gone.prototype)",
        "Object.getPrototypeOf(Gone)",
    ];
    for code in looks {
        assert!(is_reported(code), "{code}");
    }
    assert!(!is_reported("({}) instanceof Gone; Heir.prototype.own(); Heir.prototype.isGone"));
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

/// With `UPDATE_UNUSED` set, this first writes `unused.txt` for the releases, which are best all that there are.
#[test]
fn a_trimmed_release_gives_the_answers_of_the_whole() {
    if std::env::var_os("UPDATE_UNUSED").is_some() {
        let list = list_unused(releases());
        std::fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/library/three/trim/unused.txt"), list).unwrap();
        panic!("the list is written, and takes effect with the next build");
    }
    let mut reloaded = Vec::new();
    for release in releases() {
        let trimmed = open(&release, &Files::default()).unwrap();
        let whole = Three::load(package(&release), package(&release)).unwrap();
        assert!(ask_everything(&trimmed) == ask_everything(&whole), "{}", whole.name);
        if trimmed.asker.engines.needs_whole() {
            reloaded.push(whole.name);
        }
    }
    assert_eq!(reloaded, [""; 0], "`unused.txt` names something that these run");
}

fn package(folder: &Path) -> Arc<Package> {
    Arc::new(Package::open(folder, &Files::default()).unwrap())
}

/// The answers to questions of every kind.
fn ask_everything(three: &Three) -> Vec<String> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut answers: Vec<_> =
        three.chunks().iter().map(|(name, chunk)| format!("{name} {}", chunk.code.text())).collect();
    answers.sort();
    let mut note = |answer: &dyn Debug| answers.push(format!("{answer:?}"));
    for base in three.programs().keys().map(String::as_str).chain(["own", "raw"]) {
        let is_rich = ["standard", "phong", "own"].contains(&base);
        for pass in [Pass::Color, Pass::Depth, Pass::Distance] {
            let subject = Subject { pass, ..subject(base) };
            let features = three.features(&subject).unwrap();
            note(&features);
            for _ in 0..if is_rich { 20 } else { 2 } {
                let variant = pass.reached_by(random_variant(&features, &mut random));
                note(&three.setups(&subject, &variant).unwrap());
            }
            if is_rich || pass == Pass::Color {
                note(&three.supplies(&subject, "time").unwrap());
            }
        }
    }
    // Some releases refuse some of these, which is a path too.
    for listed in ["webgl=1,envMap", "webgl=2,skinning", "color=#ff8000,emissive=255", "unknown", "side=3"] {
        note(&three.setups(&subject("standard"), &listed.parse().unwrap()).map_err(|error| error.to_string()));
    }
    let body = Stages { vertex: "#include <common>", fragment: "" };
    note(&three.reference(&subject("phong"), &Variant::default(), body).unwrap());
    note(&["encodings_fragment", "unknown"].map(|name| three.chunk(name).map(|chunk| &chunk.name)));
    answers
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
        // A method that is copied to another name is of use though it has not run.
        for copy in Regex::new(r"(?m)^(?:\t+|\w.* = )(\w+)\.prototype\.\w+[,;]?$").unwrap().captures_iter(&source) {
            watched += &format!("ran['{} '] = true;", &copy[1]);
        }
        for piece in Outline::of(&source) {
            let Piece::Function(function) = piece else { continue };
            let (owner, name) = (function.owner, function.name);
            self.found.lock().unwrap().insert((owner.into(), name.into()));
            let field = if function.is_class { "#ran =" } else { "" };
            watched += &source[copied..function.head.end];
            watched += &format!("{field} ran['{owner} '] = ran['{owner} {name}'] = true;");
            copied = function.head.end;
        }
        Ok((watched + &source[copied..]).into())
    }
}

fn list_unused(releases: Vec<PathBuf>) -> String {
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
