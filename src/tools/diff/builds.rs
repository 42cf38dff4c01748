//! Compares a project as it is now with the GLSL of an earlier build.

use std::path::Path;

use indexmap::IndexMap;
use serde::Deserialize;

use super::{FileDiff, Listing, Scope};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::Owner;
use crate::base::stage::Stages;
use crate::base::variant::{Setting, Variant};
use crate::emit::{self, manifest};
use crate::graft::Graft;
use crate::library::Pass;

/// What is needed here of a manifest's program.
#[derive(Deserialize)]
struct Built {
    material: String,
    base: Option<String>,
    pass: Option<Pass>,
    side: Option<String>,
    variant: Variant,
    files: BuiltFiles,
}

#[derive(Deserialize)]
struct BuiltFiles {
    glsl: Stages<String>,
}

/// Pairs the programs that `grafts` would emit with those of the build in `folder`, by material and variant.
/// Of the build's programs that have no partner, those count as removed for which `is_chosen(material, base)`.
pub fn against_build(
    folder: &Path,
    grafts: &[Graft],
    is_chosen: impl Fn(&str, Option<&str>) -> bool,
    scope: Scope,
    files: &Files,
) -> Result<Vec<FileDiff>> {
    let is_wanted = |variant: &Variant| scope.variant.is_none_or(|wanted| identity(wanted) == identity(variant));
    let mut earlier = IndexMap::new();
    for built in read(folder, files)?.into_iter().filter(|built| is_wanted(&built.variant)) {
        let pass = built.pass.unwrap_or(Pass::Color);
        if is_chosen(&built.material, pass.shadow_program().or(built.base.as_deref())) {
            earlier.insert((built.material, built.base, pass, built.side, identity(&built.variant)), built.files.glsl);
        }
    }
    let old = |path: Option<&String>, stage| -> Result<(String, Listing)> {
        let Some(path) = path.map(|path| folder.join(path)) else {
            return Ok(("/dev/null".into(), Listing::default()));
        };
        let mut listing = Listing::of_text(&files.text(&path, Owner::Generated)?.text, None);
        if let Some(compiler) = scope.live {
            listing.keep_live(stage, compiler);
        }
        Ok((path.display().to_string(), listing))
    };

    let mut diffs = Vec::new();
    for graft in grafts {
        let variants = graft.material.listed_variants();
        for (variant, stem) in
            variants.iter().zip(emit::program_stems(graft, &variants)).filter(|(variant, _)| is_wanted(variant))
        {
            for setup in graft.setups(variant)? {
                let (base, side) = (graft.subject.kind.base().map(String::from), setup.side.map(String::from));
                let paths = earlier.shift_remove(&(
                    graft.material.name.clone(),
                    base,
                    graft.subject.pass,
                    side,
                    identity(variant),
                ));
                let shaders = graft.assemble(&setup)?;
                for &stage in scope.stages {
                    let (name, old) = old(paths.as_ref().map(|paths| &paths[stage]), stage)?;
                    let new = Listing::of_shader(graft, &shaders[stage], stage, scope.live);
                    diffs.extend(FileDiff::new((name, &old), (format!("{stem}.{}", stage.extension()), &new)));
                }
            }
        }
    }
    for paths in earlier.values() {
        for &stage in scope.stages {
            let (name, old) = old(Some(&paths[stage]), stage)?;
            diffs.extend(FileDiff::new((name, &old), ("/dev/null".into(), &Listing::default())));
        }
    }
    Ok(diffs)
}

fn read(folder: &Path, files: &Files) -> Result<Vec<Built>> {
    let fault =
        |message: String| Diagnostic::new(Code::Usage, message).help("make one with `build --target glsl --out DIR`");
    let manifest = files.bytes(&folder.join(manifest::FILE_NAME)).ok().and_then(|bytes| manifest::parse(&bytes));
    let manifest = manifest.ok_or_else(|| fault(format!("there is no build in `{}`", folder.display())))?;
    let built = Vec::deserialize(&manifest["programs"]);
    built.map_err(|_| fault(format!("the build in `{}` does not have the `glsl` target", folder.display())).into())
}

/// What is on in a variant, in any order, so that a new key that is off leaves a program the same one.
fn identity(variant: &Variant) -> Vec<(String, String)> {
    let on = variant.entries().filter(|(_, value)| Setting::is_on(value));
    let mut settings: Vec<_> = on.map(|(key, value)| (key, value.to_string())).collect();
    settings.sort();
    settings
}
