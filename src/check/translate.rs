//! Runs naga's writers for the targets that are asked for. They are the judges of `untranslatable`.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::base::stage::{Stage, Stages};
use crate::glsl::Problem;
use crate::lower::interface::Interface;
use crate::lower::{Lowered, write};
use crate::project::Target;

/// How many bytes a checker keeps for a build. What does not fit is translated again when it is emitted.
const KEPT_BYTES: usize = 64 << 20;

/// A valid program, or a lone stage, in each target but the modules.
pub struct CheckedProgram {
    pub glsl: Stages<Option<String>>,
    /// Absent only if no target comes from naga, and naga could not describe the program.
    pub translation: Option<Translation>,
}

/// What a program is in the targets that come from naga.
pub struct Translation {
    pub interface: Interface,
    pub files: Vec<File>,
}

/// The bytes of one stage in one target.
pub type File = (Target, Stage, Arc<[u8]>);

/// Translates each distinct stage once, for one set of targets.
#[derive(Default)]
pub(super) struct Translator(Mutex<Translated>);

#[derive(Default)]
struct Translated {
    /// By the key of each stage that translates: its files, if there was room for them.
    stages: FxHashMap<u128, Option<Vec<File>>>,
    room: usize,
}

impl Translator {
    /// One that keeps what it writes, since a build will ask for it.
    pub fn keeping() -> Translator {
        Translator(Mutex::new(Translated { room: KEPT_BYTES, ..Translated::default() }))
    }

    /// A stage's files. Unless they are `wanted`, there may be none.
    pub fn translate(
        &self,
        lowered: &Lowered,
        (stage, fingerprint): (Stage, u128),
        targets: &[Target],
        wanted: bool,
    ) -> Result<Vec<File>, Vec<Problem>> {
        let key = lowered.stage_key(stage, fingerprint);
        match self.0.lock().unwrap().stages.get(&key) {
            Some(Some(files)) => return Ok(files.clone()),
            Some(None) if !wanted => return Ok(Vec::new()),
            _ => {}
        }
        let files = write::guarded(lowered, stage, || write_each(lowered, stage, targets))?;
        let size: usize = files.iter().map(|(.., bytes)| bytes.len()).sum();
        let mut translated = self.0.lock().unwrap();
        if size <= translated.room {
            translated.room -= size;
            translated.stages.insert(key, Some(files.clone()));
        } else {
            translated.stages.entry(key).or_default();
        }
        Ok(files)
    }
}

fn write_each(lowered: &Lowered, stage: Stage, targets: &[Target]) -> Result<Vec<File>, Vec<Problem>> {
    let mut files = Vec::new();
    for &target in targets {
        let bytes: Vec<u8> = match target {
            Target::Wgsl => write::wgsl::write(lowered, stage)?.into_bytes(),
            Target::Spirv => write::spirv::write(lowered, stage)?.into_iter().flat_map(u32::to_le_bytes).collect(),
            Target::GlslDesktop => write::desktop::write(lowered, stage)?.into_bytes(),
            _ => continue,
        };
        files.push((target, stage, bytes.into()));
    }
    Ok(files)
}
