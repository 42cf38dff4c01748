//! The `shadergraft` command. Only this module prints.

mod check;
mod chunks;
mod diff;
mod expand;
mod fix;
mod github;
#[cfg(feature = "three")]
mod import;
mod init;
mod print;
#[cfg(feature = "render")]
mod render;
mod schema;
mod select;
mod signals;
mod watch;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::base::threads;
use crate::driver::Session;

/// Patch three.js shaders, check them as a browser would, and emit GLSL, WGSL, SPIR-V and JavaScript.
#[derive(Parser)]
#[command(name = "shadergraft", version, after_help = EXIT_STATUS)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUS: &str =
    "Exit status: 0 all is well; 1 the input has errors or a check failed; 2 the command could not run.";

#[derive(Subcommand)]
enum Command {
    /// Write a small project to start from
    Init(init::Init),
    /// Apply, compile, link and translate every variant, and write nothing
    Check(check::Check),
    /// Check, and then write the targets and manifest.json
    Build(check::Build),
    /// Make the fixes that are the one plain reading of a fault, and check again
    Fix(fix::Fix),
    /// Print one assembled shader
    Expand(expand::Expand),
    /// Draw the scenes, and check their pixels
    #[cfg(feature = "render")]
    Render(render::Render),
    /// Show stock against patched, or what changes under another library or since a build
    Diff(diff::Diff),
    /// Turn an onBeforeCompile function into a patch
    #[cfg(feature = "three")]
    Import(import::Import),
    /// List the library's programs and chunks, show an include tree or a chunk, or find a name
    Chunks(chunks::Chunks),
    /// Serve an editor, by the Language Server Protocol on standard input and output
    Lsp {
        /// Changes nothing. Some editors pass it to every server
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Serve the bundler plugin of the npm package
    #[command(hide = true)]
    Bundler,
    /// Print the JSON Schema of a kind of file, for editors
    Schema { file: schema::Schema },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // With no desktop session, Mesa's search for the GPU behind the screen prints a line that starts `error:`.
    #[cfg(all(feature = "render", target_os = "linux"))]
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    // Freeing a JavaScript engine and the compiler's caches takes time that the user need not wait for.
    let session = &*Box::leak(Box::new(Session::default()));
    // A server waits for its input, which on a thread of the pool would take that thread from the checks.
    let is_server = matches!(command, Command::Lsp { .. } | Command::Bundler);
    let run = || match command {
        Command::Init(init) => init.run(session),
        Command::Check(check) => Ok(check.run(session)),
        Command::Build(build) => build.run(session),
        Command::Fix(fix) => fix.run(),
        Command::Expand(expand) => expand.run(session),
        #[cfg(feature = "render")]
        Command::Render(render) => Ok(render.run(session)),
        Command::Diff(diff) => diff.run(session),
        #[cfg(feature = "three")]
        Command::Import(import) => import.run(session),
        Command::Chunks(chunks) => chunks.run(session),
        Command::Lsp { .. } => {
            let was_shut_down = crate::tools::lsp::serve(std::io::stdin().lock(), std::io::stdout());
            Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
        }
        Command::Bundler => {
            crate::tools::bundler::serve(session, std::io::stdin().lock(), std::io::stdout())?;
            Ok(ExitCode::SUCCESS)
        }
        Command::Schema { file } => {
            print::out(file.json());
            Ok(ExitCode::SUCCESS)
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "shadergraft", &mut script);
            print::out(String::from_utf8_lossy(&script));
            Ok(ExitCode::SUCCESS)
        }
    };
    let outcome = if is_server { threads::run_alone(run) } else { threads::run(run) };
    outcome.unwrap_or_else(print::failure)
}
