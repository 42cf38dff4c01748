//! What a sweep varies: the release's scene features, and those properties that change a program.
//!
//! A sweep tries every pair, so each of the many properties that only set a uniform or GL state is worth
//! leaving out. A property stays if it makes a difference to the plain variant, or to one with much else on.

use serde::Deserialize;

use super::ask::{Asker, kind_json};
use crate::base::diagnostic::{Code, Result};
use crate::base::variant::{Setting, Variant};
use crate::library::{Feature, Setup, Subject};

/// Scene features that some property needs in order to have an effect.
const ENABLERS: [&str; 7] =
    ["dirLights", "pointLights", "shadows", "clippingPlanes", "toneMapping", "morphTargets", "vertexTangents"];

#[derive(Deserialize)]
struct Candidates {
    scene: Vec<Candidate>,
    properties: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
    name: String,
    values: Vec<Setting>,
    /// A map or an amount, which unlike a flag never hides the effect of another property.
    #[serde(default)]
    adds: bool,
}

pub fn features(asker: &Asker, subject: &Subject) -> Result<Vec<Feature>> {
    let Candidates { scene, properties } = asker.call("candidates", &kind_json(&subject.kind))?;
    let enablers = scene.iter().filter(|feature| ENABLERS.contains(&feature.name.as_str()));
    let additions = properties.iter().filter(|property| property.adds);
    let features = enablers.chain(additions).map(|feature| (feature.name.clone(), feature.values[0].clone())).collect();
    let rich = Variant { features, ..Variant::default() };

    let setups = |variant: &Variant| -> Result<Vec<Setup>> {
        match asker.setups(subject, variant) {
            Err(error) if matches!(error.diagnostics[0].code, Code::LibraryFault | Code::ImpossibleVariant) => {
                Ok(Vec::new())
            }
            result => result,
        }
    };
    let contexts = [(setups(&Variant::default())?, Variant::default()), (setups(&rich)?, rich)];
    let matters = |Candidate { name, values, .. }: &Candidate| -> Result<bool> {
        for (usual, context) in &contexts {
            for value in values {
                let mut variant = context.clone();
                if variant.features.shift_remove(name).is_none() {
                    variant.set(name, value.clone());
                }
                // With no program, as when `visible` is off, there is nothing to check.
                let changed = setups(&variant)?;
                if !changed.is_empty() && changed != *usual {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    };

    let mut kept = Vec::new();
    for property in properties {
        if matters(&property)? {
            kept.push(property);
        }
    }
    Ok(kept
        .into_iter()
        .chain(scene)
        .map(|Candidate { name, values, .. }| Feature::new(&name, Setting::Bool(false), values))
        .collect())
}
