//! The keys of a variant, and what a proof is told of them.

use super::*;
use crate::base::stage::Stage;
use crate::glsl::{Version, WebGl};
use crate::library::IMPLIED;

#[test]
fn each_variant_key_reaches_the_prefix() {
    let cases = [
        (100, "map", "USE_MAP"),
        (100, "envMap", "USE_ENVMAP"),
        (100, "vertexColors", "USE_COLOR"),
        (100, "side=DoubleSide", "DOUBLE_SIDED"),
        (100, "alphaTest=0.5,dithering", "DITHERING"),
        (100, "skinning", "USE_SKINNING"),
        (100, "morphTargets", "USE_MORPHTARGETS"),
        (100, "fog", "USE_FOG"),
        (100, "fogExp2", "FOG_EXP2"),
        (100, "shadows,spotLights", "USE_SHADOWMAP"),
        (100, "shadows,dirLights=1,shadowMapType=BasicShadowMap", "SHADOWMAP_TYPE_BASIC"),
        (100, "toneMapping=ReinhardToneMapping", "TONE_MAPPING"),
        (107, "vertexTangents,normalMap", "USE_TANGENT"),
        (126, "instancing", "USE_INSTANCING"),
        (126, "instanceColor", "USE_INSTANCING_COLOR"),
        (126, "instanceColor,instancing=false", "USE_INSTANCING"),
        (126, "environment", "USE_ENVMAP"),
        (160, "batching", "USE_BATCHING"),
        (160, "vertexAlphas", "USE_COLOR_ALPHA"),
        (100, "morphNormals", "USE_MORPHNORMALS"),
        (126, "precision=mediump", "MEDIUM_PRECISION"),
        (126, "clearcoat=1,clearcoatMap", "USE_CLEARCOATMAP"),
        (160, "morphColors", "USE_MORPHCOLORS"),
        (160, "aoMap,aoMapChannel=1", "USE_UV1"),
        (160, "map,mapVideo", "DECODE_VIDEO_TEXTURE"),
        (160, "clipCullDistance", "USE_CLIP_DISTANCE"),
        (188, "instanceMorph", "USE_INSTANCING_MORPH"),
        (188, "batchColor", "USE_BATCHING_COLOR"),
        (188, "normalMap,normalMapPacked", "USE_PACKED_NORMALMAP"),
        (188, "vertexNormals=false", "FLAT_SHADED"),
        (188, "reversedDepthBuffer", "USE_REVERSED_DEPTH_BUFFER"),
    ];
    for (since, variant, define) in cases {
        for revision in PINNED.into_iter().filter(|revision| *revision >= since) {
            assert!(defines(&setup(revision, "standard", variant), define), "r{revision} {variant}");
            let is_default = define == "TONE_MAPPING" && revision < 112;
            assert_eq!(defines(&setup(revision, "standard", ""), define), is_default, "r{revision} {define}");
        }
    }
    assert!(defines(&setup(126, "basic", "logarithmicDepthBuffer"), "USE_LOGDEPTHBUF"));
    assert!(defines(&setup(188, "physical", "clearcoat=1.0"), "USE_CLEARCOAT"));
}

#[test]
fn features_are_those_that_can_change_a_program() {
    let spelt = |revision, base| -> Vec<String> {
        let features = three(revision).features(&subject(base)).unwrap();
        features
            .iter()
            .flat_map(|Feature { name, values, .. }| values.iter().map(move |value| format!("{name}={value}")))
            .collect()
    };
    let has = |features: &[String], wanted: &str| features.iter().any(|feature| feature.starts_with(wanted));
    let physical = spelt(188, "physical");
    let kept =
        ["map=true", "clearcoatMap=true", "clearcoat=0.5", "side=DoubleSide", "toneMapped=false", "spotLights=2"];
    for wanted in kept.into_iter().chain(["normalMapType=ObjectSpaceNormalMap", "batching=true", "transparent=true"]) {
        assert!(has(&physical, wanted), "{wanted} is not in {physical:?}");
    }
    for unwanted in ["depthTest", "visible", "metalness=", "polygonOffset", "isMaterial", "version"] {
        assert!(!has(&physical, unwanted), "{unwanted}");
    }
    let old = spelt(100, "phong");
    assert!(has(&old, "vertexColors=true") && has(&old, "alphaTest=0.5") && !has(&old, "instancing"));
    assert!(!has(&spelt(188, "sprite"), "skinning"));
}

