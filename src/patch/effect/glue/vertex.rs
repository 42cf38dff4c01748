//! Calls `vertex` and `world`, and hands the fragment stage the inputs that it reads.
//!
//! `vertex` writes to locals that hide the attributes from the rest of `main`. `world` moves `transformed` by the same
//! step in the object's space. It never goes by `viewMatrix`, which is stale between the faces of a point light's shadow.

use super::{Glue, IT, Spot, TOWARDS_CAMERA, fill};
use crate::base::stage::Stage::{self, Fragment, Vertex};
use crate::library::slots::{PROJECTION, WorldPlace};
use crate::patch::Action;
use crate::patch::effect::{Hook, Slot};

const START: (Spot, Action) = (Spot::Main, Action::Start);
const END: (Spot, Action) = (Spot::Main, Action::End);

/// The emitted module feeds it. Elsewhere it reads as zero, and there is no pixel ratio.
const PIXEL_RATIO: &str = "( sg_pixelRatio > 0.0 ? sg_pixelRatio : 1.0 )";

const MORPHED_NORMAL: &str = "#ifdef USE_MORPHNORMALS
sg_worldNormal *= morphTargetBaseInfluence;
for ( int i = 0; i < MORPHTARGETS_COUNT; i ++ ) sg_worldNormal += morphTargetInfluences[ i ] * getMorph( gl_VertexID, i, 1 ).xyz;
#endif
";

const SKINNED_NORMAL: &str = "#ifdef USE_SKINNING
sg_worldNormal = mat3( bindMatrixInverse * ( skinWeight.x * boneMatX + skinWeight.y * boneMatY + skinWeight.z * boneMatZ + skinWeight.w * boneMatW ) * bindMatrix ) * sg_worldNormal;
#endif
";

/// Releases differ in the sign of the bitangent, so it is kept as it was found.
const TURNED_BITANGENT: &str = "#ifdef USE_TANGENT
vBitangent = normalize( cross( transformedNormal, vTangent ) ) * sign( dot( cross( vNormal, vTangent ), vBitangent ) );
#endif
";

/// What the vertex stage can hand to the fragment stage.
#[derive(Clone, Copy)]
pub(super) enum Input {
    Uv,
    LocalPosition,
    WorldPosition,
    /// In world space, not flipped, and zero for a geometry that has none.
    Normal,
    Depth,
}

