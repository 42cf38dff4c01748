//! three.js as a library, against the same releases running in Chromium.

use serde_json::{Value, json};

use crate::support::{Folder, node, repository, three};

#[test]
fn the_assembled_text_is_what_reaches_webgl() {
    let cases = json!([
        { "base": "basic", "variant": { "map": true, "fog": true, "clippingPlanes": 2 } },
        { "base": "lambert", "variant": { "shadows": true, "dirLights": 1, "pointLights": 2, "spotLights": 1 } },
        { "base": "phong", "variant": { "envMap": true, "normalMap": true, "side": "BackSide", "hemiLights": 1 } },
        { "base": "standard", "variant": { "skinning": true, "morphTargets": true, "defines": { "OCTAVES": 4 } } },
        { "base": "toon", "variant": { "alphaTest": 0.5, "toneMapping": "ReinhardToneMapping", "dirLights": 2 } },
        { "base": "distance", "variant": { "displacementMap": true } },
        { "base": "points", "variant": { "sizeAttenuation": false, "logarithmicDepthBuffer": true } },
        { "base": "sprite", "variant": { "map": true } },
        { "base": "dashed", "variant": { "vertexColors": true } },
        { "base": "line", "variant": { "fog": true, "precision": "mediump" } },
    ]);
    for revision in [100, 126, 160, 188] {
        compare_text(revision, &cases);
    }
}

#[test]
fn the_rarer_keys_stand_for_what_an_app_would_set_up() {
    let cases = json!([
        { "base": "basic", "variant": { "map": true, "mapVideo": true, "envMap": true, "envMapRefraction": true } },
        { "base": "lambert", "variant": { "aoMap": true, "aoMapChannel": 2, "vertexNormals": false, "lightProbeGrids": 1 } },
        { "base": "phong", "variant": { "shadows": true, "spotLights": 3, "spotLightsWithoutShadow": 2, "spotLightMaps": 2 } },
        { "base": "standard", "variant": { "shadows": true, "sunLights": 2, "sunLightsWithoutShadow": 1 } },
        { "base": "toon", "variant": { "toneMapping": "AgXToneMapping", "renderTarget": true, "globalClippingPlanes": 2 } },
        { "base": "matcap", "variant": { "morphTargets": true, "morphNormals": true, "morphTargetsCount": 3 } },
        { "base": "points", "variant": { "map": true, "pointsUvs": true } },
    ]);
    compare_text(188, &cases);
}

/// Each case has a base of its own.
fn compare_text(revision: u32, cases: &Value) {
    let material = |case: &Value| {
        (case["base"].as_str().unwrap().to_owned(), json!({ "base": case["base"], "variants": case["variant"] }))
    };
    let materials: Value = cases.as_array().unwrap().iter().map(material).collect();
    let project = toml::to_string(&json!({ "materials": materials })).unwrap();

    let folder = Folder::with(&[("shadergraft.toml", &project)]);
    folder.run(["build", "--target", "glsl", "--library", &three(revision)]).succeeds();
    let manifest: Value = serde_json::from_str(&folder.read("dist/manifest.json")).unwrap();
    let drawn = node("tests/browser/three-text.mjs", &json!({ "three": three(revision), "cases": cases }));
    for (case, drawn) in cases.as_array().unwrap().iter().zip(drawn.as_array().unwrap()) {
        let programs = manifest["programs"].as_array().unwrap();
        let files = &programs.iter().find(|program| program["material"] == case["base"]).unwrap()["files"]["glsl"];
        for stage in ["vertex", "fragment"] {
            let ours = folder.read(&format!("dist/{}", files[stage].as_str().unwrap()));
            let theirs = drawn[stage].as_str().unwrap();
            assert!(ours.split_whitespace().eq(theirs.split_whitespace()), "r{revision} {stage} of {case}");
        }
    }
}

#[test]
fn scenes_look_as_they_do_in_a_browser_on_r100() {
    compare_scenes(100);
}

#[test]
fn scenes_look_as_they_do_in_a_browser_on_r126() {
    compare_scenes(126);
}

#[test]
fn scenes_look_as_they_do_in_a_browser_on_r188() {
    compare_scenes(188);
}

