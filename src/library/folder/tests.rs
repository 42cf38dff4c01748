use super::*;
use crate::base::variant::Setting;
use crate::library::Pass;

fn subject(kind: Kind) -> Subject {
    let words = ["NUM_LAYERS", "NUM_SPOT_LIGHTS"].map(String::from).into();
    Subject { kind, pass: Pass::Color, defines: IndexMap::new(), words }
}

fn base(name: &str) -> Subject {
    subject(Kind::Base(name.into()))
}

fn setups(folder: &Folder, subject: &Subject, variant: &str) -> Result<Vec<Setup>> {
    folder.setups(subject, &variant.parse().unwrap())
}

/// The generated defines, which stand between `#version` and the rest of the built-in prefix.
fn defines(setup: &Setup) -> Vec<&str> {
    setup.prefix.vertex.lines().skip(1).map_while(|line| line.strip_prefix("#define ")).collect()
}

fn open(files: &[(&str, &str)]) -> Result<Folder> {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join("paint").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Folder::open(&root.path().join("paint"), &Files::default())
}

/// Each fault's line, message and help.
fn faults<T>(result: Result<T>) -> Vec<String> {
    let Err(error) = result else { panic!("expected a fault") };
    let brief = |fault: &Diagnostic| {
        let line = fault.span.as_ref().map(|span| format!("{}: ", span.line())).unwrap_or_default();
        format!("{line}{}{}", fault.message, fault.help.iter().map(|help| format!("; {help}")).collect::<String>())
    };
    error.diagnostics.iter().map(brief).collect()
}

#[test]
fn a_variant_becomes_defines_and_counts() {
    let folder = Folder::builtin().unwrap();
    let mut phong = base("phong");
    phong.defines.extend([("WIND".into(), Setting::Bool(true)), ("GUSTS".into(), Setting::Int(2))]);
    let variant = "instancing,instanceColor,side=BackSide,spotLights=2,dirLights=1,shininess=4,\
                   defines.WIND=false,defines.GUSTS=0.5";
    let [setup] = &setups(&folder, &phong, variant).unwrap()[..] else { panic!("expected one program") };
    let expected = ["GUSTS 0.5", "USE_INSTANCING", "USE_INSTANCING_COLOR", "OPAQUE", "FLIP_SIDED", "SRGB_OUTPUT"];
    assert_eq!(defines(setup), expected);
    assert_eq!(setup.counts, [("NUM_SPOT_LIGHTS".into(), "2".into())]);
}

#[test]
fn a_see_through_two_sided_base_takes_two_programs() {
    let folder = Folder::builtin().unwrap();
    let two = setups(&folder, &base("basic"), "transparent,side=DoubleSide").unwrap();
    let sides: Vec<_> = two.iter().map(|setup| (setup.side, defines(setup))).collect();
    assert_eq!(sides, [(Some("back"), vec!["FLIP_SIDED", "SRGB_OUTPUT"]), (Some("front"), vec!["SRGB_OUTPUT"])]);

    let own = subject(Kind::Own { lights: false, fog: false, raw: false });
    let [one] = &setups(&folder, &own, "transparent,side=DoubleSide").unwrap()[..] else { panic!("expected one") };
    assert_eq!(defines(one), ["DOUBLE_SIDED", "SRGB_OUTPUT"]);
}

#[test]
fn raw_sources_get_no_prefix() {
    let (folder, raw) = (Folder::builtin().unwrap(), subject(Kind::Own { lights: false, fog: false, raw: true }));
    assert_eq!(setups(&folder, &raw, "side=BackSide").unwrap()[0].prefix, Stages::default());
    let swept: Vec<_> = folder.features(&raw).unwrap().into_iter().map(|feature| feature.name).collect();
    assert_eq!(swept, ["spotLights"]);
}

#[test]
fn every_swept_value_changes_the_program() {
    let folder = Folder::builtin().unwrap();
    for subject in folder.programs().keys().map(|name| base(name)) {
        let plain = setups(&folder, &subject, "").unwrap();
        for Feature { name, values, .. } in folder.features(&subject).unwrap() {
            for value in values {
                assert_ne!(setups(&folder, &subject, &format!("{name}={value}")).unwrap(), plain, "{name}={value}");
            }
        }
    }
}

#[test]
fn a_wrong_feature_says_what_would_do() {
    let folder = Folder::builtin().unwrap();
    let fault = |program, variant| faults(setups(&folder, &base(program), variant)).remove(0);
    assert_eq!(
        fault("phong", "spotLigths=1"),
        "`spotLigths` is not a feature of `phong` in builtin; did you mean `spotLights`?"
    );
    assert_eq!(
        fault("basic", "normalMap"),
        "`normalMap` is not a feature of `basic` in builtin; it belongs to `lambert`, `phong` and `standard`"
    );
    assert_eq!(fault("phong", "dirLights=-1"), "`dirLights` must be a whole number, not `-1`");
    assert!(fault("phong", "side=Double").ends_with("did you mean `DoubleSide`?"));
}

