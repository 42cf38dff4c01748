//! Help that is computed from the library, and from the history of three.js.

pub mod history;