/// Renders `three-scenes.toml` with Chromium's pictures as the golden images.
fn compare_scenes(revision: u32) {
    let text = std::fs::read_to_string(repository("tests/browser/three-scenes.toml")).unwrap();
    let mut project: Value = toml::from_str(&text).unwrap();
    project["scenes"].as_object_mut().unwrap().retain(|name, scene| {
        scene["size"] = json!([128, 128]);
        scene["background"] = json!("#283040");
        scene["golden"] = json!(format!("{name}.png"));
        let mut bound = |key| scene.as_object_mut().unwrap().remove(key).and_then(|bound| bound.as_u64());
        (bound("since").unwrap()..=bound("until").unwrap_or(u64::MAX)).contains(&revision.into())
    });
    // A material with no scene would get a preview, which takes time.
    let scenes = project["scenes"].to_string();
    project["materials"].as_object_mut().unwrap().retain(|name, _| scenes.contains(&format!(r#""material":"{name}""#)));
    let folder = Folder::with(&[("shadergraft.toml", &toml::to_string(&project).unwrap())]);
    // WebGL 1 cannot repeat an image of this size, so older releases scale it.
    let tiles = image::RgbImage::from_fn(24, 20, |x, y| image::Rgb([x as u8 * 10, y as u8 * 12, 160]));
    let sky = image::RgbImage::from_fn(128, 64, |x, y| image::Rgb([x.abs_diff(64) as u8 * 3, 255 - y as u8 * 4, 128]));
    tiles.save(folder.join("tiles.png")).unwrap();
    sky.save(folder.join("sky.png")).unwrap();

    let input = json!({ "three": three(revision), "folder": folder.path(), "project": project });
    node("tests/browser/three-scenes.mjs", &input);
    folder.run(["render", "--library", &three(revision)]).succeeds();
}

#[test]
fn each_mesh_has_its_own_uniforms_of_any_type() {
    let vertex = "#version 300 es
        in vec3 position;
        uniform mat4 projectionMatrix, modelViewMatrix;
        void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }";
    let fragment = "#version 300 es
        precision highp float;
        struct Layer { bvec2 on; mat2x3 turn; sampler2D map; };
        uniform Layer layers[2];
        uniform uint steps[2];
        uniform samplerCube sky;
        out vec4 color;
        void main() {
            float red = layers[1].on.y ? layers[1].turn[1].z : float(steps[1]) / 255.0;
            color = vec4(red, texture(layers[1].map, vec2(0.5)).g, texture(sky, vec3(0, -1, 0)).b, 1.0);
        }";
    let project = r#"
        [materials.raw]
        vertex = "a.vert"
        fragment = "a.frag"
        raw = true

        [scenes.main]
        size = [8, 8]
        expect = [{ at = [1, 4], color = [102, 200, 0] }, { at = [6, 4], color = [77, 0, 150] }]

        [[scenes.main.meshes]]
        material = "raw"
        geometry = { type = "plane", args = [2, 4] }
        position = [-1, 0, 0]
        uniforms.layers = [{}, { on = [false, true], turn = [0, 0, 0, 0, 0, 0.4], map = "a.png" }]

        [[scenes.main.meshes]]
        material = "raw"
        geometry = { type = "plane", args = [2, 4] }
        position = [1, 0, 0]
        uniforms = { steps = [0, 77], sky.file = ["a.png", "a.png", "a.png", "b.png", "a.png", "a.png"] }
    "#;
    let folder = Folder::with(&[("shadergraft.toml", project), ("a.vert", vertex), ("a.frag", fragment)]);
    for (file, color) in [("a.png", [0, 200, 50]), ("b.png", [0, 0, 150])] {
        image::RgbImage::from_pixel(2, 2, image::Rgb(color)).save(folder.join(file)).unwrap();
    }
    for revision in [100, 126, 188] {
        folder.run(["render", "--library", &three(revision)]).succeeds();
    }
}

#[test]
fn a_fault_in_a_scene_is_placed_at_its_key_or_value() {
    let cases = [
        ("properties = { colour = '#ff0000' }", "colour", "did you mean `color`?"),
        ("properties = { color = 'reddish' }", "'reddish'", "takes a colour"),
        ("properties = { side = 'Double' }", "'Double'", "did you mean `DoubleSide`?"),
        ("properties = { map = { file = 'a.png', wrapS = 'Repeat' } }", "'Repeat'", "RepeatWrapping"),
        ("properties = { map = { file = 'a.png', repeat = [1, 2, 3] } }", "[1, 2, 3]", "takes 2 numbers"),
        ("properties = { map = true }", "true", "PNG or JPEG"),
        ("properties = { map = { file = 'a.png', type = 'FloatType' } }", "main", "`gl.texSubImage2D`"),
        ("attributes = { size = [1, 2, 3] }", "size", "4 vertices"),
        ("[[scenes.main.lights]]\ntype = 'spot'\nshadow = { bais = 1 }", "bais", "did you mean `bias`?"),
    ];
    for (line, blamed, says) in cases {
        let project = format!(
            "[materials.it]\nbase = 'basic'\n[scenes.main]\n[[scenes.main.meshes]]\nmaterial = 'it'\n\
             geometry = {{ type = 'plane' }}\n{line}\n"
        );
        let folder = Folder::with(&[("shadergraft.toml", &project)]);
        image::RgbImage::new(1, 1).save(folder.join("a.png")).unwrap();
        let faults = folder.run(["render", "--format", "json", "--library", &three(188)]).exits(1).diagnostics();
        let [fault] = &faults[..] else { panic!("{line}: {faults:?}") };
        let [row, column] = ["line", "column"].map(|key| fault[key].as_u64().unwrap() as usize - 1);
        assert!(project.lines().nth(row).unwrap()[column..].starts_with(blamed), "{line}: {fault}");
        assert!(fault.to_string().contains(says), "{line}: {fault}");
    }
}
