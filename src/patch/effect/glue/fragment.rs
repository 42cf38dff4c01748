//! Calls `surface`, `light` and `finish`.
//!
//! Where a program lacks a variable, such as the normal of `basic`, one of ours carries the value between slots.

use super::vertex::Input;
use super::{Glue, IT, Spot, TOWARDS_CAMERA, fill};
use crate::base::stage::Stage::Fragment;
use crate::library::slots::{ColorSource, FinishPlace};
use crate::patch::Action;
use crate::patch::effect::whole::generated;
use crate::patch::effect::{Hook, Slot};

const REFLECTION: &str = "RE_Direct( directLight";

/// The call that works out a light, the index of its kind, and its attenuation. Any other light is directional.
const LIGHTS: [(&str, usize, &str); 2] = [
    (
        "getPointLightInfo( pointLight, geometryPosition, directLight );",
        1,
        "getDistanceAttenuation( length( pointLight.position - geometryPosition ), pointLight.distance, pointLight.decay )",
    ),
    (
        "getSpotLightInfo( spotLight, geometryPosition, directLight );",
        2,
        "getSpotAttenuation( spotLight.coneCos, spotLight.penumbraCos, dot( directLight.direction, spotLight.direction ) ) \
         * getDistanceAttenuation( length( spotLight.position - geometryPosition ), spotLight.distance, spotLight.decay )",
    ),
];

/// Adds what `surface` has emitted on an unlit base, before the first `finish` and only once.
const EMISSION: &str = "#ifdef SG_EMISSIVE\n#undef SG_EMISSIVE\ngl_FragColor.rgb += sg_emissive;\n#endif\n";

