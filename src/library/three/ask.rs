//! Reads a variant's setup out of what three.js makes of a marker.
//!
//! The marker stands where the shader's body would. What comes before it is the prefix, and the words
//! after it come back with their counts filled in.

use std::sync::RwLock;

use rquickjs::{Ctx, FromJs, Function, Object, Value};
use rustc_hash::FxHashMap;
use serde::Serialize;
use serde_json::json;

use super::engines::Engines;
use crate::base::diagnostic::{Cause, Code, Diagnostic, Result};
use crate::base::limits;
use crate::base::stage::Stages;
use crate::base::variant::{Setting, Settings, Variant};
use crate::glsl::WebGl;
use crate::library::{Kind, Pass, Setup, Subject, Unrolling};

const MARKER: &str = "@";

pub struct Asker {
    pub engines: Engines,
    unrolling: Unrolling,
    /// Whether three.js replaces a word. Each of its passes over the marker is slow, so few words go in.
    is_counted: RwLock<FxHashMap<String, bool>>,
}

/// A program as three.js hands it to WebGL.
pub struct Submitted {
    pub text: Stages<String>,
    is_back: bool,
    points: bool,
    /// The version of WebGL: 1 or 2.
    webgl: u8,
}

impl<'js> FromJs<'js> for Submitted {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        let program = Object::from_js(ctx, value)?;
        let text = Stages::try_from_fn(|stage| program.get(stage.name()))?;
        Ok(Submitted {
            text,
            is_back: program.get("isBack")?,
            points: program.get("points")?,
            webgl: program.get("webgl")?,
        })
    }
}

impl Asker {
    pub fn new(engines: Engines) -> Result<Asker> {
        let mut asker = Asker { engines, unrolling: Unrolling::default(), is_counted: RwLock::default() };
        asker.unrolling = asker.probe_unrolling()?;
        Ok(asker)
    }

    pub fn setups(&self, subject: &Subject, variant: &Variant) -> Result<Vec<Setup>> {
        let marker = self.marker(subject)?;
        let programs = self.programs(subject, variant, marker.body(0).as_ref().map(String::as_str))?;
        let has_sides = programs.len() > 1;
        let setup = |Submitted { text, is_back, points, webgl }| {
            let setup = marker.read(text, has_sides.then_some(if is_back { "back" } else { "front" }), points)?;
            Ok(Setup { webgl: context(webgl, variant), ..setup })
        };
        programs.into_iter().map(setup).collect()
    }

    pub fn marker(&self, subject: &Subject) -> Result<Marker> {
        Ok(Marker { words: self.counted(&subject.words)?, has_prefix: has_prefix(subject), unrolling: self.unrolling })
    }

    /// The programs with which three.js draws a variant whose shaders are `body`.
    pub fn programs(&self, subject: &Subject, variant: &Variant, body: Stages<&str>) -> Result<Vec<Submitted>> {
        check_counts(variant)?;
        let request = json!({
            "kind": kind_json(&subject.kind),
            "pass": subject.pass,
            "features": variant.features,
            "defines": defines_json(subject.defines.iter().chain(&variant.defines)),
        });
        let programs = self.engines.ask(|ctx, exports| {
            let stages = Object::new(ctx.clone())?;
            body.iter().try_for_each(|(stage, text)| stages.set(stage.name(), *text))?;
            exports.get::<_, Function>("programs")?.call((to_js(ctx, &request)?, stages))
        });
        programs.map_err(|failure| failure.or(Code::LibraryFault, "three.js cannot draw this variant"))
    }

    /// Calls a function of `js/index.js` whose argument and result are small, as JSON.
    pub fn call<T: serde::de::DeserializeOwned>(&self, function: &str, argument: &impl Serialize) -> Result<T> {
        let answer = self
            .engines
            .ask(|ctx, exports| from_js(ctx, exports.get::<_, Function>(function)?.call((to_js(ctx, argument)?,))?));
        answer.map_err(|failure| failure.or(Code::Library, "three.js does not behave as it is expected to"))
    }

    /// Those of `words` that three.js replaces.
    fn counted(&self, words: &[String]) -> Result<Vec<String>> {
        let unknown: Vec<&str> = {
            let known = self.is_counted.read().unwrap();
            words.iter().filter(|word| !known.contains_key(*word)).map(String::as_str).collect()
        };
        if !unknown.is_empty() {
            let filled = self.echo(&unknown.join(" "))?;
            let learnt = unknown.iter().zip(filled.split(' ')).map(|(word, filled)| ((*word).into(), *word != filled));
            self.is_counted.write().unwrap().extend(learnt);
        }
        let known = self.is_counted.read().unwrap();
        Ok(words.iter().filter(|word| known.get(*word) == Some(&true)).cloned().collect())
    }

    fn probe_unrolling(&self) -> Result<Unrolling> {
        let unrolled = self.echo(
            "#pragma unroll_loop_start\nfor ( int i = 7; i < 8; i ++ ) { marked[ i ] UNROLLED_LOOP_INDEX }\n\
             #pragma unroll_loop_end\n\
             #pragma unroll_loop_start\nfor(int i=7;i<8;i++){ tight[i] }\n#pragma unroll_loop_end\n\
             #pragma unroll_loop\nfor ( int i = 7; i < 8; i ++ ) { old[ i ] UNROLLED_LOOP_INDEX }",
        )?;
        Ok(Unrolling {
            unmarked_end: unrolled.contains("old[ 7 ]"),
            marked_end: unrolled.contains("marked[ 7 ]"),
            index_macro: unrolled.contains("[ 7 ] 7"),
            any_spacing: unrolled.contains("tight[ 7 ]"),
        })
    }

