//! `build`, `expand`, `diff` and `chunks`.

use serde_json::{Value, json};

use crate::support::{Folder, edit, project, three};

fn dim() -> String {
    edit("fragment", "chunk = 'color_fragment'", "after = 'diffuseColor.rgb *= 0.5;'")
}

fn manifest(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("dist/manifest.json")).unwrap()
}

#[test]
fn expand_prints_what_build_writes() {
    let folder = project(&[&dim()], "variants = { map = true, spotLights = 2, defines.OCTAVES = 4 }");
    folder.run(["build"]).succeeds();
    let expand =
        ["expand", "--material", "it", "--stage", "fragment", "--variant", "map,spotLights=2,defines.OCTAVES=4"];
    let path = manifest(&folder)["programs"][0]["files"]["glsl"]["fragment"].as_str().unwrap().to_owned();
    assert_eq!(path, "it/phong-map-spotLights2-OCTAVES4.frag");
    assert_eq!(folder.run(expand).succeeds().stdout.trim_end(), folder.read(&format!("dist/{path}")).trim_end());
    assert!(!folder.run([&expand[..], &["--stock"]].concat()).succeeds().stdout.contains("*= 0.5;"));
    let live = folder.run([&expand[..], &["--live"]].concat()).succeeds().stdout;
    assert!(live.contains("vMapUv") && !live.contains("#if") && !live.contains("fogColor"));
}

#[test]
fn each_base_side_and_shadow_pass_is_emitted() {
    let settings = "castShadow = true\nvariants = { transparent = true, side = 'DoubleSide', shadows = true, dirLights = 1, pointLights = 1 }";
    let folder =
        Folder::with(&[("shadergraft.toml", &format!("[materials.it]\nbase = ['basic', 'toon']\n{settings}"))]);
    folder.run(["build", "--target", "glsl", "--library", &three(188)]).succeeds();
    let programs = manifest(&folder)["programs"].as_array().unwrap().clone();
    let found: Vec<_> =
        programs.iter().map(|program| json!([program["base"], program["pass"], program["side"]])).collect();
    let of = |base| {
        [
            json!([base, null, "back"]),
            json!([base, null, "front"]),
            json!([base, "depth", null]),
            json!([base, "distance", null]),
        ]
    };
    assert_eq!(found, [of("basic"), of("toon")].concat());
}

#[test]
fn a_raw_material_keeps_its_version_first() {
    let patch = "[defines]\nGAIN = 2.0\n[uniforms]\nlevel = 'float'\n[varyings]\nvId = 'int'\n".to_owned()
        + &edit("vertex", "function = 'main'", "start = 'vId = gl_VertexID;'")
        + &edit("fragment", "function = 'main'", "end = 'color *= GAIN * level * float( vId + EXTRA );'");
    let folder = Folder::with(&[
        (
            "shadergraft.toml",
            "[materials.it]\nvertex = 'a.vert'\nfragment = 'a.frag'\nraw = true\npatches = ['p.toml']\nvariants.defines.EXTRA = [1, 2]",
        ),
        ("a.vert", "#version 300 es\nin vec4 position;\nvoid main() { gl_Position = position; }"),
        ("a.frag", "#version 300 es\nprecision mediump float;\nout vec4 color;\nvoid main() { color = vec4( 1.0 ); }"),
        ("p.toml", &patch),
    ]);
    for library in ["builtin".to_owned(), three(188)] {
        folder.run(["build", "--deny-warnings", "--target", "glsl,wgsl", "--library", &library]).succeeds();
        let start = "#version 300 es\n#define GAIN 2.0\n#undef EXTRA\n#define EXTRA 2\nuniform highp float level;\nflat in highp int vId;\n";
        assert!(folder.read("dist/it/own-EXTRA2.frag").starts_with(start));
    }
}

#[test]
fn a_modules_array_is_as_long_as_in_any_variant() {
    let patch = "[uniforms]\nspots = 'vec3[N + 20]'\n".to_owned()
        + &edit("vertex", "chunk = 'begin_vertex'", "after = 'transformed += spots[ 0 ];'");
    let folder = project(&[&patch], "variants.defines.N = [12, 3]");
    folder.run(["build", "--target", "js", "--library", &three(188)]).succeeds();
    assert!(folder.read("dist/it.js").contains("Array.from({ length: 32 }"));
}

#[test]
fn a_modules_defaults_must_fit_their_types() {
    for (ty, default) in [("int", "1.5"), ("uvec2", "[1, -1]"), ("vec3", "[1, 2]")] {
        let folder = project(&[&format!("uniforms.u = {{ type = '{ty}', default = {default} }}")], "variants = {}");
        assert!(folder.run(["check", "--library", &three(188)]).exits(1).stderr.contains("does not fit"), "{ty}");
    }
}

#[test]
fn shader_files_need_no_project() {
    let folder = Folder::with(&[
        ("a.vert", "attribute vec4 p; varying vec4 v; void main() { gl_Position = v = p; }"),
        ("a.frag", "varying lowp vec4 v; void main() { gl_FragColor = v; }"),
        ("other/a.frag", "void main() { gl_FragColor = vec4( 1 ); }"),
    ]);
    folder.run(["build", "a.vert", "other/a.frag", "a.frag"]).succeeds();
    let programs = &manifest(&folder)["programs"];
    assert_eq!(programs[0]["files"]["spirv"], json!({ "vertex": "a/a.vert.spv", "fragment": "a/a.frag.spv" }));
    assert_eq!((&programs[1]["material"], programs[1]["files"]["wgsl"].as_object().unwrap().len()), (&json!("a"), 1));
    folder.run(["check", "missing.vert"]).exits(2);
    folder.write("a.glsl", "void main() {}");
    assert!(folder.run(["check", "a.glsl"]).exits(2).stderr.contains("end in `.vert` or `.frag`"));
}

