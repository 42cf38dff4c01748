//! The signatures of the texture functions, which follow a pattern.

use super::Builtin::{Texture, TextureSize};
use super::functions::Form;
use super::{Availability, ES100, ES300, Level, Lookup};
use crate::glsl::webgl::Extension;

/// A sampler type, and the lookups that GLSL ES 3.00 has for it.
struct Sampled {
    sampler: &'static str,
    coordinate: &'static str,
    /// The coordinates that a projected lookup takes.
    projected: &'static [&'static str],
    /// The components of a derivative and of an offset.
    axes: u8,
    /// What `textureSize` gives, and `texelFetch` takes.
    size: &'static str,
    /// The lookups that it lacks, by the parts of their names.
    lacks: &'static [&'static str],
}

const SAMPLED: [Sampled; 7] = [
    Sampled {
        sampler: "gsampler2D",
        coordinate: "vec2",
        projected: &["vec3", "vec4"],
        axes: 2,
        size: "ivec2",
        lacks: &[],
    },
    Sampled { sampler: "gsampler3D", coordinate: "vec3", projected: &["vec4"], axes: 3, size: "ivec3", lacks: &[] },
    Sampled {
        sampler: "gsamplerCube",
        coordinate: "vec3",
        projected: &[],
        axes: 3,
        size: "ivec2",
        lacks: &["Offset", "Fetch"],
    },
    Sampled { sampler: "gsampler2DArray", coordinate: "vec3", projected: &[], axes: 2, size: "ivec3", lacks: &[] },
    Sampled {
        sampler: "sampler2DShadow",
        coordinate: "vec3",
        projected: &["vec4"],
        axes: 2,
        size: "ivec2",
        lacks: &["Fetch"],
    },
    Sampled {
        sampler: "samplerCubeShadow",
        coordinate: "vec4",
        projected: &[],
        axes: 3,
        size: "ivec2",
        lacks: &["Offset", "Fetch", "Lod"],
    },
    Sampled {
        sampler: "sampler2DArrayShadow",
        coordinate: "vec4",
        projected: &[],
        axes: 2,
        size: "ivec3",
        lacks: &["Fetch", "Lod", "textureOffset", "bias"],
    },
];

pub(super) fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    for Sampled { sampler, coordinate, projected, axes, size, lacks } in SAMPLED {
        let text = format!("{size} textureSize({sampler} sampler, int lod)");
        forms.push(Form { builtin: TextureSize, availability: ES300, text });
        let result = if sampler.ends_with("Shadow") { "float" } else { "gvec4" };
        let coordinates = projected.iter().map(|&coordinate| ("Proj", coordinate));
        let lookups = [("", coordinate)].into_iter().chain(coordinates).flat_map(|(proj, coordinate)| {
            level_forms(axes).map(|(level, name, tail)| (level, format!("texture{proj}{name}"), coordinate, tail))
        });
        for (level, name, coordinate, tail) in
            lookups.chain([(Level::Fetch, "texelFetch".into(), size, ", int lod".into())])
        {
            for (suffix, offset) in [("", String::new()), ("Offset", format!(", ivec{axes} offset"))] {
                let lookup = Lookup { level, projected: name.contains("Proj"), offset: !offset.is_empty() };
                let head = format!("{result} {name}{suffix}({sampler} sampler, {coordinate} P{tail}{offset}");
                let offered = with_bias(lookup, ES300, &head);
                forms.extend(offered.filter(|form| !lacks.iter().any(|part| form.text.contains(part))));
            }
        }
    }

    let es100 = [("2D", "", "vec2", 2), ("2D", "Proj", "vec3", 2), ("2D", "Proj", "vec4", 2), ("Cube", "", "vec3", 3)];
    for (kind, proj, coordinate, axes) in es100 {
        for (level, name, tail) in level_forms(axes) {
            let extended = ES100.with(Extension::TextureLod);
            let spellings: &[_] = match level {
                Level::Implicit => &[("", ES100)],
                Level::Lod => &[("", ES100.vertex()), ("EXT", extended.fragment())],
                _ => &[("EXT", extended)],
            };
            for &(suffix, availability) in spellings {
                let head =
                    format!("vec4 texture{kind}{proj}{name}{suffix}(sampler{kind} sampler, {coordinate} P{tail}");
                forms.extend(with_bias(
                    Lookup { level, projected: !proj.is_empty(), offset: false },
                    availability,
                    &head,
                ));
            }
        }
    }
    forms
}

/// Each way to choose a mip level, with its part of the function's name and its parameters.
fn level_forms(axes: u8) -> [(Level, &'static str, String); 3] {
    [
        (Level::Implicit, "", String::new()),
        (Level::Lod, "Lod", ", float lod".into()),
        (Level::Grad, "Grad", format!(", vec{axes} dPdx, vec{axes} dPdy")),
    ]
}

/// A lookup whose signature starts with `head`, and where it may have one, the same with a bias.
fn with_bias(lookup: Lookup, availability: Availability, head: &str) -> impl Iterator<Item = Form> + use<> {
    let form = |availability, tail| Form { builtin: Texture(lookup), availability, text: format!("{head}{tail}") };
    let biased = (lookup.level == Level::Implicit).then(|| form(availability.fragment(), ", float bias)"));
    [form(availability, ")")].into_iter().chain(biased)
}
