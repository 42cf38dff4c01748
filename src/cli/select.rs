//! The flags by which `expand` and `diff` choose programs.

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::job::Session;
use crate::library::{Catalog, Kind, Pass};
use crate::project::{Material, Project};
use crate::suggest::listed;
use crate::variant::Variant;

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

    /// The chosen material, or all of them.
    pub fn materials(&self, project: &Project) -> Result<Vec<Arc<Material>>> {
        let names: Vec<_> = self.material.as_deref().map_or(project.material_names().collect(), |name| vec![name]);
        names.into_iter().map(|name| project.material(name).map(Arc::new)).collect()
    }

    /// The chosen program of a material, or each of its bases.
    pub fn programs(&self, material: &Material) -> Result<Vec<(Kind, Pass)>> {
        let colors = material.kinds.iter().map(|(kind, _)| (kind.clone(), Pass::Color));
        let Some(base) = self.base.as_deref() else { return Ok(colors.collect()) };
        let shadows = [Pass::Depth, Pass::Distance].into_iter().filter(|_| material.cast_shadow == Some(true));
        let all: Vec<_> = colors.chain(shadows.map(|pass| (material.kinds[0].0.clone(), pass))).collect();
        fn name((kind, pass): &(Kind, Pass)) -> Option<&str> {
            pass.shadow_program().or(kind.base())
        }
        let found = all.iter().find(|program| name(program) == Some(base)).ok_or_else(|| {
            let fault = Diagnostic::new(Code::Usage, format!("material `{}` has no program `{base}`", material.name));
            fault.maybe_help(
                all.iter()
                    .any(|one| name(one).is_some())
                    .then(|| format!("it has {}", listed(all.iter().filter_map(name)))),
            )
        })?;
        Ok(vec![found.clone()])
    }
}