#[test]
fn a_diff_names_the_chunk_of_each_hunk() {
    let folder = project(&[&dim()], "");
    insta::assert_snapshot!(folder.run(["diff"]).succeeds().stdout);
    folder.run(["diff", "--exit-code"]).exits(1);
    assert_eq!(folder.run(["diff", "--exit-code", "--stage", "vertex"]).succeeds().stdout, "");
}

#[test]
fn an_upgrade_shows_first_what_a_replacement_would_undo() {
    let undone = |replacement: &str| {
        let folder = project(&[&edit("fragment", "chunk = 'map_fragment'", &format!("replace = '{replacement}'"))], "");
        folder.run(["diff", "--library", &three(126), "--against", &three(188)]).succeeds().stdout
    };
    let first = "# 0.toml:3 replaces chunk `map_fragment` whole, and would undo this change in three 0.188.0\n";
    assert!(undone("").starts_with(first));
    assert!(undone("#include <map_fragment>").starts_with("--- it/phong.vert (three 0.126.1)"));
}

#[test]
fn an_upgrade_follows_a_function_that_moves_and_heeds_versions() {
    let upgrade = |place: &str| {
        let folder = project(&[&edit("fragment", place, "replace = ''")], "");
        folder.run(["diff", "--library", &three(126), "--against", &three(188)]).stdout
    };
    let moved = upgrade("function = 'F_Schlick'");
    assert!(moved.lines().next().unwrap().contains("would undo this change"), "{moved}");
    assert!(upgrade("chunk = 'map_fragment'\nversions = '<150'").starts_with("--- it/phong.vert"));
}

#[test]
fn a_diff_against_a_build_shows_changed_new_and_removed_programs() {
    let folder = project(&[&dim()], "variants = { map = [false, true] }");
    folder.run(["build"]).succeeds();
    folder.run(["diff", "--against-build", "dist", "--exit-code"]).succeeds();
    folder.write("0.toml", dim().replace("0.5", "0.25"));
    folder.write(
        "shadergraft.toml",
        "[materials.it]\nbase = 'phong'\npatches = ['0.toml']\nvariants = { fog = [false, true] }",
    );
    let diff = folder.run(["diff", "--against-build", "dist", "--stage", "fragment"]).succeeds().stdout;
    let headers: Vec<_> = diff
        .lines()
        .filter(|line| line.starts_with("--- ") || line.starts_with("+++ "))
        .map(|line| &line[4..])
        .collect();
    assert_eq!(
        headers,
        [
            "dist/it/phong.frag",
            "it/phong.frag",
            "/dev/null",
            "it/phong-fog.frag",
            "dist/it/phong-map.frag",
            "/dev/null"
        ]
    );
    assert!(diff.contains("-diffuseColor.rgb *= 0.5;\n+diffuseColor.rgb *= 0.25;\n"));
}

#[test]
fn chunks_shows_the_library_with_or_without_a_project() {
    let folder = Folder::with(&[]);
    insta::assert_snapshot!(folder.run(["chunks", "--program", "basic"]).succeeds().stdout);
    insta::assert_snapshot!(folder.run(["chunks", "--find", "vMapUv"]).succeeds().stdout);
    assert!(
        folder
            .run(["chunks", "--chunk", "output_fragment"])
            .exits(1)
            .stderr
            .contains("`opaque_fragment` took its place")
    );

    folder.write("shadergraft.toml", "chunks = 'own'");
    folder.write("own/fog_fragment.glsl", "// none\n");
    assert!(folder.run(["chunks"]).succeeds().stdout.contains("  fog_fragment (yours, over the library's)\n"));
    assert_eq!(folder.run(["chunks", "--chunk", "fog_fragment"]).succeeds().stdout, "// none\n");
}

#[test]
fn a_release_that_assembles_in_an_unknown_way_is_an_error_whatever_was_checked_before() {
    let read = |file: &str| std::fs::read_to_string(format!("{}/{file}", three(126))).unwrap();
    let step = "fragmentShader = resolveIncludes( fragmentShader )";
    let build = read("build/three.module.js").replace(step, &format!("{step}.replace( /gain/g, 'loss' )"));
    let folder = Folder::with(&[
        ("altered/package.json", &read("package.json")),
        ("altered/build/three.module.js", &build),
        ("a/shadergraft.toml", "materials.it = { base = 'basic', variants = {} }"),
        ("b/shadergraft.toml", "materials.it = { base = 'basic', variants = {}, patches = ['p.toml'] }"),
        ("b/p.toml", &edit("fragment", "chunk = 'color_fragment'", "after = 'float gain = 1.0;'")),
    ]);
    let check = |paths: &str| folder.run(format!("check {paths} --library altered --target glsl").split(' '));
    check("a").succeeds();
    for paths in ["b", "a b"] {
        assert!(check(paths).exits(1).stderr.contains("in a way that shadergraft does not know"));
    }
}
