//! What a scene can hold: geometry, textures and uniforms, and what is said of a wrong one.

use std::fmt::Write;

use image::{Rgb, RgbImage};
use shadergraft::Project;

use crate::support::{Folder, three};

const HEAD: &str = "#version 300 es\nprecision highp float;\n";
const MATERIAL: &str = "[materials.own]\nvertex = \"own.vert\"\nfragment = \"own.frag\"\nraw = true\n";
const QUAD: &str = "material = \"own\"\ngeometry = { type = \"plane\", args = [2, 2] }\n";

/// A project whose material `own` fills the picture with an expression.
fn project(scenes: &str, declarations: &str, color: &str) -> Folder {
    let vertex =
        "in vec3 position; in vec2 uv; out vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position, 1); }";
    let folder = Folder::with(&[
        ("shadergraft.toml", &format!("{MATERIAL}{scenes}")),
        ("own.vert", &format!("{HEAD}{vertex}")),
        (
            "own.frag",
            &format!("{HEAD}in vec2 vUv; out vec4 color;\n{declarations}\nvoid main() {{ color = {color}; }}"),
        ),
    ]);
    // Red above green.
    RgbImage::from_fn(2, 2, |_, y| Rgb([[255, 0, 0], [0, 255, 0]][y as usize])).save(folder.join("flag.png")).unwrap();
    RgbImage::from_pixel(8, 8, Rgb([40, 80, 160])).save(folder.join("sky.jpg")).unwrap();
    folder
}

fn on_each_library(folder: &Folder) -> [Project; 2] {
    ["builtin".into(), three(188)].map(|library| Project::open(folder.path()).unwrap().library(library))
}

#[test]
fn solids_have_the_vertices_of_three_js() {
    let solids = [
        ("plane", "3, 2, 3, 2"),
        ("box", "2, 1.5, 1, 3, 2, 4"),
        ("sphere", "1.5, 5, 4"),
        ("sphere", "1.5, 7, 3, 1, 4, 0.5, 2"),
    ];
    let mut scene = "[scenes.solids]\nsize = [96, 96]\ncamera = { position = [0, 0, 20] }\n".to_owned();
    for (column, (solid, args)) in (0..).zip(solids) {
        for row in 0..4 {
            let place = format!(
                "position = [{}, {}, 0]\nrotation = [{}, {}, 0.2]",
                4 * column - 6,
                4 * row - 6,
                1.7 * row as f64,
                2 * row
            );
            let geometry = format!("geometry = {{ type = \"{solid}\", args = [{args}] }}");
            writeln!(scene, "[[scenes.solids.meshes]]\nmaterial = \"own\"\n{geometry}\n{place}").unwrap();
        }
    }
    let folder = project(
        &scene,
        "in vec3 vNormal; flat in int id;",
        "vec4(vUv, float(id % 16) / 16., dot(vNormal, vec3(.1, .2, .3)) + .5)",
    );
    let vertex = "uniform mat4 projectionMatrix, modelViewMatrix; in vec3 position, normal; in vec2 uv;
        out vec2 vUv; out vec3 vNormal; flat out int id;
        void main() {
            vUv = uv; vNormal = normal; id = gl_VertexID;
            gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
        }";
    folder.write("own.vert", format!("{HEAD}{vertex}"));
    let [ours, theirs] = on_each_library(&folder).map(|project| project.render("solids").unwrap());
    let off = std::iter::zip(ours.rgba(), theirs.rgba()).filter(|(a, b)| a.abs_diff(**b) > 1).count();
    assert_eq!(off, 0);
    assert!(ours.rgba().chunks(4).filter(|pixel| *pixel != [0, 0, 0, 255]).count() > 1500);
}

