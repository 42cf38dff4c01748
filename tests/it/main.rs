//! Tests that use shadergraft from outside. They are one crate, because each crate costs a link.

mod init;
mod render;
mod scenes;
mod support;
mod three;
mod targets;
mod commands;
mod diagnostics;
mod docs;
mod sweep;
mod verdicts;