#[test]
fn every_macro_that_a_prefix_can_write_is_reached() {
    let mut missed = Vec::new();
    for release in releases() {
        let three = open(&release, &Files::default()).unwrap();
        let settable = unreached::settable(&three).unwrap();
        let expected = ["USE_MAP", "SHADOWMAP_TYPE_PCF", "ENVMAP_MODE_REFRACTION", "NUM_RECT_AREA_LIGHTS"];
        assert!(expected.iter().all(|name| settable.contains(*name)), "{}: {settable:?}", three.name);
        let names: Vec<_> = settable.iter().map(String::as_str).collect();
        missed.extend(three.unreached(&names).unwrap().iter().map(|name| format!("{}: {name}", three.name)));
    }
    assert_eq!(missed, [""; 0]);
}

#[test]
fn a_later_releases_new_input_shows_as_unreached() {
    let root = tempfile::tempdir().unwrap();
    std::fs::create_dir(root.path().join("build")).unwrap();
    for file in ["package.json", "build/three.module.js"] {
        let text = std::fs::read_to_string(folder(160).join(file)).unwrap();
        let next =
            text.replace("parameters.dithering ?", "parameters.haze ? '#define USE_HAZE' : '', parameters.dithering ?");
        std::fs::write(root.path().join(file), next).unwrap();
    }
    let next = open(root.path(), &Files::default()).unwrap();
    assert_eq!(next.unreached(&["USE_HAZE", "USE_MATCAP", "PHONG", "MY_OWN"]).unwrap(), ["USE_HAZE"]);
}

#[test]
fn features_say_their_defaults_implications_and_exclusions() {
    for (revision, base) in [(107, "phong"), (160, "points"), (188, "standard"), (188, "own")] {
        let features = three(revision).features(&subject(base)).unwrap();
        let ask = |settings: Vec<(&Feature, &Setting)>| {
            let features = settings.into_iter().map(|(feature, value)| (feature.name.clone(), value.clone())).collect();
            three(revision).setups(&subject(base), &Variant { features, ..Variant::default() })
        };
        let defaults = features.iter().map(|feature| (feature, &feature.default)).collect();
        assert_eq!(ask(defaults).unwrap(), ask(Vec::new()).unwrap(), "r{revision} {base}");

        for feature in &features {
            let on = (feature, &feature.values[0]);
            for implied in features.iter().filter(|other| feature.implies.contains(&other.name)) {
                assert_eq!(ask(vec![on, (implied, &Setting::Bool(true))]).unwrap(), ask(vec![on]).unwrap());
            }
            let tabled = IMPLIED.iter().filter(|(key, _)| *key == feature.name).map(|(_, implied)| *implied);
            assert!(tabled.eq(feature.implies.iter().filter(|key| *key != "physical")), "{}", feature.name);

            for other in features.iter().filter(|other| !other.excludes.is_empty() && !feature.excludes.is_empty()) {
                let is_refused = ask(vec![on, (other, &other.values[0])]).is_err();
                assert_eq!(is_refused, feature.excludes.contains(&other.name), "{} {}", feature.name, other.name);
            }
        }
    }
}

#[test]
fn standard_takes_the_keys_of_physical() {
    for revision in [126, 188] {
        assert_eq!(setup(revision, "standard", "physical"), setup(revision, "physical", ""));
        assert_eq!(setup(revision, "standard", "clearcoat=1,map"), setup(revision, "physical", "clearcoat=1,map"));
        assert_eq!(setup(revision, "standard", "clearcoat=0"), setup(revision, "standard", ""));
    }
}

