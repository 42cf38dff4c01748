//! The `Own` of `runtime/types.d.ts`: a material's own sources, and all that their check assumed.

use indexmap::IndexSet;

use super::{glsl, programs};
use crate::base::stage::Stage;
use crate::base::variant::{Setting, Settings, Variant};
use crate::emit::esm::code::{Code, quote};
use crate::emit::esm::needs::{EXTENSIONS, Witness, value_of};
use crate::emit::esm::{Module, Script};
use crate::glsl::outline;
use crate::graft::Graft;
use crate::library::{Kind, Pass};

const OWN: Script = Script(include_str!("runtime/own.js"));

/// GLSL's name for an extension, and the one by which a context switches it on.
const IN_CONTEXT: [(&str, &str); 8] = [
    ("GL_OES_standard_derivatives", "OES_standard_derivatives"),
    ("GL_EXT_frag_depth", "EXT_frag_depth"),
    ("GL_EXT_shader_texture_lod", "EXT_shader_texture_lod"),
    ("GL_EXT_draw_buffers", "WEBGL_draw_buffers"),
    ("GL_ANGLE_multi_draw", "WEBGL_multi_draw"),
    ("GL_ANGLE_clip_cull_distance", "WEBGL_clip_cull_distance"),
    ("GL_OVR_multiview", "OVR_multiview2"),
    ("GL_OVR_multiview2", "OVR_multiview2"),
];

pub fn is_raw(graft: &Graft) -> bool {
    graft.subject.pass == Pass::Color && matches!(graft.subject.kind, Kind::Own { raw: true, .. })
}

pub fn class(graft: &Graft) -> &'static str {
    if is_raw(graft) { "RawShaderMaterial" } else { "ShaderMaterial" }
}

/// Adds the sources to a module, and the defines that every variant has to `defines`. Gives its `prepare`.
pub fn add(module: &mut Module, grafts: &[&Graft], defines: &mut Settings) -> Code {
    let graft = grafts[0];
    let variants = &graft.material.listed_variants();
    defines.extend(always_on(variants, |variant| &variant.defines));

    let mut properties =
        vec![("lights".to_owned(), Code::raw(matches!(graft.subject.kind, Kind::Own { lights: true, .. })))];
    if graft.subject.kind.takes_fog() {
        properties.push(("fog".to_owned(), Code::raw(true)));
    }
    // Without this, three.js gives the shaders the count of planes and no planes.
    if graft.body.iter().any(|(_, body)| body.contains("clippingPlanes")) {
        properties.push(("clipping".to_owned(), Code::raw(true)));
    }
    let mut extensions = Vec::new();
    for (key, setting) in always_on(variants, |variant| &variant.features) {
        if EXTENSIONS.contains(&key.as_str()) {
            extensions.push(Code::text(&key));
        } else if Witness::of(&key) == Witness::Material(format!("material.{key}")) {
            let value = value_of(module, &setting);
            properties.push((key, value));
        }
    }

    let mut fields = vec![("properties", Code::object(properties))];
    if !extensions.is_empty() {
        fields.push(("extensions", Code::Array(extensions)));
    }
    let version = outline::directives(&graft.body.vertex).next().filter(|first| first.name == "version");
    if version.is_some_and(|version| version.rest.trim_start().starts_with("300")) {
        fields.push(("isEs3", Code::raw(true)));
    }
    fields.extend(Stage::ALL.map(|stage| (programs::property(stage), Code::Glsl(source(graft, stage)))));
    module.fields.push(("own", Code::object(fields)));
    module.created = Some(class(graft));
    module.function(OWN, "setOwnSources")
}

/// A feed that switches on, in the context, each extension that the user's GLSL asks for.
pub fn extension_feeds(grafts: &[&Graft]) -> Vec<Code> {
    let mut asked = IndexSet::new();
    for (_, body) in grafts.iter().flat_map(|graft| graft.body.iter()) {
        for directive in outline::directives(body).filter(|directive| directive.name == "extension") {
            let name = directive.rest.split(':').next().unwrap_or_default().trim();
            asked.extend(
                IN_CONTEXT.iter().find(|(in_glsl, _)| *in_glsl == name).map(|(_, in_context)| quote(in_context)),
            );
        }
    }
    let feed = |name| Code::Raw(format!("(_, renderer) => renderer.getContext().getExtension({name})"));
    asked.into_iter().map(feed).collect()
}

/// The settings of the first variant that no listed variant has off.
fn always_on(variants: &[Variant], settings: fn(&Variant) -> &Settings) -> Settings {
    let is_on = |name: &str, variant| settings(variant).get(name).is_some_and(|value| *value != Setting::Bool(false));
    let mut first = settings(&variants[0]).clone();
    first.retain(|name, _| variants.iter().all(|variant| is_on(name, variant)));
    first
}

/// A source without the `#version`, which three.js writes, and with a comment where its declarations go.
fn source(graft: &Graft, stage: Stage) -> String {
    let sources = graft.material.sources.as_ref().expect("the material has own sources");
    let mut source = glsl::shipped(&sources[stage], graft);
    let header_end = outline::header_end(&source);
    if header_end > 0 {
        source.insert_str(header_end, "//declarations\n");
    }
    let version = outline::directives(&source).next().filter(|first| first.name == "version").map(|first| first.range);
    source.replace_range(version.unwrap_or_default(), "");
    // Since r152, three.js defines these in front of raw sources too.
    for name in ["SHADER_NAME", "SHADER_TYPE"] {
        if is_raw(graft) && source.contains(name) {
            source.insert_str(0, &format!("#undef {name}\n"));
        }
    }
    source
}
