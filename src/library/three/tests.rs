mod keys;

use std::path::PathBuf;
use std::sync::LazyLock;
use std::time::Duration;

use rayon::prelude::*;

use super::sandbox::{Failure, Modules, Sandbox, import};
use super::*;
use crate::base::diagnostic::Cause;
use crate::base::variant::{Setting, Settings};
use crate::library::{Kind, Pass, Unrolling};

const PINNED: [u32; 5] = [100, 107, 126, 160, 188];

pub fn folder(revision: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/node_modules/three-r{revision}"))
}

/// Every release that is pinned, or with `THREE_RELEASES` the packages in that folder.
pub fn releases() -> Vec<PathBuf> {
    match std::env::var_os("THREE_RELEASES") {
        Some(releases) => Files::default().list(releases.as_ref()).unwrap().into_iter().collect(),
        None => PINNED.into_iter().chain([150, 183]).map(folder).collect(),
    }
}

fn fresh(revision: u32) -> Three {
    open(&folder(revision), &Files::default()).unwrap()
}

fn three(revision: u32) -> &'static Three {
    static LOADED: LazyLock<[Three; PINNED.len()]> = LazyLock::new(|| PINNED.map(fresh));
    LOADED.iter().find(|three| three.revision == revision).unwrap()
}

pub fn subject(base: &str) -> Subject {
    let words = ["MY_NUM_DIR_LIGHTS_2", "NUM_CLIPPING_PLANES", "NUM_SPOT_LIGHTS", "UNION_CLIPPING_PLANES", "USE_MAP"];
    let kind = match base {
        "own" | "raw" => Kind::Own { lights: base == "own", fog: false, raw: base == "raw" },
        base => Kind::Base(base.into()),
    };
    Subject { kind, pass: Pass::Color, defines: Settings::new(), words: words.map(String::from).into() }
}

/// A variant that three.js has, with about a third of the features away from their defaults.
pub fn random_variant(features: &[Feature], random: &mut fastrand::Rng) -> Variant {
    let mut shuffled: Vec<_> = features.iter().collect();
    random.shuffle(&mut shuffled);
    let mut variant = Variant::default();
    for feature in &shuffled[..features.len() / 3] {
        if !feature.excludes.iter().any(|other| variant.features.contains_key(other)) {
            variant.features.extend(feature.requires.clone());
            variant.set(&feature.name, random.choice(&feature.values).unwrap().clone());
        }
    }
    variant
}

fn setups(revision: u32, subject: &Subject, variant: &str) -> Result<Vec<Setup>> {
    three(revision).setups(subject, &variant.parse().unwrap())
}

fn setup(revision: u32, base: &str, variant: &str) -> Setup {
    let [setup] = setups(revision, &subject(base), variant).unwrap().try_into().unwrap();
    setup
}

fn defines(setup: &Setup, name: &str) -> bool {
    let mut lines = setup.prefix.iter().flat_map(|(_, prefix)| prefix.lines());
    lines.any(|line| line.split_whitespace().take(2).eq(["#define", name]))
}

fn fault(revision: u32, base: &str, variant: &str) -> Diagnostic {
    setups(revision, &subject(base), variant).unwrap_err().diagnostics.remove(0)
}

#[test]
fn every_release_has_every_base() {
    for revision in PINNED {
        assert_eq!(three(revision).programs().len(), 15, "r{revision}");
        for base in three(revision).programs().keys() {
            let setup = setup(revision, base, "");
            assert_eq!(setup.points, base == "points");
            assert_eq!(setup.prefix.vertex.starts_with("#version 300 es\n"), revision >= 118);
            assert!(setup.prefix.iter().all(|(_, prefix)| prefix.ends_with('\n')));
        }
    }
    let top = |revision, base: &str| &*three(revision).programs()[base].fragment.name;
    assert_eq!([top(100, "toon"), top(188, "toon")], ["meshphong_frag", "meshtoon_frag"]);
    assert_eq!([top(160, "distance"), top(188, "distance")], ["distanceRGBA_frag", "distance_frag"]);
}

