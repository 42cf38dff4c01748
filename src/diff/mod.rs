//! Compares shaders: stock with patched, one library with another, or a build with an earlier one.

mod listing;

pub use listing::Listing;
