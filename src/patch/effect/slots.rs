//! The slots and their fields: the one table from which the structs and the help are made.

use crate::base::stage::Stage;

/// A function that an effect may define. They run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Vertex,
    World,
    Surface,
    Light,
    Finish,
}

/// A field of a slot's struct, or a predefined uniform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: &'static str,
    pub ty: &'static str,
    pub is_writable: bool,
    pub doc: &'static str,
}

/// The values of `Light.kind`, each at its index.
const LIGHT_KINDS: [&str; 3] = ["DIRECTIONAL_LIGHT", "POINT_LIGHT", "SPOT_LIGHT"];

/// All that an effect sees of the library, in both stages.
pub const PREDEFINED: [Field; 4] = [
    input("modelMatrix", "mat4", "from the object's space to the world's"),
    input("viewMatrix", "mat4", "from the world's space to the camera's"),
    input("projectionMatrix", "mat4", "from the camera's space to clip space"),
    input("cameraPosition", "vec3", "in world space"),
];

const UV: Field = input("uv", "vec2", "the first UV set, before any map's transform; zero if the geometry has none");
const INSTANCE: Field = input("instance", "int", "the index of the instance, or 0");
const LOCAL_POSITION: Field = input("localPosition", "vec3", "the `position` that `vertex` left");
const WORLD_POSITION: Field = input("worldPosition", "vec3", "the `position` that `world` left");
const VIEW_DIRECTION: Field = input("viewDirection", "vec3", "towards the camera's position, in world space");
const DEPTH: Field = input("depth", "float", "the distance in front of the camera, along its axis");
const FRAG_COORD: Field = input("fragCoord", "vec2", "as `gl_FragCoord.xy`");
const POINT_COORD: Field = input("pointCoord", "vec2", "as `gl_PointCoord` on points, and else zero");
const FRONT_FACING: Field = input("frontFacing", "bool", "as `gl_FrontFacing`");
const SHADED_NORMAL: Field = input("normal", "vec3", "the `normal` that `surface` left");

const VERTEX: [Field; 5] = [
    output("position", "vec3", "in the object's space"),
    output("normal", "vec3", "in the object's space"),
    output("uv", "vec2", "the first UV set; a write moves the maps too"),
    output("pointSize", "float", "the material's `size`, before the pixel ratio and attenuation by distance"),
    INSTANCE,
];

const WORLD: [Field; 5] = [
    output("position", "vec3", "in world space"),
    output("normal", "vec3", "in world space"),
    LOCAL_POSITION,
    UV,
    INSTANCE,
];

const SURFACE: [Field; 13] = [
    output("color", "vec4", "linear; on an opaque material alpha is 1 and stays so"),
    output("emissive", "vec3", "added to the lit colour, on unlit bases too"),
    output("normal", "vec3", "in world space, with normal maps, on the camera's side"),
    output("roughness", "float", "after its map; 1 on a base that has none"),
    output("metalness", "float", "after its map; 0 on a base that has none"),
    UV,
    LOCAL_POSITION,
    WORLD_POSITION,
    VIEW_DIRECTION,
    DEPTH,
    FRAG_COORD,
    POINT_COORD,
    FRONT_FACING,
];

const LIGHT: [Field; 5] = [
    output("color", "vec3", "what arrives: colour, intensity, attenuation and shadow together"),
    input("direction", "vec3", "towards the light, in world space"),
    input("attenuation", "float", "the cone's factor times the distance's; 1 for a directional light"),
    input("kind", "int", "`DIRECTIONAL_LIGHT` (a sun light too), `POINT_LIGHT` or `SPOT_LIGHT`"),
    SHADED_NORMAL,
];

const PIXEL: [Field; 10] = [
    output("color", "vec4", "linear; on an opaque material alpha is 1 and stays so"),
    SHADED_NORMAL,
    UV,
    LOCAL_POSITION,
    WORLD_POSITION,
    VIEW_DIRECTION,
    DEPTH,
    FRAG_COORD,
    POINT_COORD,
    FRONT_FACING,
];

