//! An effect that reads and writes back every field changes no pixel by more than 1, on any base.

use shadergraft::{Picture, Project};

use crate::support::{Folder, repository, three};

/// Each base, with properties that put as much as they can between the slots.
const BASES: [(&str, &str); 15] = [
    ("basic", "map = MAP, side = 'DoubleSide', transparent = true, opacity = 0.8"),
    ("lambert", "map = MAP, normalMap = NORMALS, side = 'BackSide'"),
    ("phong", "map = MAP, bumpMap = MAP, emissive = '#203040', flatShading = true"),
    (
        "standard",
        "normalMap = NORMALS, roughnessMap = MAP, metalness = 0.4, displacementMap = MAP, displacementScale = 0.1",
    ),
    ("physical", "clearcoat = 1, sheen = 1, roughness = 0.5, emissiveMap = MAP, emissive = '#404040'"),
    ("toon", "map = MAP, alphaMap = MAP, alphaTest = 0.3"),
    ("matcap", "matcap = MAP"),
    ("normal", "normalMap = NORMALS"),
    ("depth", "depthPacking = 'BasicDepthPacking'"),
    ("distance", ""),
    ("points", "map = MAP, size = 0.6"),
    ("sprite", "map = MAP, rotation = 0.4"),
    ("line", "color = '#40ff80'"),
    ("dashed", "color = '#ff8040', dashSize = 0.4, gapSize = 0.1"),
    ("shadow", "color = '#ff0000', opacity = 0.7"),
];

/// The pixels along each side of a base's part of the picture, which is four of those wide and high.
const CELL: u32 = 32;

fn project(library: &str, bases: &[(&str, &str)], gain: f32) -> (Folder, Project) {
    let has_shadows = library != "builtin";
    let mut file = format!(
        "materials.it.patches = ['identity.graft.glsl']
        materials.wall.base = 'lambert'
        [scenes.all]
        size = [128, 128]
        camera = {{ position = [0, 0, 20], fov = 22.62, near = 10, far = 30 }}
        fog = {{ color = '#406080', near = 15, far = 40 }}
        lights = [
          {{ type = 'directional', position = [1, 2, 8], castShadow = {has_shadows} }},
          {{ type = 'point', position = [-2, 1, 6], intensity = 30, castShadow = {has_shadows} }},
          {{ type = 'spot', position = [2, -2, 8], penumbra = 0.5, intensity = 60 }},
        ]
        [[scenes.all.meshes]]
        material = 'wall'
        geometry = {{ type = 'plane', args = [12, 12] }}
        position = [0, 0, -1]
        receiveShadow = {has_shadows}\n"
    );
    let texture = |name: &str| format!("'{}'", repository("fixtures/spot-reveal/textures").join(name).display());
    for (index, (base, properties)) in bases.iter().enumerate() {
        let properties =
            properties.replace("MAP", &texture("mural.png")).replace("NORMALS", &texture("bricks-normal.png"));
        let (x, y) = (2 * (index as i32 % 4) - 3, 3 - 2 * (index as i32 / 4));
        file += &format!(
            "[[scenes.all.meshes]]\nmaterial = 'it'\nbase = '{base}'\nposition = [{x}, {y}, 0]\nscale = [1.1, 0.8, 0.9]
            properties = {{ {properties} }}\nuniforms.gain = {gain:?}\n"
        );
        if *base != "sprite" {
            file += "geometry = { type = 'sphere', args = [0.7, 12, 8] }\nrotation = [0.3, 0.5, 0.2]\n";
            file += &format!("castShadow = {has_shadows}\nreceiveShadow = {has_shadows}\n");
        }
        if matches!(*base, "basic" | "standard") {
            file += "instances = [{ rotation = [1, 0, 0], scale = [1, 0.8, 1.1], color = '#c0ffff' }]\n";
        }
    }
    let folder =
        Folder::with(&[("shadergraft.toml", &file), ("identity.graft.glsl", include_str!("identity.graft.glsl"))]);
    let project = Project::open(folder.path()).unwrap().library(library);
    (folder, project)
}

/// The most by which a channel differs in the part of base `index`.
fn difference(one: &Picture, other: &Picture, index: u32) -> u8 {
    let pixels = (0..CELL * CELL).map(|at| (index % 4 * CELL + at % CELL, index / 4 * CELL + at / CELL));
    let channels = pixels.flat_map(|(x, y)| one.pixel(x, y).into_iter().zip(other.pixel(x, y)));
    channels.map(|(a, b)| a.abs_diff(b)).max().unwrap()
}

fn holds_on(library: &str, bases: &[(&str, &str)]) {
    let ((_same, same), (_halved, halved)) = (project(library, bases, 1.0), project(library, bases, 0.5));
    let stock = same.render_stock("all").unwrap();
    let (same, halved) = (same.render("all").unwrap(), halved.render("all").unwrap());
    for (index, (base, _)) in (0..).zip(bases) {
        assert!(difference(&stock, &same, index) <= 1, "`{base}` is {} off", difference(&stock, &same, index));
        assert!(difference(&stock, &halved, index) > 20, "the effect does not run on `{base}`");
    }
}

#[test]
fn on_r160() {
    holds_on(&three(160), &BASES);
}

#[test]
fn on_r188() {
    holds_on(&three(188), &BASES);
}

#[test]
fn on_the_built_in_library() {
    let phong = ("phong", "emissiveMap = MAP, emissive = '#203040', flatShading = true");
    holds_on("builtin", &[BASES[0], BASES[1], phong, ("standard", "normalMap = NORMALS, metalness = 0.4"), BASES[12]]);
}

#[test]
fn no_base_is_left_out() {
    let effect = super::project(&["void vertex( inout Vertex v ) {}"], "variants = {}").library(three(188));
    let programs = effect.targets([shadergraft::Target::Glsl]).compile().unwrap().programs;
    let mut served: Vec<_> = programs.iter().filter_map(|program| program.base()).collect();
    let mut tested = BASES.map(|(base, _)| base);
    served.sort_unstable();
    tested.sort_unstable();
    assert_eq!(served, tested);
}

#[test]
fn its_module_has_the_same_code_for_the_oldest_release_and_the_newest() {
    let [oldest, newest] = [160, 188].map(|revision| {
        let out = Folder::with(&[]);
        let project = super::project(&[include_str!("identity.graft.glsl")], "variants = {}");
        project.library(three(revision)).targets([shadergraft::Target::Js]).build(out.path()).unwrap();
        let names_the_release = regex::Regex::new(r"(?m)^(// Generated|\s*key:|\s*revisions:).*").unwrap();
        names_the_release.replace_all(&out.read("it.js"), "").into_owned()
    });
    assert!(oldest.contains("_surface") && oldest == newest);
}