impl Glue<'_> {
    pub(super) fn call_in_fragment_stage(&mut self) {
        if let Some(hook) = self.hook(Slot::Surface) {
            self.call_surface(hook);
        }
        if let Some(hook) = self.hook(Slot::Light) {
            self.call_light(hook);
        }
        let Some(at) = self.finish_spot() else { return };
        let emits = self.hook(Slot::Surface).is_some_and(|hook| hook.writes("emissive"));
        let finish = self.hook(Slot::Finish);
        if !self.site.has_emissive && (emits || finish.is_some_and(|hook| hook.reads("color"))) {
            self.add(Fragment, &at, EMISSION);
        }
        if let Some(hook) = finish {
            self.call_finish(hook, &at);
        }
    }

    fn finish_spot(&self) -> Option<(Spot, Action)> {
        match &self.site.finish {
            FinishPlace::Before(chunks) => Some((Spot::Chunk(chunks.clone()), Action::Before)),
            FinishPlace::EndOfMain => Some((Spot::Main, Action::End)),
            FinishPlace::Absent => None,
        }
    }

    fn call_surface(&mut self, hook: &Hook) {
        let at = (Spot::Chunk(self.site.surface.clone()), Action::After);
        let (mut before, mut after) = (String::new(), String::new());
        for name in hook.slot.fields().iter().map(|field| field.name).filter(|name| hook.reads(name)) {
            let (read, write) = match name {
                "color" => self.surface_color(hook, &at),
                "emissive" if self.site.has_emissive => through(name, "totalEmissiveRadiance"),
                "emissive" => {
                    self.add_once(Fragment, &at, "EMISSIVE", "vec3 sg_emissive = vec3( 0.0 );\n");
                    through(name, "sg_emissive")
                }
                "normal" if self.site.has_pixel_normal => {
                    (self.input(name, &at), format!("normal = normalize( mat3( viewMatrix ) * {IT}.normal );\n"))
                }
                "normal" => (self.input(name, &at), format!("sg_normal = normalize( {IT}.normal );\n")),
                "roughness" | "metalness" if self.site.has_roughness => through(name, &format!("{name}Factor")),
                "roughness" => (fill(name, "1.0"), String::new()),
                "metalness" => (fill(name, "0.0"), String::new()),
                _ => (self.input(name, &at), String::new()),
            };
            before += &read;
            after += if hook.writes(name) { &write } else { "" };
        }
        self.add(Fragment, &at, &self.block(hook, &before, &after));
    }

    fn surface_color(&mut self, hook: &Hook, at: &(Spot, Action)) -> (String, String) {
        match self.site.color {
            _ if self.is_shadow => {
                self.add_once(Fragment, at, "COLOR", "vec4 sg_color = vec4( 1.0 );\n");
                through("color", "sg_color")
            }
            Some(ColorSource::DiffuseColor) => color_through("diffuseColor.rgb", "diffuseColor.a"),
            Some(ColorSource::Uniforms) => {
                if hook.writes("color") {
                    self.hide(Fragment, at, "vec3", "color");
                    self.hide(Fragment, at, "float", "opacity");
                }
                color_through("color", "opacity")
            }
            None => (fill("color", "vec4( 1.0 )"), String::new()),
        }
    }

    /// The slot runs in the condition of an `if`, because a reflection may itself be the body of an `if` that has no
    /// braces, as it is under three.js's cascaded shadows.
    fn call_light(&mut self, hook: &Hook) {
        let [function, kind, attenuation] = ["light", "kind", "attenuation"].map(|name| self.effect.prefix.glue(name));
        let inputs = [
            ("color", "color"),
            ("direction", "normalize( direction * mat3( viewMatrix ) )"),
            ("attenuation", &attenuation),
            ("kind", &kind),
            ("normal", "normalize( normal * mat3( viewMatrix ) )"),
        ];
        let before: String =
            inputs.iter().filter(|(name, _)| hook.reads(name)).map(|(name, it)| fill(name, it)).collect();
        let mut after = if hook.writes("color") { format!("color = {IT}.color;\n") } else { String::new() };
        let mut definitions = String::new();
        for (field, ty, variable, directional) in
            [("kind", "int", &kind, "0"), ("attenuation", "float", &attenuation, "1.0")]
        {
            if !hook.reads(field) {
                continue;
            }
            definitions += &format!("{ty} {variable} = {directional};\n");
            after += &format!("{variable} = {directional};\n");
            for (call, index, formula) in LIGHTS {
                let value = if field == "kind" { index.to_string() } else { formula.to_owned() };
                let at = (Spot::TextIn(self.site.light.clone(), call), Action::After);
                self.add(Fragment, &at, &format!("\n{variable} = {value};"));
            }
        }
        let body = self.block(hook, &before, &format!("{after}return true;\n"));
        definitions += &format!("bool {function}( inout vec3 color, vec3 direction, vec3 normal ) {body}");
        self.prelude.fragment.push(generated(&definitions));
        let at = (Spot::TextIn(self.site.light.clone(), REFLECTION), Action::Before);
        self.add(
            Fragment,
            &at,
            &format!("if ( {function}( directLight.color, directLight.direction, geometryNormal ) ) "),
        );
    }

    fn call_finish(&mut self, hook: &Hook, at: &(Spot, Action)) {
        let (mut before, mut after) = (String::new(), String::new());
        for name in hook.slot.fields().iter().map(|field| field.name).filter(|name| hook.reads(name)) {
            let (read, write) = match name {
                "color" => color_through("gl_FragColor.rgb", "gl_FragColor.a"),
                _ => (self.input(name, at), String::new()),
            };
            before += &read;
            after += if hook.writes(name) { &write } else { "" };
        }
        self.add(Fragment, at, &self.block(hook, &before, &after));
    }

    /// The statement that fills a field which `Surface` and `Pixel` have in common.
    fn input(&mut self, field: &str, at: &(Spot, Action)) -> String {
        let has_view_position = self.site.has_view_position;
        let value = match field {
            "normal" if self.site.has_pixel_normal => "normalize( normal * mat3( viewMatrix ) )".into(),
            "normal" => self.own_normal(at).into(),
            "uv" => self.varying(Input::Uv).into(),
            "localPosition" => self.varying(Input::LocalPosition).into(),
            "worldPosition" => self.varying(Input::WorldPosition).into(),
            "viewDirection" if has_view_position => "normalize( vViewPosition * mat3( viewMatrix ) )".into(),
            "viewDirection" => format!("normalize( cameraPosition - {} )", self.varying(Input::WorldPosition)),
            "depth" if has_view_position => "vViewPosition.z".into(),
            "depth" => self.varying(Input::Depth).into(),
            "fragCoord" => "gl_FragCoord.xy".into(),
            "pointCoord" if self.site.is_points => "gl_PointCoord".into(),
            "pointCoord" => "vec2( 0.0 )".into(),
            "frontFacing" => "gl_FrontFacing".into(),
            _ => unreachable!("`{field}` is not an input of a pixel"),
        };
        fill(field, &value)
    }

    fn own_normal(&mut self, at: &(Spot, Action)) -> &'static str {
        let mut code = format!("vec3 sg_normal = {};\n", self.varying(Input::Normal));
        code += "#ifdef DOUBLE_SIDED\nif ( ! gl_FrontFacing ) sg_normal = - sg_normal;\n";
        // A shadow is drawn from the faces that the camera does not see, and has to be cut as the seen ones are.
        code += if self.is_shadow { "" } else { "#elif defined( FLIP_SIDED )\nsg_normal = - sg_normal;\n" };
        code += &format!("#endif\nsg_normal = {};\n", self.unit(Fragment, "sg_normal", TOWARDS_CAMERA));
        self.add_once(Fragment, at, "NORMAL", &code);
        "sg_normal"
    }
}

/// The statements that fill a field from a variable, and that copy it back.
fn through(field: &str, variable: &str) -> (String, String) {
    (fill(field, variable), format!("{variable} = {IT}.{field};\n"))
}

/// The same for a colour, whose alpha is 1 on an opaque material and is then not copied back.
fn color_through(rgb: &str, alpha: &str) -> (String, String) {
    (
        format!("{IT}.color = vec4( {rgb}, 1.0 );\n#ifndef OPAQUE\n{IT}.color.a = {alpha};\n#endif\n"),
        format!("{rgb} = {IT}.color.rgb;\n#ifndef OPAQUE\n{alpha} = {IT}.color.a;\n#endif\n"),
    )
}