    /// What three.js's assembly makes of a text.
    fn echo(&self, text: &str) -> Result<String> {
        let body = Stages { vertex: &*format!("{MARKER}{text}"), fragment: "" };
        let kind = Kind::Own { lights: false, fog: false, raw: true };
        let subject = Subject { kind, pass: Pass::Color, defines: Settings::new(), words: Vec::new() };
        let mut programs = self.programs(&subject, &Variant::default(), body)?;
        split_at_marker(&mut programs.pop().map(|program| program.text.vertex).unwrap_or_default())
    }
}

/// Stands in for the shaders of one subject.
pub struct Marker {
    words: Vec<String>,
    has_prefix: bool,
    unrolling: Unrolling,
}

impl Marker {
    /// The shaders to give three.js. The `number` tells them from those of other subjects.
    pub fn body(&self, number: usize) -> Stages<String> {
        Stages { vertex: format!("{MARKER}{}", self.words.join(" ")), fragment: format!("{MARKER}{number}") }
    }

    /// The number in shaders that three.js has assembled, if they came from a marker.
    #[cfg(feature = "render")]
    pub fn number(text: &Stages<String>) -> Option<usize> {
        text.fragment.rsplit_once(MARKER)?.1.parse().ok()
    }

    /// The setup in what three.js has made of [`Marker::body`].
    pub fn read(&self, mut text: Stages<String>, side: Option<&'static str>, points: bool) -> Result<Setup> {
        let filled = split_at_marker(&mut text.vertex)?;
        split_at_marker(&mut text.fragment)?;
        let counts = self.words.iter().cloned().zip(filled.split(' ').map(String::from)).collect();
        let prefix = if self.has_prefix { text } else { Stages::default() };
        Ok(Setup { prefix, counts, unrolling: self.unrolling, side, points, webgl: WebGl::default() })
    }
}

/// Leaves what is before the marker in `text`, and returns what is after it.
fn split_at_marker(text: &mut String) -> Result<String> {
    let lost = || Diagnostic::new(Code::Library, "this release of three.js does not use the shaders that it is given");
    let at = text.rfind(MARKER).ok_or_else(lost)?;
    Ok(text.split_off(at).split_off(MARKER.len()))
}

/// The context of a program. three.js turns some extensions on only for a material or an object that asks, so
/// no other can count on them.
fn context(webgl: u8, variant: &Variant) -> WebGl {
    const ON_REQUEST: [(&str, &[&str]); 3] = [
        ("GL_ANGLE_multi_draw", &["multiDraw", "batching", "batchColor"]),
        ("GL_ANGLE_clip_cull_distance", &["clipCullDistance"]),
        ("GL_OVR_multiview2", &["multiview"]),
    ];
    let mut context = match webgl {
        1 if variant.features.contains_key("webgl") => WebGl::ONE,
        // An app that has a shader of GLSL ES 3.00 for such a release hands it a WebGL 2 context.
        1 => WebGl::default(),
        _ => WebGl::TWO,
    };
    for (extension, keys) in ON_REQUEST {
        if !keys.iter().any(|key| variant.features.get(*key).is_some_and(Setting::is_on)) {
            context = context.without(extension);
        }
    }
    context
}

fn check_counts(variant: &Variant) -> Result<()> {
    let is_count = |key: &str| ["Lights", "Planes", "Grids", "Count"].iter().any(|end| key.ends_with(end));
    let is_large = |value: &Setting| match *value {
        Setting::Int(count) => count > limits::LIGHTS as i64,
        Setting::Float(count) => count > limits::LIGHTS as f64,
        _ => false,
    };
    match variant.features.iter().find(|(key, value)| is_count(key) && is_large(value)) {
        Some((key, _)) => {
            let fault = Diagnostic::new(Code::Limit, format!("`{key}` is past the limit of {}", limits::LIGHTS));
            Err(fault.caused_by(Cause::VariantKeys(vec![key.clone()])).into())
        }
        None => Ok(()),
    }
}

/// A raw material is a complete shader, though its shadows are drawn by the usual programs.
pub fn has_prefix(subject: &Subject) -> bool {
    subject.pass != Pass::Color || !matches!(subject.kind, Kind::Own { raw: true, .. })
}

/// The `Kind` of `js/materials.js`.
pub fn kind_json(kind: &Kind) -> serde_json::Value {
    match kind {
        Kind::Base(base) => json!({ "base": base }),
        Kind::Own { lights, fog, raw } => json!({ "lights": lights, "fog": fog, "raw": raw }),
    }
}

/// Defines as `material.defines` holds them. Numbers go as text, so that `2.0` stays a float.
pub fn defines_json<'a>(defines: impl IntoIterator<Item = (&'a String, &'a Setting)>) -> serde_json::Value {
    let value = |setting: &Setting| match setting {
        Setting::Bool(true) => json!(""),
        Setting::Bool(false) => json!(false),
        setting => json!(setting.to_string()),
    };
    defines.into_iter().map(|(name, setting)| (name.clone(), value(setting))).collect()
}

pub fn to_js<'js>(ctx: &Ctx<'js>, value: &impl Serialize) -> rquickjs::Result<Value<'js>> {
    ctx.json_parse(serde_json::to_vec(value).map_err(std::io::Error::from)?)
}

pub fn from_js<'js, T: serde::de::DeserializeOwned>(ctx: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<T> {
    let json = ctx.json_stringify(value)?.map_or(Ok("null".into()), |json| json.to_string())?;
    Ok(serde_json::from_str(&json).map_err(std::io::Error::from)?)
}
