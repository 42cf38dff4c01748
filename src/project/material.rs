//! One material of a project: where its shaders come from, its patches, and its variants.

use std::path::PathBuf;

use serde::Deserialize;

use super::Project;
use super::variants::{Variants, VariantsFile};
use crate::base::config::{At, List, Table};
use crate::base::diagnostic::{Allowed, Code, Diagnostic, Result};
use crate::base::package::qualified_name;
use crate::base::source::{Owner, Span};
use crate::base::stage::Stages;
use crate::base::toml_table::WrittenTable;
use crate::base::traced::Traced;
use crate::base::variant::{Setting, Variant};
use crate::library::Kind;
use crate::patch::include::Includer;
use crate::patch::{Listing, Needs, ParamValue, Patches, is_effect};

/// A stock material or your own sources, with patches.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct MaterialFile {
    /// The library's program to start from, such as `phong`. With a list, each is checked and emitted.
    /// A material that has only effects may leave it out, and then serves every base.
    base: Option<List<String>>,
    /// Your own vertex shader, in place of `base`.
    vertex: Option<At<PathBuf>>,
    /// Your own fragment shader, in place of `base`.
    fragment: Option<At<PathBuf>>,
    /// Whether your own shaders get the scene's lights, as with `ShaderMaterial.lights`.
    lights: Option<At<bool>>,
    /// Whether your own shaders get the scene's fog, as with `ShaderMaterial.fog`.
    fog: Option<At<bool>>,
    /// Whether your own shaders are complete, with their own `#version`, and get no prefix.
    raw: Option<At<bool>>,
    /// Effects (`.glsl`) and TOML patches, applied in order. A path may start with the name of an npm package.
    #[serde(default)]
    patches: Vec<At<PathBuf>>,
    /// Overrides `[params]` in every patch that has the name. An effect sees each as a macro.
    #[serde(default)]
    params: Table<At<ParamValue>>,
    /// Whether the depth and distance programs get the edits too, so that shadows follow. Effects do unless it is `false`.
    cast_shadow: Option<bool>,
    /// The variants that the material is for: `true` asks for a feature, `false` excludes it, and a count is a minimum.
    #[serde(default)]
    needs: Table<At<Setting>>,
    /// Lists of features and defines, whose product is checked and emitted. Without it, `check` sweeps.
    variants: Option<VariantsFile>,
    /// Warnings not to give for this material.
    #[serde(default)]
    allow: Vec<Allowed>,
}

/// A material with its files read.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    /// With its package, which tells it from any other material that an app may load.
    pub qualified_name: String,
    /// The name, in the project file.
    pub span: Span,
    /// Each base and where it is named, or the one entry for own sources. Empty if it serves every base, until it is
    /// put [`on`](Material::on) a library.
    pub kinds: Vec<(Kind, Span)>,
    /// The own sources with the files that they include, if there is no base.
    pub sources: Option<Stages<Traced>>,
    pub patches: Patches,
    pub cast_shadow: Option<bool>,
    /// The material's and its patches'.
    pub needs: Needs,
    pub variants: Option<Variants>,
    /// The material's and the project's.
    pub allow: Vec<Allowed>,
}

impl MaterialFile {
    pub(super) fn of_effect(path: At<PathBuf>) -> MaterialFile {
        MaterialFile { patches: vec![path], ..MaterialFile::default() }
    }
}

impl Material {
    /// The variants that `build` emits: those of the table, or with no table the plain one, inside the needs.
    /// There is at least one.
    pub fn listed_variants(&self) -> Vec<Variant> {
        let mut variants = self.completed_variants();
        variants.retain(|variant| self.needs.admits(variant));
        variants
    }

    /// Where a variant key was written, in `variants` or in `needs`.
    pub fn key_span(&self, key: &str) -> Option<&Span> {
        let listed = self.variants.as_ref().and_then(|variants| variants.key(key));
        listed.or(self.needs.get(key).map(|need| &need.span))
    }

