//! `schema`. The tests keep the files that it prints in step with the types.

/// A kind of TOML file.
#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Schema {
    /// shadergraft.toml
    Project,
    /// A patch
    Patch,
    /// The library.toml of a chunk folder
    Library,
}

impl Schema {
    pub fn json(self) -> &'static str {
        match self {
            Schema::Project => include_str!("../../schemas/project.json"),
            Schema::Patch => include_str!("../../schemas/patch.json"),
            Schema::Library => include_str!("../../schemas/library.json"),
        }
    }
}
