//! Where an effect's slots sit in a library's programs, and which of its inputs each program has at hand.
//!
//! A library names the chunks, and the rest is read from each program's text. The variables are those of three.js,
//! such as `transformed` and `diffuseColor`, which a chunk folder with slots has to use too.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::base::stage::Stages;
use crate::glsl::lex;
use crate::glsl::outline::{self, Outline, Qualifier, Role};

/// The first revision of three.js that effects work on. Older ones light in another way, and do not give every
/// material the camera's matrices.
pub const OLDEST_FOR_EFFECTS: u32 = 160;

/// Where the slots of effects are. Each is a list of chunks, of which a program uses the first that it has.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Slots {
    /// `world` goes before it. It makes `mvPosition` from `transformed`.
    pub world: Vec<String>,
    /// `surface` goes after it.
    pub surface: Vec<String>,
    /// `light` goes into it, before each `RE_Direct( directLight`.
    pub light: Vec<String>,
    /// `finish` goes before it. `gl_FragColor` is then still linear.
    pub finish: Vec<String>,
    /// The attributes that the prefix declares, each with its types.
    #[serde(default)]
    #[cfg_attr(test, schemars(with = "std::collections::BTreeMap<String, Vec<Attribute>>"))]
    pub attributes: IndexMap<String, Vec<Attribute>>,
}

/// One way in which the prefix declares an attribute. The first whose condition holds counts.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Attribute {
    /// Its GLSL type.
    pub r#type: String,
    /// The macro that is defined when the prefix declares it. Without one, it always does.
    pub with: Option<String>,
}

/// The same for every release from [`OLDEST_FOR_EFFECTS`] on.
pub fn of_three() -> &'static Slots {
    static SLOTS: LazyLock<Slots> =
        LazyLock::new(|| toml::from_str(include_str!("slots.toml")).expect("the table of slots is valid"));
    &SLOTS
}

/// What one program offers the slots. It follows from the names of chunks and variables alone, which have been the same
/// in every release that effects work on.
#[derive(Clone, Debug)]
pub struct Site {
    pub world: WorldPlace,
    /// Lists of chunks, as in [`Slots`]. An empty one is a slot that the program lacks.
    pub surface: Vec<String>,
    pub light: Vec<String>,
    pub finish: FinishPlace,
    /// Those of the prefix, and those that the program always declares.
    pub attributes: IndexMap<String, Vec<Attribute>>,

    pub is_points: bool,
    /// Whether `gl_PointSize` starts from the uniform `size`.
    pub has_size: bool,
    pub has_batching: bool,
    /// Whether the vertex stage always has `objectNormal`. If not, the next two say what would have gone into it.
    pub has_object_normal: bool,
    pub morphs_normals: bool,
    pub skins_normals: bool,
    /// When it has `transformedNormal`.
    pub view_normal: Option<Conditions>,
    pub has_normal_varying: bool,
    pub has_tangent_varyings: bool,

