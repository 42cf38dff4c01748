//! `NAME.graft.glsl` with no project file: the project that it stands for.

use std::path::Path;

use super::{MaterialFile, Project, ProjectFile};
use crate::base::config::{At, List};
use crate::base::diagnostic::Result;
use crate::base::files::Files;
use crate::base::source::Owner;

pub const ENDING: &str = ".graft.glsl";

/// The name of the material, if `path` is a lone effect.
pub fn material_name(path: &Path) -> Option<&str> {
    let file_name = path.file_name()?.to_str()?;
    let (name, ending) = file_name.split_at_checked(file_name.len().checked_sub(ENDING.len())?)?;
    (ending.eq_ignore_ascii_case(ENDING) && !name.is_empty()).then_some(name)
}

impl Project {
    /// One material with this effect and no base, on three.js if that is installed and else on `builtin`.
    pub(super) fn of_lone_effect(path: &Path, name: &str, files: &Files) -> Result<Project> {
        let source = files.text(path, Owner::User)?;
        let has_three = cfg!(feature = "three") && files.find_package("three", &source.sibling(".")).is_some();
        let material = MaterialFile::of_effect(at_start(path.file_name().unwrap_or_default().into()));
        let file = ProjectFile {
            library: has_three.then(|| List(vec![at_start("three".to_owned())])),
            materials: [(at_start(name.to_owned()), material)].into_iter().collect(),
            ..ProjectFile::default()
        };
        Ok(Project { source, file, files: files.clone() })
    }

    /// Whether this is an effect's file, and no project file.
    pub fn is_lone_effect(&self) -> bool {
        material_name(&self.source.path).is_some()
    }
}

/// Nothing in the file spells the value, so a fault in it is shown at the file's start.
fn at_start<T>(value: T) -> At<T> {
    At { value, range: 0..0 }
}