#[test]
fn counts_are_read_back() {
    for revision in PINNED {
        let counts = setup(revision, "own", "dirLights=3,spotLights=2,clippingPlanes=4,clipIntersection").counts;
        let counts: Vec<_> = counts.iter().map(|(word, count)| format!("{word}={count}")).collect();
        let expected =
            ["MY_NUM_DIR_LIGHTS_2=MY_3_2", "NUM_CLIPPING_PLANES=4", "NUM_SPOT_LIGHTS=2", "UNION_CLIPPING_PLANES=0"];
        assert_eq!(counts, expected, "r{revision}");
    }
    let raw = setup(188, "raw", "spotLights=1");
    assert_eq!(raw.prefix, Stages::default());
    assert!(raw.counts.contains(&("NUM_SPOT_LIGHTS".into(), "1".into())));
}

#[test]
fn defines_follow_the_materials_own_and_a_variants_win() {
    let mut subject = subject("standard");
    subject.defines.extend([("A".into(), Setting::Float(2.0)), ("B".into(), Setting::Bool(true))]);
    subject.defines.insert("C".into(), Setting::Int(1));
    let setups = setups(188, &subject, "defines.D=a@b,defines.B=false,defines.C=3").unwrap();
    assert!(setups[0].prefix.fragment.contains("#define STANDARD \n#define A 2.0\n#define C 3\n#define D a@b\n"));
}

#[test]
fn unrolling_is_learnt() {
    let unrolling = |revision| setup(revision, "basic", "").unrolling;
    let newest = Unrolling { unmarked_end: false, marked_end: true, any_spacing: true, index_macro: true };
    assert_eq!(unrolling(100), Unrolling { unmarked_end: true, ..Unrolling::default() });
    assert_eq!(unrolling(126), Unrolling { unmarked_end: true, ..newest });
    assert_eq!(unrolling(188), newest);
}

#[test]
fn see_through_double_sides_take_two_programs_in_newer_releases() {
    let sides = |revision, variant| -> Vec<_> {
        let setups = setups(revision, &subject("physical"), variant).unwrap();
        setups.iter().map(|setup| (setup.side, defines(setup, "FLIP_SIDED"))).collect()
    };
    assert_eq!(sides(188, "transparent,side=DoubleSide"), [(Some("back"), true), (Some("front"), false)]);
    assert_eq!(sides(188, "transparent,side=DoubleSide,forceSinglePass"), [(None, false)]);
    assert_eq!(sides(188, "transmission=1,side=DoubleSide"), [(None, false)]);
    assert_eq!(sides(126, "transparent,side=DoubleSide"), [(None, false)]);
}

#[test]
fn shadow_passes_exist_for_the_lights_that_cast() {
    for revision in PINNED {
        let pass = |pass, variant| setups(revision, &Subject { pass, ..subject("phong") }, variant).unwrap();
        assert_eq!(pass(Pass::Depth, "dirLights=1"), []);
        assert_eq!(pass(Pass::Depth, "shadows,pointLights=1"), []);
        assert_eq!(pass(Pass::Distance, "shadows,spotLights=1"), []);
        assert_eq!(pass(Pass::Distance, "shadows,pointLights=2").len(), 1);

        let [depth] = pass(Pass::Depth, "shadows,spotLights=2,skinning,fog,defines.WIND").try_into().unwrap();
        assert!(["USE_SKINNING", "FLIP_SIDED", "WIND"].iter().all(|name| defines(&depth, name)), "r{revision}");
        assert!(!defines(&depth, "USE_FOG"));
        let packing = if revision < 182 { "DEPTH_PACKING 3201" } else { "DEPTH_PACKING 3200" };
        assert!(depth.prefix.fragment.contains(packing), "r{revision}");
    }
}

