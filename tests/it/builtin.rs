//! The built-in library and other chunk folders, from the outside.

use shadergraft::{Picture, Project};

use crate::support::{Folder, files_under, repository, three};

fn largest_difference(a: &Picture, b: &Picture) -> u8 {
    a.rgba().iter().zip(b.rgba()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn it_draws_what_three_r188_draws() {
    let project = Project::open(repository("tests/projects/likeness")).unwrap();
    let theirs = project.clone().library(three(188));
    for scene in ["lights", "maps", "blending"] {
        let (ours, theirs) = (project.render(scene).unwrap(), theirs.render(scene).unwrap());
        let colours: std::collections::BTreeSet<_> = ours.rgba().chunks(4).collect();
        assert!(colours.len() > 500, "`{scene}` has only {} colours", colours.len());
        // No more than an `expect` allows.
        let difference = largest_difference(&ours, &theirs);
        assert!(difference <= 2, "`{scene}` differs by {difference}");
    }
}

#[test]
fn every_variant_compiles() {
    // The proof looks only at the user's text, so the project has a copy of each chunk.
    let project = "chunks = 'copies'\n[materials.all]\nbase = ['basic', 'lambert', 'phong', 'standard']";
    let folder = Folder::with(&[("shadergraft.toml", project)]);
    for chunk in
        files_under(&repository("chunks")).iter().filter(|path| path.extension().is_some_and(|it| it == "glsl"))
    {
        folder.write(&format!("copies/{}", chunk.file_name().unwrap().display()), std::fs::read(chunk).unwrap());
    }
    let report = folder.run(["check", "--target", "glsl", "--format", "json"]).succeeds().json();
    // A fault of the library is only a note, so the exit status would not show one.
    assert_eq!(report["diagnostics"], serde_json::json!([]));
    for base in report["coverage"].as_array().unwrap() {
        assert!(base["proved"] == true && base["programs"].as_u64().unwrap() >= 4, "{base}");
    }
}

#[test]
fn its_output_is_stable() {
    let project = "[materials.plain]\nbase = 'lambert'\nvariants = { map = true, dirLights = 1 }";
    let folder = Folder::with(&[("shadergraft.toml", project)]);
    folder.run(["build", "--target", "wgsl"]).succeeds();
    insta::assert_snapshot!("lambert_manifest", folder.read("dist/manifest.json"));
    insta::assert_snapshot!("lambert_vertex_wgsl", folder.read("dist/plain/lambert-map-dirLights1.vert.wgsl"));
    insta::assert_snapshot!("lambert_fragment_wgsl", folder.read("dist/plain/lambert-map-dirLights1.frag.wgsl"));

    let patched = Folder::with(&[]).command(["diff"]).current_dir(repository("fixtures/instance-color")).output();
    insta::assert_snapshot!("instance_color_diff", String::from_utf8(patched.unwrap().stdout).unwrap());
}

/// A project with one plane of the material `a`, and `scene` and `mesh` among their tables' keys.
fn one_plane(head: &str, scene: &str, mesh: &str) -> String {
    format!(
        "{head}\n[scenes.s]\nsize = [8, 8]\n{scene}\n[[scenes.s.meshes]]\nmaterial = 'a'\ngeometry.type = 'plane'\nscale = 9\n{mesh}"
    )
}

#[test]
fn what_it_cannot_draw_is_an_error_at_its_line() {
    let sky = format!("environment = '{}'", repository("fixtures/day-night/textures/blue.png").display());
    let map = sky.replace("environment = ", "properties.map = { wrap = 1, file = ") + " }";
    let cases = [
        (sky.as_str(), "", "builtin cannot draw an environment"),
        ("lights = [{ type = 'spot', castShadow = true }]", "", "builtin cannot draw shadows"),
        ("renderer.toneMapping = 'AgXToneMapping'", "", "builtin cannot draw with the renderer's `toneMapping`"),
        ("renderer.outputColorSpace = 'P3'", "", "`outputColorSpace` must be one of"),
        ("lights = [{ type = 'point', angle = 1 }]", "", "`angle` is not a property of this light in builtin"),
        ("", "properties.roughness = 1", "`roughness` is not a property of `phong` in builtin"),
        ("", "properties.instancing = true", "`instancing` is not a property of `phong` in builtin"),
        ("", "properties.normalScale = [1, 2, 3]", "`normalScale` must be a list of 2 numbers"),
        ("", "properties.map = true", "`map` must be the path of a PNG or JPEG file"),
        ("", "properties.blending = 'MultiplyBlending'", "`blending` must be another kind, unless"),
        ("", map.as_str(), "`wrap` is not a property of a texture in builtin"),
    ];
    for (scene, mesh, message) in cases {
        let folder = Folder::with(&[("shadergraft.toml", &one_plane("materials.a.base = 'phong'", scene, mesh))]);
        let error = Project::open(folder.path()).unwrap().render("s").unwrap_err().to_string();
        let line = if scene.is_empty() { 9 } else { 4 };
        assert!(error.contains(message) && error.contains(&format!("shadergraft.toml:{line}:")), "{error}");
    }
}

#[test]
fn a_folder_draws_with_its_own_prefix_features_and_properties() {
    let manifest = "format = 1\nprefix = { vertex = 'top.txt', fragment = 'top.txt' }\n\
                    programs.ink = { vertex = 'ink_vert', fragment = 'ink_frag' }\n\
                    features.coats.count = 'NUM_COATS'\nfeatures.tone.values = { warm = [], cold = ['COLD'] }\n\
                    properties.color = { default = '#ff0000', uniform = 'ink', times = 'strength' }\n\
                    properties.strength.default = 1";
    let module = "export const vertex = `attribute vec3 position; void main() { gl_Position = vec4( 2.0 * position, 1.0 ); }`;\n\
                  export const fragment = `uniform vec3 ink;\nvoid main() {\n\
                  gl_FragColor = vec4( ink * float( NUM_COATS ), 1.0 );\n\
                  #ifdef COLD\ngl_FragColor = gl_FragColor.bgra;\n#endif\n}`;";
    let mesh = "properties = { strength = 0.2, coats = 3, tone = 'cold' }";
    let folder = Folder::with(&[
        ("shadergraft.toml", &one_plane("library = 'paint'\nmaterials.a.base = 'ink'", "", mesh)),
        ("paint/library.toml", manifest),
        ("paint/top.txt", "precision mediump float;"),
        ("paint/ink.glsl.js", module),
    ]);
    // Red at 3 * 0.2 is 153, and `cold` moves it to blue.
    assert_eq!(Project::open(folder.path()).unwrap().render("s").unwrap().pixel(4, 4), [0, 0, 153, 255]);
}