#[test]
fn uniforms_of_every_shape_arrive_and_belong_to_their_mesh_alone() {
    let uniforms = r##"
        tint = "#808080"
        on = true
        turn = [-inf, 2, 3, 4]
        counts = [5, 6, 7]
        layers = [{ gain = 0.5, map = "sky.jpg" }, { gain = 1, map = { file = "flag.png", flipY = false } }]
        cube = { file = ["flag.png", "flag.png", "flag.png", "flag.png", "flag.png", "flag.png"] }"##;
    let scene = format!(
        "[scenes.all]\nsize = [4, 2]\n[[scenes.all.meshes]]\n{QUAD}[scenes.all.meshes.uniforms]\nhalf_ = 0{uniforms}\n\
         [[scenes.all.meshes]]\n{QUAD}uniforms = {{ half_ = 1 }}"
    );
    let declarations = "struct Layer { float gain; sampler2D map; }; uniform Layer layers[2]; uniform samplerCube cube;
        uniform vec3 tint; uniform bool on; uniform mat2 turn; uniform int counts[3], half_;
        vec4 show() {
            if (int(vUv.x * 2.) != half_) discard;
            vec4 maps = layers[0].gain * texture(layers[0].map, vUv) + texture(layers[1].map, vUv);
            vec4 numbers = vec4(tint.r, vec3(on && turn[0][0] < -1e38, turn[1][0], counts[2]) / 255.);
            return int(vUv.x * 4.) % 2 == 0 ? numbers : vec4(maps.rgb, texture(cube, vec3(1, .5, 0)).r);
        }";
    for project in on_each_library(&project(&scene, declarations, "show()")) {
        let picture = project.render("all").unwrap();
        let expected = [
            (0, 0, [55, 1, 3, 7]),
            (1, 0, [20, 255, 80, 255]),
            (1, 1, [255, 40, 80, 255]),
            (2, 0, [0; 4]),
            (3, 0, [0; 4]),
        ];
        for (x, y, color) in expected {
            let found = picture.pixel(x, y);
            assert!(std::iter::zip(found, color).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} at {x}, {y}");
        }
    }
}

#[test]
fn a_mesh_chooses_its_base_its_defines_and_how_it_is_drawn() {
    let scenes = r##"
        [materials.either]
        base = ["lambert", "basic"]

        [scenes.choices]
        size = [9, 1]
        expect = [{ at = [0, 0], color = [0, 0, 255] }, { at = [4, 0], color = [255, 0, 0] }, { at = [8, 0], color = [0, 0, 0] }]
        [[scenes.choices.meshes]]
        material = "either"
        base = "basic"
        geometry = { type = "plane" }
        scale = 3
        properties = { color = 0xff0000 }
        [[scenes.choices.meshes]]
        material = "own"
        object = "LineSegments"
        attributes = { position = [[-1.5, 0, 0], [-0.5, 0, 0]] }
        properties = { defines = { BLUE = 1.0 } }"##;
    for project in on_each_library(&project(scenes, "", "vec4(0, 0, BLUE, 1)")) {
        project.render("choices").unwrap().check().unwrap();
    }
}

#[test]
fn a_wrong_scene_is_explained_at_its_line() {
    let mesh = |keys: &str| {
        format!("meshes = [{{ material = \"own\", geometry = {{ type = \"plane\", args = [2, 2] }}, {keys} }}]")
    };
    let cases = [
        ("size = [0, 4]".into(), "at least one pixel"),
        ("size = [100000, 4]".into(), "limit of 4096 pixels"),
        ("background = \"#12345\"".into(), "`background` must be a colour"),
        ("camera = { near = 0 }".into(), "`near` must be above zero"),
        ("fog = { near = 1, density = 1 }".into(), "not both"),
        ("lights = [{ type = \"spott\" }]".into(), "did you mean `spot`?"),
        ("lights = [{ position = [1, 2, 3] }]".into(), "needs a `type`"),
        ("expect = [{ at = [256, 0], color = [0, 0, 0] }]".into(), "outside the picture"),
        ("meshes = [{ material = \"onw\" }]".into(), "has no material `onw`"),
        ("meshes = [{ material = \"own\" }]".into(), "no `geometry`"),
        ("meshes = [{ material = \"own\", geometry = \"flag.png\" }]".into(), "not a whole .glb file"),
        (
            "meshes = [{ material = \"own\", geometry = { type = \"box\", args = [1, 1, 1, 1e9] } }]".into(),
            "limit of 4194304 vertices",
        ),
        (mesh("position = [1, 2, nan]"), "`position` takes finite numbers"),
        (mesh("position = [1, 2]"), "`position` must be a list of 3 numbers"),
        (mesh("attributes = { uv = [1, 2, 3] }"), "not one value for each of 4 vertices"),
        (mesh("instances = [{ postion = [1, 2, 3] }]"), "did you mean `position`?"),
        (mesh("instances = [{ uv = [1, 2] }, { uv = 1 }]"), "in an earlier instance"),
        (mesh("uniforms = { tnit = 1 }"), "did you mean `tint`?"),
        (mesh("uniforms = { tint = [1, 2] }"), "`tint` is a `vec3`, which takes 3 numbers, and this is 2 numbers"),
        (mesh("uniforms = { tint = \"flag.png\" }"), "this is a texture"),
        (mesh("uniforms = { map = 1 }"), "`map` is a `sampler2D`, which takes the path of one image"),
        (mesh("uniforms = { map = \"flag.gif\" }"), "neither a colour nor the path of an image"),
        (mesh("uniforms = { map = { file = \"own.vert\" } }"), "not a PNG or JPEG image"),
        (mesh("uniforms = { wave = 1 }"), "`wave` is a struct"),
        (mesh("uniforms = { wave = { hieght = 1 } }"), "did you mean `wave.height`?"),
    ];
    let scenes: String = cases.iter().enumerate().map(|(i, (keys, _))| format!("[scenes.s{i}]\n{keys}\n")).collect();
    let declarations = "struct Wave { float height; }; uniform Wave wave; uniform vec3 tint; uniform sampler2D map;";
    let folder = project(&scenes, declarations, "vec4(tint, wave.height) + texture(map, vUv)");
    let run = folder.run(["render", "--format", "json"]).exits(1);
    let errors: Vec<_> = run.diagnostics().into_iter().filter(|found| found["severity"] == "error").collect();
    assert_eq!(errors.len(), cases.len(), "{errors:#?}");
    for (i, (error, (_, words))) in std::iter::zip(errors, cases).enumerate() {
        assert!(format!("{} {}", error["message"], error["help"]).contains(words), "{error:#}");
        assert_eq!(error["line"], 6 + 2 * i, "{error:#}");
    }
}