impl Glue<'_> {
    pub(super) fn call_in_vertex_stage(&mut self) {
        if let Some(hook) = self.hook(Slot::Vertex) {
            self.call_vertex(hook);
        }
        if let Some(hook) = self.hook(Slot::World) {
            self.call_world(hook);
        }
    }

    fn call_vertex(&mut self, hook: &Hook) {
        let (mut before, mut after) = (String::new(), String::new());
        for field in hook.slot.fields().iter().filter(|field| hook.reads(field.name)) {
            let stored = format!("{IT}.{}", field.name);
            let (variable, value, stored) = match field.name {
                "normal" => {
                    let facing = "normalize( vec3( 0.0, 0.0, 1.0 ) * mat3( modelViewMatrix ) )";
                    (Some("normal"), self.unit(Vertex, "normal", facing), self.unit(Vertex, &stored, "normal"))
                }
                "pointSize" if self.site.has_size => {
                    self.declare_once(Vertex, "PIXEL_RATIO", "uniform float sg_pixelRatio;\n");
                    (Some("size"), format!("size / {PIXEL_RATIO}"), format!("{stored} * {PIXEL_RATIO}"))
                }
                "pointSize" => (None, "1.0".into(), stored),
                "instance" => (None, "gl_InstanceID".into(), stored),
                name => (Some(name), name.into(), stored),
            };
            before += &fill(field.name, &value);
            if let Some(variable) = variable.filter(|_| hook.writes(field.name)) {
                self.hide(Vertex, &START, field.ty, variable);
                after += &format!("{variable} = {stored};\n");
            }
        }
        self.add(Vertex, &START, &self.block(hook, &before, &after));
    }

    /// Hides an attribute or a uniform from the rest of `main`, behind a local that can be written.
    pub(super) fn hide(&mut self, stage: Stage, at: &(Spot, Action), ty: &str, name: &str) {
        // Some drivers take the `x` of `float x = x` for the new one.
        let code = format!("{ty} sg_{name}Given = {name}, {name} = sg_{name}Given;\n");
        self.add_once(stage, at, &format!("LOCAL_{}", name.to_uppercase()), &code);
    }

    fn call_world(&mut self, hook: &Hook) {
        let at = self.world_spot(Action::Before);
        let (mut before, mut after) = (String::new(), String::new());
        if hook.reads("position") {
            before += &format!("vec3 sg_unmoved = {};\n{}", self.world_position(), fill("position", "sg_unmoved"));
        }
        if hook.reads("normal") {
            let normal = self.world_normal();
            before += &fill("normal", &self.unit(Vertex, normal, TOWARDS_CAMERA));
        }
        for (field, value) in [("localPosition", "position"), ("uv", "uv"), ("instance", "gl_InstanceID")] {
            if hook.reads(field) {
                before += &fill(field, value);
            }
        }
        if hook.writes("position") {
            after += &match self.site.world {
                WorldPlace::Billboard => {
                    format!("mvPosition.xyz += mat3( viewMatrix ) * ( {IT}.position - sg_unmoved );\n")
                }
                _ => format!("transformed += {} * ( {IT}.position - sg_unmoved );\n", self.world_to_object()),
            };
        }
        if hook.writes("normal") {
            after += &format!("sg_worldNormal = {};\n", self.unit(Vertex, &format!("{IT}.normal"), "sg_worldNormal"));
            after += &self.normal_for_library();
        }
        self.add(Vertex, &at, &self.block(hook, &before, &after));
    }

    /// Puts `sg_worldNormal` where the library's later steps look for the normal.
    fn normal_for_library(&self) -> String {
        let Some(conditions) = &self.site.view_normal else { return String::new() };
        let mut code = "transformedNormal = mat3( viewMatrix ) * sg_worldNormal;\n".to_owned();
        code += "#ifdef FLIP_SIDED\ntransformedNormal = - transformedNormal;\n#endif\n";
        if self.site.has_normal_varying {
            let bitangent = if self.site.has_tangent_varyings { TURNED_BITANGENT } else { "" };
            code += &format!("#ifndef FLAT_SHADED\n{bitangent}vNormal = transformedNormal;\n#endif\n");
        }
        if conditions.is_empty() { code } else { format!("#if {}\n{code}#endif\n", conditions.join(" && ")) }
    }

    /// Passes an input on, and gives its name in the fragment stage. It is taken once every effect's `world` has run.
    pub(super) fn varying(&mut self, input: Input) -> &'static str {
        let late = self.world_spot(Action::After);
        let (name, ty, at, value) = match input {
            Input::Uv => ("sg_vUv", "vec2", END, "uv".to_owned()),
            Input::LocalPosition => ("sg_vLocalPosition", "vec3", END, "position".to_owned()),
            Input::WorldPosition => ("sg_vWorldPosition", "vec3", late, self.world_position()),
            Input::Normal => ("sg_vNormal", "vec3", late, self.world_normal().to_owned()),
            Input::Depth if self.site.world == WorldPlace::Absent => {
                ("sg_vDepth", "float", late, "- ( modelViewMatrix * vec4( position, 1.0 ) ).z".to_owned())
            }
            Input::Depth => ("sg_vDepth", "float", late, "- mvPosition.z".to_owned()),
        };
        let guard = name["sg_".len()..].to_uppercase();
        if !self.declared.contains(&(Vertex, guard.clone())) {
            for stage in [Vertex, Fragment] {
                self.declare_once(stage, &guard, &format!("varying {ty} {name};\n"));
            }
            self.add(Vertex, &at, &format!("{name} = {value};\n"));
        }
        name
    }

    fn world_spot(&self, action: Action) -> (Spot, Action) {
        match &self.site.world {
            WorldPlace::Before(chunks) => (Spot::Chunk(chunks.clone()), action),
            WorldPlace::Billboard => (Spot::Text(PROJECTION), action),
            WorldPlace::Absent => END,
        }
    }

    fn world_position(&mut self) -> String {
        match self.site.world {
            WorldPlace::Before(_) => format!("( {} * vec4( transformed, 1.0 ) ).xyz", self.object_to_world()),
            WorldPlace::Billboard => "( mvPosition - viewMatrix[ 3 ] ).xyz * mat3( viewMatrix )".into(),
            WorldPlace::Absent => format!("( {} * vec4( position, 1.0 ) ).xyz", self.object_to_world()),
        }
    }

    fn object_to_world(&mut self) -> &'static str {
        let mut code =
            "mat4 sg_toWorld = modelMatrix;\n#ifdef USE_INSTANCING\nsg_toWorld *= instanceMatrix;\n#endif\n".to_owned();
        if self.site.has_batching {
            code += "#ifdef USE_BATCHING\nsg_toWorld *= batchingMatrix;\n#endif\n";
        }
        self.add_once(Vertex, &self.world_spot(Action::Before), "TO_WORLD", &code);
        "sg_toWorld"
    }

    /// For directions. An instance that is hidden by a scale of zero stays hidden.
    fn world_to_object(&mut self) -> &'static str {
        let matrix = format!("mat3( {} )", self.object_to_world());
        let code = format!("mat3 sg_fromWorld = determinant( {matrix} ) == 0.0 ? mat3( 0.0 ) : inverse( {matrix} );\n");
        self.add_once(Vertex, &self.world_spot(Action::Before), "FROM_WORLD", &code);
        "sg_fromWorld"
    }

    /// The variable in which the normal goes from one effect to the next.
    fn world_normal(&mut self) -> &'static str {
        let site = self.site;
        let mut code =
            format!("vec3 sg_worldNormal = {};\n", if site.has_object_normal { "objectNormal" } else { "normal" });
        if !site.has_object_normal {
            code += if site.morphs_normals { MORPHED_NORMAL } else { "" };
            code += if site.skins_normals { SKINNED_NORMAL } else { "" };
        }
        let turned = format!("sg_worldNormal * {}", self.world_to_object());
        code += &format!("sg_worldNormal = {};\n", self.unit(Vertex, &turned, "vec3( 0.0 )"));
        self.add_once(Vertex, &self.world_spot(Action::Before), "WORLD_NORMAL", &code);
        "sg_worldNormal"
    }
}