#[test]
fn a_scene_feature_that_the_folder_lacks_can_only_be_off() {
    let folder = Folder::builtin().unwrap();
    let accepted = |variant| setups(&folder, &base("phong"), variant).is_ok();
    assert_eq!(
        ["shadows=false", "clippingPlanes=0", "shadows", "shadow=false"].map(accepted),
        [true, true, false, false]
    );
}

#[test]
fn own_sources_are_supplied_with_less_than_a_base() {
    let folder = Folder::builtin().unwrap();
    let names = ["modelMatrix", "spotLights", "diffuse", "mapTransform", "fogColor", "roughness", "time"];
    let supplied =
        |subject| names.into_iter().filter(|name| folder.supplies(&subject, name).unwrap()).collect::<Vec<_>>();
    assert_eq!(supplied(base("phong")), names[..5]);
    assert_eq!(supplied(subject(Kind::Own { lights: true, fog: false, raw: false })), names[..2]);
    assert_eq!(supplied(subject(Kind::Own { lights: false, fog: false, raw: false })), names[..1]);
    assert_eq!(supplied(subject(Kind::Own { lights: false, fog: true, raw: false })), ["modelMatrix", "fogColor"]);
}

#[test]
fn a_folder_holds_glsl_files_and_modules() {
    let manifest = "format = 1\nprefix = { vertex = 'top.txt', fragment = 'top.txt' }\nemptyChunks = ['hook']\n\
                    programs.ink = { vertex = 'ink_vert', fragment = 'ink_frag' }\n\
                    features.layers.count = 'NUM_LAYERS'\nfeatures.wet.defines = ['WET']";
    let folder = open(&[
        (MANIFEST, manifest),
        ("top.txt", "precision mediump float;"),
        ("deep/er/noise.glsl", "\u{feff}float noise;\r\n"),
        ("hash.glsl.js", "// A hash.\nexport default /* glsl */`\nfloat hash;\n`;\n"),
        ("ink.glsl.js", "export const vertex = `V`;\nexport const fragment = /* glsl */ `F`;"),
        (".backup/noise.glsl", ""),
        ("README.md", ""),
    ])
    .unwrap();
    let chunks: Vec<_> = folder.chunks().iter().map(|(name, chunk)| (name.as_str(), chunk.code.text())).collect();
    let expected =
        [("hash", "\nfloat hash;\n"), ("hook", ""), ("ink_frag", "F"), ("ink_vert", "V"), ("noise", "float noise;\n")];
    assert_eq!(chunks, expected);
    assert_eq!((folder.name(), folder.chunks()["hash"].code.line()), ("paint", 2));

    let setup = setups(&folder, &base("ink"), "wet,layers=3").unwrap().remove(0);
    assert_eq!(setup.prefix.fragment, "#define WET\nprecision mediump float;\n");
    assert_eq!(setup.counts, [("NUM_LAYERS".into(), "3".into())]);
}

#[test]
fn a_file_that_is_no_chunk_is_refused_at_its_line() {
    let fault = |files: &[_]| faults(open(&[&[(MANIFEST, "format = 1")], files].concat())).remove(0);
    assert!(fault(&[("a.glsl.js", "export default `\n\n${ x }`")]).starts_with("3: a chunk cannot use JavaScript's"));
    assert!(fault(&[("a.glsl.js", "module.exports = 'x'")]).starts_with("1: this module exports no chunk"));
    assert!(fault(&[("a.glsl", ""), ("old/a.glsl", "")]).starts_with("1: two chunks have the name `a`"));
}

#[test]
fn a_manifest_is_refused_at_each_wrong_line() {
    let check = |manifest| faults(open(&[(MANIFEST, manifest), ("ink.glsl", "")]));
    assert_eq!(
        check("format = 2\nnovelty = 1"),
        ["1: this version of shadergraft reads chunk folders of format 1, not 2"]
    );
    assert_eq!(check("format = 1\nfeature = {}"), ["2: unknown key `feature`; did you mean `features`?"]);
    assert_eq!(
        check("format = 1\nprograms.a = { vertex = 'ink', fragment = 'inks' }"),
        ["2: this folder has no chunk `inks`; did you mean `ink`?"]
    );
    let manifest = "format = 1\nfeatures.a = {}\nfeatures.b.defines = ['1 2']\nfeatures.c.count = 'N'\n\
                    properties.d.default = 'red'\nproperties.e = { default = 1, times = 'd' }\n\
                    properties.f = { default = 1, programs = ['g'] }";
    let lines: Vec<_> = check(manifest).iter().map(|fault| fault[..1].to_owned()).collect();
    assert_eq!(lines, ["2", "3", "4", "5", "6", "7"]);
}

#[cfg(unix)]
#[test]
fn a_folder_that_links_to_itself_meets_the_limit() {
    let root = tempfile::tempdir().unwrap();
    std::os::unix::fs::symlink(".", root.path().join("again")).unwrap();
    let error = read_chunks(root.path(), Owner::User, &Files::default()).unwrap_err();
    assert_eq!(error.codes().collect::<Vec<_>>(), ["limit"]);
}