#[test]
fn the_reference_is_the_prefix_and_the_assembled_body() {
    let body = Stages { vertex: "int n = NUM_SPOT_LIGHTS;", fragment: "void main() {}" };
    let variant = "spotLights=2,map";
    let text = three(188).reference(&subject("phong"), &variant.parse().unwrap(), body).unwrap().unwrap();
    let prefix = setup(188, "phong", variant).prefix;
    assert_eq!(text, Stages { vertex: prefix.vertex + "int n = 2;", fragment: prefix.fragment + body.fragment });
}

#[test]
fn a_wrong_key_or_value_is_explained() {
    let explain = |revision, base, variant| {
        let fault = fault(revision, base, variant);
        let Cause::VariantKeys(keys) = &fault.cause else { panic!("{variant}: {:?}", fault.cause) };
        assert!(keys.iter().all(|key| variant.contains(key)), "{variant}: {keys:?}");
        format!("{}: {} {}", fault.code, fault.message, fault.help.join(""))
    };
    let faults = [
        explain(188, "phong", "normalmap"),
        explain(188, "phong", "dirLight=1"),
        explain(107, "phong", "instancing"),
        explain(188, "points", "skinning"),
        explain(188, "phong", "side=DoubleSided"),
        explain(188, "phong", "toneMapping"),
        explain(188, "phong", "spotLights=-1"),
        explain(188, "phong", "map=2"),
        explain(188, "phong", "shininess=high"),
        explain(188, "phong", "instancing,skinning"),
        explain(188, "phong", "spotLights=1000000000"),
        explain(188, "phong", "mapChannel=4"),
        explain(188, "phong", "precision=medium"),
        explain(188, "phong", "morphTargetsCount=0"),
        explain(188, "phong", "webgl=1"),
        explain(188, "phong", "object=Points"),
        explain(188, "own", "object=Points,batchColor"),
    ];
    insta::assert_snapshot!(faults.map(|fault| fault.trim_end().to_owned()).join("\n"));
}

#[test]
fn old_chunk_names_work_where_the_release_maps_them() {
    let name = |revision, name| three(revision).chunk(name).map(|chunk| &*chunk.name);
    assert_eq!(name(126, "encodings_fragment"), Some("encodings_fragment"));
    assert_eq!(name(160, "encodings_fragment"), Some("colorspace_fragment"));
    assert_eq!(name(188, "encodings_fragment"), None);
    assert_eq!(name(160, "no>such"), None);
    assert_eq!(name(160, "common> "), None);
}

#[test]
fn every_chunk_is_found_in_the_sources() {
    for revision in PINNED {
        let three = three(revision);
        let lost: Vec<_> = three.chunks().values().filter(|chunk| three.authored(chunk).is_none()).collect();
        assert!(lost.is_empty(), "r{revision}: {:?}", lost.iter().map(|chunk| &chunk.name).collect::<Vec<_>>());
        let top = &three.programs()["phong"].fragment;
        assert!(three.authored(top).unwrap().text().lines().count() > top.code.text().lines().count());
    }
}

#[test]
fn three_supplies_its_own_uniforms_only() {
    for revision in PINNED {
        let supplies = |base, uniform| three(revision).supplies(&subject(base), uniform).unwrap();
        for uniform in ["modelMatrix", "diffuse", "spotLights", "boneTexture", "toneMappingExposure"] {
            assert!(supplies("phong", uniform), "r{revision} {uniform}");
        }
        assert!(supplies("own", "ambientLightColor") && supplies("raw", "projectionMatrix"));
        assert!(!supplies("raw", "ambientLightColor") && !supplies("basic", "spotLights"));
        for base in ["phong", "own", "distance", "sprite", "points"] {
            assert!(!supplies(base, "time"), "r{revision} {base}");
        }
        let shadow = Subject { pass: Pass::Distance, ..subject("phong") };
        assert!(three(revision).supplies(&shadow, "farDistance").unwrap());
        assert!(!three(revision).supplies(&shadow, "shininess").unwrap());
    }
}

