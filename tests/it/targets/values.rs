//! The programs of `values.toml` compute the same in our translations as in WebGL.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;
use toml::toml;

use crate::support::Folder;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Case {
    version: Option<u32>,
    both: Option<String>,
    vertex: Option<String>,
    fragment: Option<String>,
    uniforms: toml::Table,
    point: bool,
    browser: bool,
}

#[test]
fn chromium_draws_the_wgsl_as_it_draws_the_glsl() {
    let cases = cases();
    let inputs =
        cases.iter().map(|(name, case)| (name.clone(), json!({ "uniforms": case.uniforms, "point": case.point })));
    assert_eq!(super::build_and_judge(&project(&cases), &inputs.collect()), cases.len());
}

#[test]
fn wgpu_draws_the_wgsl_and_the_spirv() {
    let mut cases = cases();
    cases.retain(|_, case| !case.browser);
    let folder = project(&cases);
    for via in ["wgsl", "spirv"] {
        folder.run(["render", "--via", via, "--out", via]).succeeds();
        for name in cases.keys() {
            let picture = image::open(folder.join(&format!("{via}/{name}.png"))).unwrap().into_rgba8();
            assert_eq!(
                picture.into_raw(),
                [255; 64],
                "{name} through {via}: red is the vertex stage, green the fragment"
            );
        }
    }
}

fn cases() -> BTreeMap<String, Case> {
    let mut cases: BTreeMap<String, Case> = toml::from_str(include_str!("values.toml")).unwrap();
    for case in cases.values_mut() {
        case.uniforms.extend(toml! { one = 1.0 two = 2 yes = true });
    }
    cases
}

/// A raw material and a scene for each case.
fn project(cases: &BTreeMap<String, Case>) -> Folder {
    let folder = Folder::with(&[]);
    let (mut materials, mut scenes) = (toml::Table::new(), toml::Table::new());
    for (name, case) in cases {
        let (vertex, fragment) = (format!("{name}.vert"), format!("{name}.frag"));
        let sources = sources(case);
        folder.write(&vertex, &sources[0]);
        folder.write(&fragment, &sources[1]);
        materials.insert(name.clone(), toml! { vertex = vertex fragment = fragment raw = true }.into());

        let mut mesh = match case.point {
            true => toml! { object = "Points" attributes = { position = [0, 0, 0] } },
            false => toml! { geometry = { type = "plane", args = [2, 2] } },
        };
        mesh.extend([("material".into(), name.as_str().into()), ("uniforms".into(), case.uniforms.clone().into())]);
        if !case.browser {
            scenes.insert(name.clone(), toml! { size = [4, 4] meshes = [mesh] }.into());
        }
    }
    for shade in 1..=4 {
        // A scene's textures are flipped, so the top row is y = 1.
        let texel = |x: u32, y: u32| image::Rgb([x as u8, 1 - y as u8, shade].map(|fifths| fifths * 51));
        image::RgbImage::from_fn(2, 2, texel).save(folder.join(&format!("{shade}.png"))).unwrap();
    }
    folder.write("shadergraft.toml", toml! { materials = materials scenes = scenes }.to_string());
    folder
}

/// The two stages. The result of the vertex stage's test is red, and that of the fragment stage's is green.
fn sources(case: &Case) -> [String; 2] {
    let code =
        |own: &Option<String>| own.clone().or(case.both.clone()).unwrap_or("bool test() { return true; }".into());
    let (version, attribute, passed, [output, color]) = match case.version {
        Some(100) => ("100", "attribute", ["varying"; 2], ["", "gl_FragColor"]),
        _ => ("300 es", "in", ["out", "in"], ["out vec4 color;", "color"]),
    };
    let head = format!(
        "#version {version}
        precision highp float;
        precision highp int;
        uniform float one;
        uniform int two;
        uniform bool yes;
        bool near(float a, float b) {{ return abs(a - b) <= 0.002 * (1.0 + abs(b)); }}"
    );
    let (vertex, fragment) = (code(&case.vertex), code(&case.fragment));
    [
        format!(
            "{head} {attribute} vec3 position; {} float passed;\n{vertex}
            void main() {{ gl_Position = vec4(position, 1.0); passed = float(test()); }}",
            passed[0]
        ),
        format!(
            "{head} {} float passed; {output}\n{fragment}
            void main() {{ {color} = vec4(passed, test(), one == 1.0 && two == 2, yes); }}",
            passed[1]
        ),
    ]
}
