//! The `Program`s and `Stage`s of `runtime/types.d.ts`.

use indexmap::{IndexMap, IndexSet};

use super::anchors::splices;
use super::changes::Changes;
use super::code::Code;
use crate::base::stage::Stage;
use crate::glsl::outline;
use crate::graft::Graft;
use crate::library::{Kind, Pass};

#[derive(Default)]
pub struct Programs {
    /// Constants by their names. Programs that need the same done to a stage share one.
    pub stages: IndexMap<String, Code>,
    /// By the class of the materials that they fit.
    pub colors: Vec<(&'static str, Code)>,
    /// By the property of a mesh that holds their material.
    pub shadows: IndexMap<&'static str, Code>,
    /// The class of a material with own sources.
    pub own: Option<&'static str>,
    /// Every class that the programs name.
    pub classes: IndexSet<&'static str>,
}

/// The class of the three.js material that each base stands for.
const CLASSES: [(&str, &str); 14] = [
    ("basic", "MeshBasicMaterial"),
    ("lambert", "MeshLambertMaterial"),
    ("phong", "MeshPhongMaterial"),
    ("standard", "MeshStandardMaterial"),
    ("physical", "MeshPhysicalMaterial"),
    ("toon", "MeshToonMaterial"),
    ("matcap", "MeshMatcapMaterial"),
    ("normal", "MeshNormalMaterial"),
    ("depth", "MeshDepthMaterial"),
    ("distance", "MeshDistanceMaterial"),
    ("points", "PointsMaterial"),
    ("sprite", "SpriteMaterial"),
    ("dashed", "LineDashedMaterial"),
    ("shadow", "ShadowMaterial"),
];

impl Programs {
    pub fn of(grafts: &[Graft]) -> Programs {
        let mut programs = Programs::default();
        let has_physical = grafts.iter().any(|graft| graft.base() == Some("physical"));
        for graft in grafts {
            let (class, program) = programs.program(graft, graft.base());
            match graft.subject.pass {
                Pass::Color => programs.colors.push((class, program)),
                Pass::Depth => drop(programs.shadows.insert("customDepthMaterial", program)),
                Pass::Distance => drop(programs.shadows.insert("customDistanceMaterial", program)),
            }
            // A physical material is a standard one, with the same shaders, and a glTF file may hold either.
            if graft.base() == Some("standard") && !has_physical {
                let physical = programs.program(graft, Some("physical"));
                programs.colors.push(physical);
            }
        }
        programs
    }

    fn program(&mut self, graft: &Graft, base: Option<&str>) -> (&'static str, Code) {
        let mut fields = Vec::new();
        let class = match (CLASSES.iter().find(|(name, _)| Some(*name) == base), &graft.subject.kind) {
            (Some((base, class)), _) => {
                fields.push(("base", Code::text(base)));
                *class
            }
            (None, kind) => {
                let mut properties = vec![("lights", Code::raw(matches!(kind, Kind::Own { lights: true, .. })))];
                properties.extend(kind.takes_fog().then(|| ("fog", Code::raw(true))));
                let version = outline::directives(&graft.body.vertex).next().filter(|first| first.name == "version");
                let is_es3 = version.is_some_and(|version| version.rest.starts_with("300"));
                properties.extend(is_es3.then(|| ("glslVersion", Code::text("300 es"))));
                fields.push(("properties", Code::object(properties)));
                *self.own.insert(if is_raw(graft) { "RawShaderMaterial" } else { "ShaderMaterial" })
            }
        };
        self.classes.insert(class);
        fields.insert(0, ("Material", Code::raw(class)));
        for (stage, property, noun) in
            [(Stage::Vertex, "vertexShader", "Vertex"), (Stage::Fragment, "fragmentShader", "Fragment")]
        {
            let code = self::stage(graft, stage);
            if code == Code::Object(Vec::new()) {
                fields.push((property, code));
                continue;
            }
            let known = self.stages.iter().find(|(_, known)| **known == code).map(|(name, _)| name.clone());
            let name = known.unwrap_or_else(|| format!("{}{noun}", base.unwrap_or("own")));
            self.stages.insert(name.clone(), code);
            fields.push((property, Code::Raw(name)));
        }
        (class, Code::object(fields))
    }
}

fn stage(graft: &Graft, stage: Stage) -> Code {
    let Changes { source, declarations, top, chunks } = Changes::of(&graft.documents[stage]);
    let edits: Vec<_> = graft.edits().filter(|edit| edit.stages.contains(&stage)).collect();
    let mut fields = Vec::new();
    if let Some(source) = source {
        fields.push(("source", Code::text(&if is_raw(graft) { without_header(source, graft) } else { source })));
    }
    if !declarations.is_empty() {
        fields.push(("declarations", Code::Array(declarations.iter().map(|line| Code::text(line)).collect())));
    }
    if !top.changes.is_empty() {
        fields.push(("splices", splices(&top, &edits)));
    }
    if !chunks.is_empty() {
        fields.push(("chunks", Code::object(chunks.iter().map(|(name, host)| (name, splices(host, &edits))))));
    }
    Code::object(fields)
}

fn is_raw(graft: &Graft) -> bool {
    graft.subject.pass == Pass::Color && matches!(graft.subject.kind, Kind::Own { raw: true, .. })
}

/// A raw shader without its `#version` and the patches' defines, which three.js puts in front itself.
fn without_header(mut source: String, graft: &Graft) -> String {
    let defines: String = graft.subject.defines.iter().map(|(name, value)| value.directive(name)).collect();
    let at = outline::header_end(&source);
    if source[at..].starts_with(&defines) {
        source.replace_range(at..at + defines.len(), "");
    }
    let version = outline::directives(&source).next().filter(|first| first.name == "version").map(|first| first.range);
    source.replace_range(version.unwrap_or_default(), "");
    source
}
