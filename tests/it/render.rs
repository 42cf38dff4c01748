//! `shadergraft render`: its checks, its files and its warnings.

use serde_json::Value;
use shadergraft::{Project, Via};

use crate::support::{Folder, Run, three};

/// A red square in the middle of a blue picture, whose `tint` a patch multiplies in.
const PROJECT: &str = r##"
[materials.paint]
base = "basic"
patches = ["tint.toml"]

[scenes.square]
size = [20, 20]
background = "#0000ff"
meshes = [{ material = "paint", geometry = { type = "plane", args = [2, 2] }, uniforms = { tint = [1, 0, 0] } }]
"##;

const TINT: &str = r#"
uniforms.tint = { type = "vec3", default = [1, 1, 1] }
edit = [{ stage = "fragment", chunk = "color_fragment", after = "diffuseColor.rgb *= tint;" }]
"#;

fn project(more: &str) -> Folder {
    Folder::with(&[("shadergraft.toml", &format!("{PROJECT}{more}")), ("tint.toml", TINT)])
}

fn render(folder: &Folder, flags: &[&str]) -> Run {
    folder.run(["render", "--format", "json"].iter().chain(flags))
}

fn codes(run: &Run) -> Vec<Value> {
    run.diagnostics().iter().map(|diagnostic| diagnostic["code"].clone()).collect()
}

fn edit(folder: &Folder, file: &str, from: &str, to: &str) {
    assert!(folder.read(file).contains(from));
    folder.write(file, folder.read(file).replace(from, to));
}

