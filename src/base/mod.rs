//! What every layer uses: texts and places, files, diagnostics, limits, stages and variants.

pub mod config;
pub mod diagnostic;
pub mod files;
pub mod limits;
pub mod package;
pub mod source;
pub mod stage;
pub mod suggest;
pub mod threads;
pub mod toml_string;
pub mod toml_table;
pub mod traced;
pub mod value;
pub mod variant;