#[test]
fn an_answer_does_not_depend_on_the_questions_before_it() {
    let mut random = fastrand::Rng::with_seed(7);
    for revision in PINNED {
        let mut questions = Vec::new();
        for base in ["standard", "phong", "points", "own"] {
            let features = three(revision).features(&subject(base)).unwrap();
            for _ in 0..40 {
                let variant = random_variant(&features, &mut random);
                let pass = random.choice([Pass::Color, Pass::Color, Pass::Depth, Pass::Distance]).unwrap();
                questions.push((Subject { pass, ..subject(base) }, pass.reached_by(variant)));
            }
        }
        let answer = |three: &Three, (subject, variant): &(Subject, Variant)| {
            three.setups(subject, variant).map_err(|error| error.to_string())
        };
        let together: Vec<_> = questions.par_iter().map(|question| answer(three(revision), question)).collect();
        let mut order: Vec<_> = (0..questions.len()).collect();
        random.shuffle(&mut order);
        // This one is not trimmed either.
        let package = three(revision).package.clone();
        let other = Three::load(package.clone(), package).unwrap();
        for i in order {
            assert_eq!(
                answer(&other, &questions[i]),
                together[i],
                "r{revision} {:?} {}",
                questions[i].0,
                questions[i].1
            );
        }
    }
}

#[test]
fn the_files_that_were_read_are_recorded() {
    let files = Files::default();
    open(&folder(188), &files).unwrap();
    let expected = ["build/three.core.js", "build/three.module.js", "package.json"];
    assert_eq!(files.paths(), expected.map(|file| folder(188).join(file)));
}

#[test]
fn a_package_that_is_not_three_is_refused() {
    let refusal = |build: &str| {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().join("three");
        std::fs::create_dir_all(folder.join("build")).unwrap();
        std::fs::write(root.path().join("outside.js"), "").unwrap();
        std::fs::write(folder.join("package.json"), r#"{ "version": "0.99.0" }"#).unwrap();
        std::fs::write(folder.join("build/three.module.js"), build).unwrap();
        open(&folder, &Files::default()).err().unwrap().diagnostics.remove(0).message
    };
    assert!(refusal("export const = 1;").contains("SyntaxError"));
    let old = std::fs::read_to_string(folder(100).join("build/three.module.js")).unwrap();
    assert!(refusal(&old.replace("REVISION = '100'", "REVISION = '99'")).contains("too old"));
    assert!(refusal("import '../../outside.js';").contains("outside three.js"));
    assert!(refusal("import 'node:fs';").contains("outside three.js"));
}

#[test]
fn a_script_is_stopped_at_each_limit() {
    struct One(&'static str);

    impl Modules for One {
        fn resolve(&self, _: &str, specifier: &str) -> Result<String> {
            Ok(specifier.into())
        }

        fn load(&self, _: &str) -> Result<Vec<u8>> {
            Ok(self.0.into())
        }
    }

    let outcome = |script, time| {
        let sandbox = Sandbox::with_limits(Arc::new(One(script)), 8 << 20, Duration::from_millis(time)).unwrap();
        match sandbox.run(|ctx| import(ctx, "script").map(drop)).unwrap_err() {
            Failure::Refused(mut error) => error.diagnostics.remove(0).message,
            Failure::Thrown { message, .. } => message,
        }
    };
    assert_eq!(outcome("for (;;) try { for (;;); } catch {}", 50), "JavaScript ran for more than 0.05 s");
    assert_eq!(outcome("const all = []; for (;;) all.push({ all });", 60_000), "JavaScript needs more than 8 MiB");
    assert_eq!(outcome("(function deep() { deep(); })();", 60_000), "JavaScript nests calls too deeply");
    assert_eq!(outcome("fetch('')", 60_000), "ReferenceError: fetch is not defined");
}
