//! What each name that CustomShaderMaterial and three.js give to a shader is in an effect.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::stage::Stage;

/// A variable that a shader may use without declaring it.
pub struct Given {
    pub name: &'static str,
    pub stage: Stage,
    pub ty: &'static str,
    /// Its first value. `@` is the slot's parameter.
    pub start: &'static str,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    /// It is the field that `start` names.
    Field,
    /// This statement ends the slot.
    Copied(&'static str),
    /// The slot `finish` reads it.
    Final,
    NoSlot,
}

const fn vertex(name: &'static str, ty: &'static str, start: &'static str, role: Role) -> Given {
    Given { name, stage: Stage::Vertex, ty, start, role }
}

const fn fragment(name: &'static str, ty: &'static str, start: &'static str, role: Role) -> Given {
    Given { name, stage: Stage::Fragment, ty, start, role }
}

/// CustomShaderMaterial's normals in the fragment stage are in view space, and an effect's are in world space.
const VIEW_NORMAL: &str = "mat3( viewMatrix ) * @.normal";

pub const GIVEN: [Given; 28] = [
    vertex("position", "vec3", "@.position", Role::Input),
    vertex("normal", "vec3", "@.normal", Role::Input),
    vertex("uv", "vec2", "@.uv", Role::Input),
    vertex("modelViewMatrix", "mat4", "viewMatrix * modelMatrix", Role::Input),
    vertex("normalMatrix", "mat3", "transpose( inverse( mat3( viewMatrix * modelMatrix ) ) )", Role::Input),
    vertex("csm_Position", "vec3", "@.position", Role::Field),
    vertex("csm_Normal", "vec3", "@.normal", Role::Field),
    vertex("csm_PointSize", "float", "@.pointSize", Role::Field),
    vertex(
        "csm_PositionRaw",
        "vec4",
        "projectionMatrix * viewMatrix * modelMatrix * vec4( @.position, 1.0 )",
        Role::NoSlot,
    ),
    fragment("vUv", "vec2", "@.uv", Role::Input),
    fragment("vNormal", "vec3", VIEW_NORMAL, Role::Input),
    fragment("vViewPosition", "vec3", "- ( viewMatrix * vec4( @.worldPosition, 1.0 ) ).xyz", Role::Input),
    fragment("csm_DiffuseColor", "vec4", "@.color", Role::Field),
    fragment("csm_Emissive", "vec3", "@.emissive", Role::Field),
    fragment("csm_Roughness", "float", "@.roughness", Role::Field),
    fragment("csm_Metalness", "float", "@.metalness", Role::Field),
    fragment("csm_FragNormal", "vec3", VIEW_NORMAL, Role::Copied("@.normal = csm_FragNormal * mat3( viewMatrix );")),
    fragment("csm_FragColor", "vec4", "@.color", Role::Final),
    fragment("csm_UnlitFac", "float", "1.0", Role::Final),
    fragment("csm_AO", "float", "0.0", Role::NoSlot),
    fragment("csm_Bump", "vec3", "vec3( 0.0 )", Role::NoSlot),
    fragment("csm_Clearcoat", "float", "0.0", Role::NoSlot),
    fragment("csm_ClearcoatRoughness", "float", "0.0", Role::NoSlot),
    fragment("csm_ClearcoatNormal", "vec3", "vec3( 0.0 )", Role::NoSlot),
    fragment("csm_Transmission", "float", "0.0", Role::NoSlot),
    fragment("csm_Thickness", "float", "0.0", Role::NoSlot),
    fragment("csm_Iridescence", "float", "0.0", Role::NoSlot),
    fragment("csm_DepthAlpha", "float", "1.0", Role::NoSlot),
];

/// What three.js declares for every shader, and an effect has to declare for itself.
pub const DECLARED: [(&str, &str); 9] = [
    ("PI", "const float PI = 3.14159265359;"),
    ("PI2", "const float PI2 = 6.28318530718;"),
    ("PI_HALF", "const float PI_HALF = 1.57079632679;"),
    ("EPSILON", "const float EPSILON = 0.000001;"),
    ("saturate", "#define saturate( x ) clamp( x, 0.0, 1.0 )"),
    ("instanceMatrix", "#pragma needs( instancing )\nattribute mat4 instanceMatrix;"),
    ("instanceColor", "#pragma needs( instanceColor )\nattribute vec3 instanceColor;"),
    ("tangent", "attribute vec4 tangent;"),
    ("uv1", "attribute vec2 uv1;"),
];

/// The class of a base's material in capitals, as CustomShaderMaterial's `IS_` macros have it.
pub fn material_of(base: &str) -> String {
    let class = match base {
        "points" | "sprite" | "shadow" => base.to_owned(),
        "line" => "linebasic".to_owned(),
        "dashed" => "linedashed".to_owned(),
        _ => format!("mesh{base}"),
    };
    format!("{class}material").to_uppercase()
}

/// Whether three.js or CustomShaderMaterial defines a macro for some variants or stages.
pub fn is_switch(name: &str) -> bool {
    static SWITCH: LazyLock<Regex> = LazyLock::new(|| {
        let features = r"(\w*MAP|UV\d?|COLOR\w*|INSTANCING\w*|BATCHING\w*|SKINNING|MORPH\w+|TANGENT|FOG)";
        Regex::new(&format!(
            r"^(USE_{features}|NUM_\w+_LIGHT\w+|FLAT_SHADED|(DOUBLE|FLIP)_SIDED|IS_(VERTEX|FRAGMENT))$"
        ))
        .unwrap()
    });
    SWITCH.is_match(name)
}