fn listing(folder: &Folder, path: &str) -> Vec<String> {
    let entries = std::fs::read_dir(folder.join(path)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_probe_that_fails_says_where_and_leaves_a_difference_until_it_passes() {
    let folder =
        project("expect = [{ at = [0, 0], color = [0, 0, 255, 255] },\n  { at = [10, 10], color = [250, 0, 0] }]");
    let run = render(&folder, &[]).exits(1);
    let [fault] = &run.diagnostics()[..] else { panic!("{run:?}") };
    assert_eq!(fault["message"], "the pixel at [10, 10] is [255, 0, 0], not [250, 0, 0]");
    assert_eq!([&fault["code"], &fault["scene"]], ["pixel-mismatch", "square"]);
    assert_eq!(fault["line"], 11);
    assert_eq!(listing(&folder, "dist/renders"), ["report.html", "square.diff.png", "square.png"]);

    edit(&folder, "shadergraft.toml", "[250, 0, 0]", "[250, 0, 0], tolerance = 5");
    let run = render(&folder, &["--via", "spirv"]).succeeds();
    assert_eq!(run.json()["scenes"][0]["result"], "passed");
    assert!(run.json()["adapter"].is_string() && run.stderr.is_empty(), "{run:?}");
    assert_eq!(listing(&folder, "dist/renders"), ["report.html", "square.png"]);
}

#[test]
fn only_update_writes_a_golden_and_its_limits_can_be_set() {
    let folder = project("golden = \"golden/square.png\"");
    assert_eq!(codes(&render(&folder, &[]).exits(1)), ["pixel-mismatch"]);
    assert!(!folder.join("golden").exists());
    assert!(render(&folder, &["--update"]).succeeds().json()["scenes"][0]["updated"].is_string());
    let golden = std::fs::read(folder.join("golden/square.png")).unwrap();

    let message = || render(&folder, &[]).exits(1).diagnostics()[0]["message"].as_str().unwrap().to_owned();
    edit(&folder, "shadergraft.toml", "tint = [1, 0, 0]", "tint = [1, 1, 0]");
    assert_eq!(message(), "100 of 400 pixels differ from `golden/square.png` by more than 6");
    edit(&folder, "shadergraft.toml", "\"golden/square.png\"", "{ file = \"golden/square.png\", maxOff = 0.25 }");
    render(&folder, &[]).succeeds();
    edit(&folder, "shadergraft.toml", "#0000ff", "#0000fc");
    assert_eq!(message(), "the picture differs from `golden/square.png` by 1.00 a channel on average");
    edit(&folder, "shadergraft.toml", "[20, 20]", "[20, 10]");
    assert_eq!(message(), "the picture is 20 by 10 pixels, but `golden/square.png` is 20 by 20");

    assert!(codes(&render(&folder, &["--out", "golden"]).exits(1)).contains(&"would-overwrite".into()));
    assert_eq!(std::fs::read(folder.join("golden/square.png")).unwrap(), golden);
}

#[test]
fn no_picture_replaces_a_texture_or_the_golden_of_another_scene() {
    let scene = |name: &str, keys: &str, properties: &str| {
        let mesh = format!("{{ material = 'it', geometry.type = 'box', properties = {{ {properties} }} }}");
        format!("[scenes.{name}]\nsize = [8, 8]\nmeshes = [{mesh}]\n{keys}\n")
    };
    let cases: [(String, &[&str]); 4] = [
        (scene("a", "golden = 'kept.png'", "map = './kept.png'"), &["--update"]),
        (
            scene("a", "golden = 'kept.png'", "") + &scene("b", "", "map.file = 'kept.png'"),
            &["--update", "--scene", "a"],
        ),
        (scene("a", "golden = 'kept.png'", "") + &scene("b", "golden = 'kept.png'", ""), &["--update", "--scene", "a"]),
        (scene("kept", "", "map = 'kept.png'"), &["--out", "."]),
    ];
    let folder = project("");
    render(&folder, &[]).succeeds();
    let kept = std::fs::read(folder.join("dist/renders/square.png")).unwrap();
    folder.write("kept.png", &kept);
    for (scenes, arguments) in cases {
        folder.write("shadergraft.toml", format!("materials.it.base = 'basic'\n{scenes}"));
        assert_eq!(codes(&render(&folder, arguments).exits(1)), ["would-overwrite"], "{scenes}");
        assert_eq!(std::fs::read(folder.join("kept.png")).unwrap(), kept, "{scenes}");
    }
}

#[test]
fn a_scene_that_shows_nothing_gets_a_warning_and_one_of_a_single_colour_does_not() {
    let folder = project("camera = { position = [0, 0, 1] }");
    assert!(codes(&render(&folder, &[]).succeeds()).is_empty());
    edit(&folder, "shadergraft.toml", "[0, 0, 1]", "[0, 0, -1]");
    assert_eq!(codes(&render(&folder, &["--deny-warnings"]).exits(1)), ["idle-patch", "blank-scene"]);
    edit(
        &folder,
        "shadergraft.toml",
        "[materials.paint]",
        "allow = [\"idle-patch\", \"blank-scene\"]\n[materials.paint]",
    );
    render(&folder, &["--deny-warnings"]).succeeds();
}

#[test]
fn a_patch_is_idle_only_if_it_changes_none_of_its_scenes() {
    let folder =
        project("[scenes.white]\nsize = [4, 4]\nmeshes = [{ material = \"paint\", geometry = { type = \"box\" } }]");
    edit(&folder, "shadergraft.toml", "\"tint.toml\"", "\"tint.toml\", \"idle.toml\", \"names.toml\"");
    folder
        .write("idle.toml", r#"edit = [{ stage = "vertex", chunk = "begin_vertex", after = "transformed *= 1.0;" }]"#);
    folder.write("names.toml", "uniforms.time = \"float\"");
    let run = render(&folder, &[]).succeeds();
    let messages: Vec<_> = run.diagnostics().iter().map(|diagnostic| diagnostic["message"].clone()).collect();
    assert_eq!(messages, ["`idle.toml` changes no pixel of any scene that uses it"]);
    assert!(codes(&render(&folder, &["--scene", "white"]).succeeds()).is_empty(), "`square` was not drawn");
}

#[test]
fn a_material_with_no_scene_gets_a_preview() {
    let folder = project(
        "[materials.masked]\nbase = \"phong\"\npatches = [\"mask.toml\"]\nvariants = { map = true, defines = { GAIN = 2.0 } }",
    );
    let glsl = "diffuseColor *= GAIN * texture2D( mask, vMapUv );";
    folder.write("mask.toml", format!("uniforms.mask = \"sampler2D\"\nedit = [{{ stage = \"fragment\", chunk = \"map_fragment\", after = \"{glsl}\" }}]"));
    assert!(codes(&render(&folder, &[]).succeeds()).is_empty());
    assert_eq!(listing(&folder, "dist/renders"), ["masked.png", "report.html", "square.png"]);
    let project = Project::open(folder.path()).unwrap();
    assert_ne!(project.render("masked").unwrap(), project.render_stock("masked").unwrap());
}

#[test]
fn a_preview_that_lacks_what_a_working_material_needs_is_only_a_warning() {
    let folder =
        project("[materials.pair]\nbase = \"phong\"\npatches = [\"pair.toml\"]\nvariants = { spotLights = 2 }");
    folder.write("pair.toml", TINT.replace("*= tint", "*= spotLights[ 1 ].color"));
    assert_eq!(render(&folder, &[]).succeeds().json()["scenes"][1]["result"], "warned");
    edit(&folder, "shadergraft.toml", "spotLights = 2", "spotLights = 1");
    assert_eq!(render(&folder, &[]).exits(1).json()["scenes"][1]["result"], "failed");
}

#[test]
fn previews_on_three_js_suit_the_base_and_have_what_the_variants_need() {
    let mut text = String::new();
    for base in ["basic", "depth", "distance", "points", "sprite", "dashed", "shadow"] {
        text += &format!("materials.{base}.base = \"{base}\"\n");
    }
    text += "[materials.needy]\nbase = \"basic\"\npatches = [\"needy.toml\"]\n";
    text += "variants = { fog = true, vertexColors = true, alphaMap = true }";
    let glsl = "diffuseColor.rgb *= vColor.rgb + fogColor + vAlphaMapUv.x;";
    let patch = format!("edit = [{{ stage = \"fragment\", chunk = \"map_fragment\", after = \"{glsl}\" }}]");
    let folder = Folder::with(&[("shadergraft.toml", &text), ("needy.toml", &patch)]);
    let run = render(&folder, &["--library", &three(188), "--deny-warnings"]).succeeds();
    assert_eq!(run.json()["scenes"].as_array().unwrap().len(), 8);
}

#[test]
fn shadow_maps_past_the_limit_are_refused() {
    let light = "{ type = \"point\", castShadow = true, shadow = { mapSize = [100000, 100000] } }";
    let run = render(&project(&format!("lights = [{light}]")), &["--library", &three(188)]);
    assert_eq!(codes(&run.exits(1)), ["limit"]);
}

#[test]
fn a_failing_scene_stops_no_other_and_a_fault_of_a_material_is_told_once() {
    let broken = "meshes = [{ material = \"broken\", geometry = { type = \"box\" } }]";
    let folder = project(&format!(
        "[materials.broken]\nbase = \"basic\"\npatches = [\"typo.toml\"]\n[scenes.a]\n{broken}\n[scenes.b]\n{broken}"
    ));
    folder.write("typo.toml", TINT.replace("*= tint", "*= tnit"));
    let run = render(&folder, &[]).exits(1);
    let [fault] = &run.diagnostics()[..] else { panic!("{run:?}") };
    assert_eq!([&fault["code"], &fault["file"], &fault["scene"]], ["undeclared", "typo.toml", "a"]);
    assert_eq!(listing(&folder, "dist/renders"), ["report.html", "square.png"]);
    let report = folder.read("dist/renders/report.html");
    assert!(report.find("<h2>b</h2>").unwrap() < report.find("<h2>square</h2>").unwrap(), "failures come first");
}

#[test]
fn an_error_that_only_a_scenes_variant_has_names_the_edit_that_causes_it() {
    let folder = project("fog = { density = 0.1 }");
    let clash = "\"diffuseColor.rgb *= tint;\" },\n  { stage = \"fragment\", chunk = \"common\", after = \"int fogDensity;\" }]";
    edit(&folder, "tint.toml", "\"diffuseColor.rgb *= tint;\" }]", clash);
    let fault = &render(&folder, &[]).exits(1).diagnostics()[0];
    assert_eq!((&fault["file"], &fault["line"]), (&"tint.toml".into(), &4.into()));
}

#[test]
fn a_name_stays_in_the_output_folder_and_stays_text_in_the_report() {
    let folder = project("");
    edit(&folder, "shadergraft.toml", "scenes.square", "scenes.\"../../<script>\"");
    render(&folder, &["--out", "a/b"]).succeeds();
    assert_eq!(listing(&folder, ""), ["a", "shadergraft.toml", "tint.toml"]);
    assert_eq!(listing(&folder, "a/b").len(), 2);
    let report = folder.read("a/b/report.html");
    assert!(report.contains("&lt;script&gt;") && !report.contains("<script"));
    assert_eq!(report.matches("src=").count(), report.matches("src=\"data:image/png;base64,").count());

    assert_eq!(codes(&render(&project("[scenes.\"Square.diff\"]"), &[]).exits(1)), ["config"]);
}

#[test]
fn files_that_render_did_not_make_are_left_alone() {
    let folder = project("");
    let files = ["out/square.png", "out/square.diff.png", "out/report.html"];
    files.iter().for_each(|file| folder.write(file, "mine"));
    assert_eq!(codes(&render(&folder, &["--out", "out"]).exits(1)), ["would-overwrite"; 2]);
    assert_eq!(files.map(|file| folder.read(file)), ["mine"; 3]);
}

#[test]
fn a_command_that_cannot_run_exits_with_two() {
    let folder = project("");
    let run = render(&folder, &["--scene", "sqare"]).exits(2);
    assert_eq!(run.diagnostics()[0]["help"], "did you mean `square`?");

    // wgpu is built without its OpenGL backend, so this leaves it none.
    let run = Run::of(folder.command(["render"]).env("WGPU_BACKEND", "gl")).exits(2);
    assert!(run.stderr.contains("error[no-adapter]") && run.stderr.contains("mesa-vulkan-drivers"), "{run:?}");
}

#[test]
fn a_test_in_rust_draws_with_and_without_the_patches() {
    let folder = project("expect = [{ at = [10, 10], color = [255, 0, 0] }]");
    let project = Project::open(folder.path()).unwrap();
    let (picture, stock) = (project.render("square").unwrap(), project.render_stock("square").unwrap());
    assert_eq!([picture.pixel(10, 10), stock.pixel(10, 10)], [[255, 0, 0, 255], [255; 4]]);
    assert_eq!((picture.width(), picture.height(), &picture.rgba()[..4]), (20, 20, &[0, 0, 255, 255][..]));
    picture.check().unwrap();
    assert!(stock.check().unwrap_err().codes().eq(["pixel-mismatch"]));
    assert_eq!(project.clone().via(Via::Spirv).render("square").unwrap(), picture);
    assert_eq!(listing(&folder, ""), ["shadergraft.toml", "tint.toml"]);

    picture.save(folder.join("saved.png")).unwrap();
    assert_eq!(project.render_all(folder.join("out")).unwrap().programs(), 2);
    assert_eq!(std::fs::read(folder.join("saved.png")).unwrap(), std::fs::read(folder.join("out/square.png")).unwrap());
}
