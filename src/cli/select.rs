//! The flags by which `expand` and `diff` choose programs.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::suggest::listed;
use crate::base::variant::Variant;
use crate::driver::Session;
use crate::library::{Catalog, Kind, Pass};
use crate::project::Project;
use crate::tools::diff::Subject;

#[derive(clap::Args)]
pub struct Selection {
    /// A project file or its folder
    #[arg(value_name = "PATH", default_value = ".")]
    pub path: PathBuf,
    /// Use this library in place of the project's: builtin, three, or a folder
    #[arg(long, value_name = "LIBRARY")]
    pub library: Option<PathBuf>,
    /// The material
    #[arg(long, value_name = "NAME")]
    pub material: Option<String>,
    /// One of the material's bases, or `depth` or `distance` for a shadow program
    #[arg(long, value_name = "NAME")]
    pub base: Option<String>,
    /// The features that are on, such as map,spotLights=2,defines.WIND
    #[arg(long)]
    pub variant: Option<Variant>,
    /// Leave out what conditionals turn off
    #[arg(long)]
    pub live: bool,
}

impl Selection {
    pub fn open(&self, session: &Session) -> Result<(Project, Catalog)> {
        let project = Project::read(&self.path, &session.files)?;
        let catalog = session.catalog(&project, self.library.as_deref())?;
        Ok((project, catalog))
    }

    /// The chosen program of the chosen material. What is not chosen is taken whole, but for shadow programs.
    pub fn subjects(&self, project: &Project, catalog: &Catalog) -> Result<Vec<Subject>> {
        let names: Vec<_> = self.material.as_deref().map_or(project.material_names().collect(), |name| vec![name]);
        let mut subjects = Vec::new();
        for name in names {
            let material = Arc::new(project.material(name)?.on(&*catalog.library));
            let has_shadows = self.base.is_some() && material.patches_shadows();
            // Of a material that serves every base, `depth` means its shadow.
            let is_shadowed = |kind: &Kind| has_shadows && matches!(kind.base(), Some("depth" | "distance"));
            let kinds = material.kinds.iter().map(|(kind, _)| kind).filter(|kind| !is_shadowed(kind));
            let mut programs: Vec<_> = kinds.map(|kind| (kind, Pass::Color)).collect();
            if has_shadows {
                programs.extend([Pass::Depth, Pass::Distance].map(|pass| (&material.kinds[0].0, pass)));
            }
            subjects.extend(programs.into_iter().map(|(kind, pass)| Subject {
                material: material.clone(),
                kind: kind.clone(),
                pass,
            }));
        }
        let Some(base) = self.base.as_deref() else { return Ok(subjects) };
        let known: IndexSet<_> = subjects.iter().filter_map(Subject::program).collect();
        if !known.contains(base) {
            let fault = Diagnostic::new(Code::Usage, format!("no material here has the program `{base}`"));
            return Err(fault.maybe_help((!known.is_empty()).then(|| format!("choose from {}", listed(known)))).into());
        }
        subjects.retain(|subject| subject.program() == Some(base));
        Ok(subjects)
    }
}
