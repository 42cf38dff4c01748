//! Tests that use shadergraft from outside. They are one crate, because each crate costs a link.

mod api;
mod apps;
mod builtin;
mod commands;
mod diagnostics;
mod docs;
mod effects;
mod files;
mod fix;
mod fixtures;
mod import;
mod init;
mod install;
mod javascript;
mod layers;
mod limits;
mod lsp;
mod output;
mod render;
mod scenes;
mod support;
mod sweep;
mod targets;
mod three;
mod verdicts;
mod watch;