/// What some counts are in the program of a pass.
fn counts(pass: Pass, words: &[&str], variant: &str) -> String {
    let subject = Subject { pass, words: words.iter().map(|word| format!("NUM_{word}")).collect(), ..subject("phong") };
    let [setup] = setups(188, &subject, variant).unwrap().try_into().unwrap();
    setup.counts.into_iter().map(|(_, count)| count).collect::<Vec<_>>().join(" ")
}

#[test]
fn any_share_of_the_lights_casts_or_has_a_map() {
    let words = ["SPOT_LIGHTS", "SPOT_LIGHT_SHADOWS", "SPOT_LIGHT_MAPS", "SPOT_LIGHT_SHADOWS_WITH_MAPS"];
    let spots = |variant: &str| counts(Pass::Color, &words, &format!("spotLights=4,{variant}"));
    assert_eq!(spots("shadows"), "4 4 0 0");
    assert_eq!(spots("spotLightsWithoutShadow=1,spotLightMaps=9"), "4 0 4 0");
    assert_eq!(spots("shadows,spotLightsWithoutShadow=3,spotLightMaps=2"), "4 1 2 1");
    assert_eq!(spots("shadows,spotLightsWithoutShadow=2,spotLightMapsWithoutShadow=3"), "4 2 2 0");

    let words = ["SUN_LIGHTS", "SUN_LIGHT_SHADOWS", "RECT_AREA_LIGHTS", "LIGHT_PROBE_GRIDS"];
    let rare = "sunLights=2,shadows,sunLightsWithoutShadow=1,rectAreaLights=3,lightProbeGrids=4";
    assert_eq!(counts(Pass::Color, &words, rare), "2 1 3 4");
    assert!(!defines(&setup(188, "phong", "dirLights=1,shadows,shadowMapEnabled=false"), "USE_SHADOWMAP"));
}

#[test]
fn a_shadow_program_sees_the_lights_from_the_second_frame_on() {
    let words = ["DIR_LIGHTS", "POINT_LIGHT_SHADOWS"];
    for pass in [Pass::Depth, Pass::Distance] {
        assert_eq!(counts(pass, &words, "shadows,dirLights=2,pointLights=1"), "2 1");
        assert_eq!(counts(pass, &words, "shadows,dirLights=2,pointLights=1,firstFrame"), "0 0");
    }
}

#[test]
fn only_the_canvas_is_tone_mapped() {
    let is_mapped = |revision, variant: &str| {
        let setup = setup(revision, "standard", &format!("toneMapping=AgXToneMapping,{variant}"));
        setup.macros(Stage::Fragment).any(|(name, _)| name == "TONE_MAPPING")
    };
    for revision in [160, 188] {
        assert!(is_mapped(revision, ""));
        assert!(!is_mapped(revision, "renderTarget"));
        assert!(!is_mapped(revision, "transmissionPass"));
        // Glass is not seen through glass, so it keeps its own program.
        assert!(is_mapped(revision, "transmissionPass,transmission=1"));
    }
}

#[test]
fn a_program_is_for_the_context_that_the_release_makes() {
    let has = |webgl: WebGl, name: &str| webgl.predefined(Version::Es100).any(|(known, _)| known == name);
    for (revision, variant, is_webgl1) in
        [(107, "", true), (107, "webgl=2", false), (126, "", false), (160, "webgl=1", true), (188, "webgl=2", false)]
    {
        let setup = setup(revision, "basic", variant);
        assert_eq!(has(setup.webgl, "GL_OES_standard_derivatives"), is_webgl1, "r{revision} {variant}");
        assert_eq!(setup.prefix.vertex.starts_with("#version 300 es"), !is_webgl1, "r{revision} {variant}");
    }
    for (variant, is_on) in [("", false), ("multiDraw", true), ("batching", true)] {
        assert_eq!(has(setup(188, "raw", variant).webgl, "GL_ANGLE_multi_draw"), is_on, "{variant}");
    }
}