const fn input(name: &'static str, ty: &'static str, doc: &'static str) -> Field {
    Field { name, ty, is_writable: false, doc }
}

const fn output(name: &'static str, ty: &'static str, doc: &'static str) -> Field {
    Field { name, ty, is_writable: true, doc }
}

impl Slot {
    pub const ALL: [Slot; 5] = [Slot::Vertex, Slot::World, Slot::Surface, Slot::Light, Slot::Finish];

    pub fn function(self) -> &'static str {
        match self {
            Slot::Vertex => "vertex",
            Slot::World => "world",
            Slot::Surface => "surface",
            Slot::Light => "light",
            Slot::Finish => "finish",
        }
    }

    /// The name of its parameter's type.
    pub fn structure(self) -> &'static str {
        match self {
            Slot::Vertex => "Vertex",
            Slot::World => "World",
            Slot::Surface => "Surface",
            Slot::Light => "Light",
            Slot::Finish => "Pixel",
        }
    }

    pub fn stage(self) -> Stage {
        match self {
            Slot::Vertex | Slot::World => Stage::Vertex,
            Slot::Surface | Slot::Light | Slot::Finish => Stage::Fragment,
        }
    }

    /// When it runs.
    pub fn doc(self) -> &'static str {
        match self {
            Slot::Vertex => "on the geometry's attributes, before morphs, skinning, displacement and instancing",
            Slot::World => "in world space, after morphs, skinning, displacement and instancing",
            Slot::Surface => "after maps, vertex and instance colours and the alpha test, and before lighting",
            Slot::Light => "once for each directional, point and spot light, in no fixed order",
            Slot::Finish => "after lighting and reflections, and before tone mapping, the output colour space and fog",
        }
    }

    /// In the order of its struct.
    pub fn fields(self) -> &'static [Field] {
        match self {
            Slot::Vertex => &VERTEX,
            Slot::World => &WORLD,
            Slot::Surface => &SURFACE,
            Slot::Light => &LIGHT,
            Slot::Finish => &PIXEL,
        }
    }

    pub fn field(self, name: &str) -> Option<&'static Field> {
        self.fields().iter().find(|field| field.name == name)
    }

    /// As the manual writes it: `void finish( inout Pixel p )`.
    pub fn signature(self) -> String {
        let parameter = self.structure()[..1].to_lowercase();
        format!("void {}( inout {} {parameter} )", self.function(), self.structure())
    }
}

/// The GLSL that declares all that an effect may use without declaring it.
pub fn predefinitions() -> String {
    let mut text = String::from("#define texture2D texture\n#define textureCube texture\n");
    for slot in Slot::ALL {
        let fields: String = slot.fields().iter().map(|field| format!("{} {}; ", field.ty, field.name)).collect();
        text += &format!("struct {} {{ {fields}}};\n", slot.structure());
    }
    for (value, name) in LIGHT_KINDS.iter().enumerate() {
        text += &format!("const int {name} = {value};\n");
    }
    for uniform in PREDEFINED {
        text += &format!("uniform {} {};\n", uniform.ty, uniform.name);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guides_table_has_every_field() {
        let rows = include_str!("../../../docs/guide/effects.md").lines().filter(|line| line.starts_with("| `"));
        let rows: Vec<Vec<_>> = rows.map(|row| row.split('|').skip(1).map(str::trim).collect()).collect();
        for (column, slot) in (2..).zip(Slot::ALL) {
            let filled = rows.iter().filter(|row| !row[column].is_empty());
            assert_eq!(filled.map(|row| row[0].split(", ").count()).sum::<usize>(), slot.fields().len());
            for Field { name, ty, is_writable, .. } in slot.fields() {
                let row = rows.iter().find(|row| row[0].contains(&format!("`{name}`"))).unwrap();
                assert!(row[1].contains(ty), "{name}");
                assert_eq!(row[column], if *is_writable { "**write**" } else { "read" }, "{name}");
            }
        }
    }
}