    pub color: Option<ColorSource>,
    pub has_emissive: bool,
    /// Both `roughnessFactor` and `metalnessFactor`.
    pub has_roughness: bool,
    /// Whether the fragment stage has `normal`.
    pub has_pixel_normal: bool,
    pub has_view_position: bool,
    /// When the fragment stage declares each of the matrices that its prefix lacks.
    pub pixel_matrices: [(&'static str, Option<Conditions>); 2],
}

/// Expressions of `#if` that must all hold.
pub type Conditions = Vec<String>;

#[derive(Clone, Debug, PartialEq)]
pub enum WorldPlace {
    Before(Vec<String>),
    /// Before [`PROJECTION`], where a sprite has turned to the camera and has only `mvPosition`.
    Billboard,
    Absent,
}

pub const PROJECTION: &str = "gl_Position = projectionMatrix * mvPosition;";

#[derive(Clone, Debug, PartialEq)]
pub enum FinishPlace {
    Before(Vec<String>),
    /// The program shows normals, and has no later step.
    EndOfMain,
    /// The program writes a depth, and no colour.
    Absent,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ColorSource {
    DiffuseColor,
    /// The uniforms `color` and `opacity`, used as they are.
    Uniforms,
}

impl Site {
    pub fn new(slots: &Slots, Stages { vertex, fragment }: &Stages<Text>) -> Site {
        let has_pixel_normal = fragment.condition_of("normal").is_some();
        let world = match vertex.places(&slots.world) {
            chunks if !chunks.is_empty() => WorldPlace::Before(chunks),
            _ if vertex.has(PROJECTION) => WorldPlace::Billboard,
            _ => WorldPlace::Absent,
        };
        let finish = match fragment.places(&slots.finish) {
            chunks if !chunks.is_empty() => FinishPlace::Before(chunks),
            _ if has_pixel_normal => FinishPlace::EndOfMain,
            _ => FinishPlace::Absent,
        };
        let color = if !matches!(finish, FinishPlace::Before(_)) {
            None
        } else if fragment.always_has("diffuseColor") {
            Some(ColorSource::DiffuseColor)
        } else {
            (fragment.always_has("color") && fragment.always_has("opacity")).then_some(ColorSource::Uniforms)
        };
        Site {
            world,
            surface: fragment.places(&slots.surface),
            light: fragment.places(&slots.light),
            finish,
            attributes: slots.attributes.clone().into_iter().chain(vertex.attributes()).collect(),
            is_points: vertex.has("gl_PointSize"),
            has_size: vertex.has("gl_PointSize = size;"),
            has_batching: vertex.condition_of("batchingMatrix").is_some(),
            has_object_normal: vertex.always_has("objectNormal"),
            morphs_normals: vertex.has("objectNormal += getMorph("),
            skins_normals: vertex.has("mat4 skinMatrix"),
            view_normal: vertex.condition_of("transformedNormal"),
            has_normal_varying: vertex.has("vNormal = normalize( transformedNormal );"),
            has_tangent_varyings: vertex.has("vBitangent ="),
            color,
            has_emissive: fragment.always_has("totalEmissiveRadiance"),
            has_roughness: fragment.always_has("roughnessFactor") && fragment.always_has("metalnessFactor"),
            has_pixel_normal,
            has_view_position: fragment.always_has("vViewPosition"),
            pixel_matrices: ["modelMatrix", "projectionMatrix"].map(|name| (name, fragment.condition_of(name))),
        }
    }
}

/// One stage of a stock program, with its includes expanded.
pub struct Text<'a> {
    text: &'a str,
    chunks: Vec<&'a str>,
    outline: Outline<'a>,
}

impl<'a> Text<'a> {
    pub fn new(text: &'a str, chunks: Vec<&'a str>) -> Self {
        Text { text, chunks, outline: Outline::of(text) }
    }

    /// Those of `chunks` from the first that the program has. On a release that lacks that one, the next serves.
    fn places(&self, chunks: &[String]) -> Vec<String> {
        let first = chunks.iter().position(|wanted| self.chunks.contains(&wanted.as_str()));
        first.map_or(Vec::new(), |first| chunks[first..].to_vec())
    }

    /// The attributes that it declares in every variant, such as a dashed line's distance.
    fn attributes(&self) -> impl Iterator<Item = (String, Vec<Attribute>)> {
        let statements = outline::variables(self.text).into_iter();
        let always = statements.filter(|it| it.qualifier == Qualifier::Attribute && !it.is_conditional);
        always.flat_map(|statement| {
            let forms = vec![Attribute { r#type: statement.ty.to_owned(), with: None }];
            statement.names.into_iter().map(move |(name, _)| (name.to_owned(), forms.clone()))
        })
    }

    /// Whether it has this run of tokens, in any branch.
    fn has(&self, code: &str) -> bool {
        let wanted: Vec<_> = lex(code).map(|token| &code[token.range]).collect();
        let mut starts = self.text.match_indices(wanted[0]).map(|(start, _)| start);
        starts.any(|start| {
            let rest = &self.text[start..];
            let is_word_start = !self.text[..start].ends_with(|last: char| last == '_' || last.is_ascii_alphanumeric());
            is_word_start && lex(rest).map(|token| &rest[token.range]).take(wanted.len()).eq(wanted.iter().copied())
        })
    }

    /// When `main` has a variable, or the stage a global, of this name: the conditions that must all hold, as `#if`
    /// takes them. `None` if it never has.
    fn condition_of(&self, name: &str) -> Option<Conditions> {
        let is_visible = |role| matches!(role, Role::Global | Role::Local("main"));
        let found = self.outline.find(name).find(|found| is_visible(found.role))?;
        let mut conditions = Vec::new();
        for guard in self.outline.guards(found.range.start) {
            for (index, line) in guard.0.iter().enumerate() {
                let test = match line.name {
                    "ifdef" => format!("defined( {} )", line.rest),
                    "ifndef" => format!("! defined( {} )", line.rest),
                    "else" => continue,
                    _ => format!("( {} )", line.rest),
                };
                conditions.push(if index + 1 == guard.0.len() { test } else { format!("! ( {test} )") });
            }
        }
        Some(conditions)
    }

    /// Whether it has this variable in every variant.
    fn always_has(&self, name: &str) -> bool {
        self.condition_of(name).is_some_and(|conditions| conditions.is_empty())
    }
}
