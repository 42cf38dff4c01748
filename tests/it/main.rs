//! Tests that use shadergraft from outside. They are one crate, because each crate costs a link.

mod commands;
mod diagnostics;
mod docs;
mod init;
mod render;
mod scenes;
mod builtin;
mod fixtures;
mod support;
mod sweep;
mod targets;
mod three;
mod verdicts;