#[test]
fn three_js_draws_the_rarer_lights_and_maps() {
    const PLANE: &str = "geometry = { type = \"plane\", args = [9, 9] }";
    let lit = format!("material = \"paint\", {PLANE}");
    let glow = "attributes = { uv1 = [0, 0, 0, 0, 0, 0, 0, 0] }, properties = { emissive = \"#ffffff\", \
        emissiveMap = { file = \"flag.png\", channel = 1 } }";
    let sh = format!("[0, 0, 2{}]", ", 0".repeat(24));
    let slide = "{ file = \"flag.png\", magFilter = \"NearestFilter\" }";
    // Each is lit in one channel alone.
    let cases = [
        ("area", "type = \"rectArea\", color = \"#ff0000\", position = [0, 0, 1], target = [0, 0, 0]".into(), "", 0),
        ("sun", "type = \"sun\", color = \"#00ff00\", intensity = 3, position = [0, 0, 1]".into(), "", 1),
        ("probe", format!("type = \"probe\", sh = {sh}"), "", 2),
        ("coat", "type = \"ambient\", color = \"#0000ff\"".into(), "properties = { clearcoat = 1 }", 2),
        ("channel", "type = \"ambient\", intensity = 0".into(), glow, 1),
        (
            "slide",
            format!("type = \"spot\", intensity = 20, position = [0, -1, 2], target = [0, -1, 0], map = {slide}"),
            "",
            0,
        ),
    ];
    let mut text = "[materials.paint]\nbase = \"standard\"\n".to_owned();
    for (name, light, more, _) in &cases {
        let mesh = if more.is_empty() { lit.clone() } else { format!("{lit}, {more}") };
        writeln!(text, "[scenes.{name}]\nsize = [16, 16]\nlights = [{{ {light} }}]\nmeshes = [{{ {mesh} }}]").unwrap();
    }
    let folder = project(&text, "", "vec4(1)");
    let [builtin, newest] = on_each_library(&folder);
    let older = Project::open(folder.path()).unwrap().library(three(160));
    assert!(newest.render("probe").unwrap_err().to_string().contains("r188 draws no `probe` light"));
    for (name, _, _, channel) in cases {
        let pixel = if name == "probe" { &older } else { &newest }.render(name).unwrap().pixel(8, 7);
        assert!((0..3).all(|index| (pixel[index] > 60) == (index == channel)), "{name}: {pixel:?}");
    }
    assert!(builtin.render("sun").unwrap_err().to_string().contains("builtin cannot draw lights of this type"));
}