    /// The material as it is written. A lone effect has no table.
    pub fn table(&self) -> Option<WrittenTable> {
        WrittenTable::root(&self.span.source)?.into_table("materials")?.into_table(&self.name)
    }

    fn completed_variants(&self) -> Vec<Variant> {
        let product = self.variants.as_ref().map_or(vec![Variant::default()], Variants::product);
        product.into_iter().map(|variant| self.needs.complete(variant)).collect()
    }

    fn require_a_variant(&self) -> Result<()> {
        let variants = self.completed_variants();
        if variants.iter().any(|variant| self.needs.admits(variant)) {
            return Ok(());
        }
        let span = self.needs.first_unmet(&variants[0]).map_or(&self.span, |need| &need.span);
        let message = format!("no variant that material `{}` lists meets its needs", self.name);
        let fault = Diagnostic::new(Code::Config, message).at(span.clone());
        Err(fault.help("leave this key out of `variants`, or list a value that meets the need").into())
    }

    pub fn with_patches(&self, patches: Patches) -> Material {
        Material { patches, ..self.clone() }
    }

    pub(super) fn read(name: &At<String>, file: &MaterialFile, project: &Project) -> Result<Material> {
        let source = &project.source;
        let span = name.span(source);
        let fault = |message: &str, span: Span| Err(Diagnostic::new(Code::Config, message).at(span).into());
        let is_on = |flag: &Option<At<bool>>| flag.as_ref().is_some_and(|flag| flag.value);
        let mut includer = Includer::new(&project.files);
        let mut read = |path: &At<PathBuf>| {
            let text = project.files.text(&source.sibling(&path.value), Owner::User);
            includer.expand(Traced::from(&text.map_err(|error| error.at(&path.span(source)))?.whole()))
        };
        let (kinds, sources) = match (&file.base, &file.vertex, &file.fragment) {
            (Some(bases), None, None) => {
                if let Some(flag) = [&file.lights, &file.fog, &file.raw].into_iter().flatten().next() {
                    return fault("`lights`, `fog` and `raw` are for own sources, not for a `base`", flag.span(source));
                }
                let bases: indexmap::IndexSet<_> = bases.iter().collect();
                (bases.into_iter().map(|base| (Kind::Base(base.to_string()), base.span(source))).collect(), None)
            }
            (None, Some(vertex), Some(fragment)) => (
                vec![(
                    Kind::Own { lights: is_on(&file.lights), fog: is_on(&file.fog), raw: is_on(&file.raw) },
                    span.clone(),
                )],
                Some(Stages { vertex: read(vertex)?, fragment: read(fragment)? }),
            ),
            (Some(bases), ..) => {
                return fault("a material has a `base` or own sources, not both", bases[0].span(source));
            }
            (None, None, None) if !file.patches.is_empty() && file.patches.iter().all(|path| is_effect(path)) => {
                (Vec::new(), None)
            }
            (None, ..) => return fault(&format!("material `{name}` needs a `base`, or `vertex` and `fragment`"), span),
        };
        let qualified_name = qualified_name(&source.path, (!project.is_lone_effect()).then_some(name), &project.files);
        let listing =
            Listing { project: source, paths: &file.patches, params: &file.params, qualified_name: &qualified_name };
        let patches = Patches::read(&listing, &mut includer)?;
        let mut needs = patches.needs.clone();
        needs.add_table(&file.needs, source)?;
        let material = Material {
            name: name.to_string(),
            qualified_name,
            span,
            kinds,
            sources,
            patches,
            needs,
            cast_shadow: file.cast_shadow,
            variants: file.variants.as_ref().map(|variants| Variants::new(variants, source)).transpose()?,
            allow: [project.file.allow.as_slice(), &file.allow].concat(),
        };
        material.require_a_variant()?;
        Ok(material)
    }
}
