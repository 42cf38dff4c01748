//! What is built on whole jobs, for the command line and for editors.

#[cfg(feature = "cli")]
pub mod bundler;
#[cfg(feature = "cli")]
pub mod diff;
pub mod fix;
#[cfg(all(feature = "cli", feature = "three"))]
pub mod import;
#[cfg(feature = "cli")]
pub mod lsp;
