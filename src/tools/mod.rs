//! What is built on whole jobs, for the command line and for editors.

pub mod bundler;
pub mod diff;
#[cfg(feature = "three")]
pub mod import;
pub mod lsp;
