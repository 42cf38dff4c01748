//! The npm packages under npm and pnpm, and shell completions. `tests/cargo-install` tries cargo's installs.

use std::io::{BufRead, BufReader, Read};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::{Folder, Run, repository, three};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A platform that this is not.
const FOREIGN: &str = "aix-ppc64";

/// One test, because packing the binary takes seconds.
#[test]
fn the_npm_package_works_in_workspaces_of_npm_and_of_pnpm() {
    let packs = Folder::with(&[("foreign", "not a program")]);
    let platform = Run::of(Command::new("node").args(["-p", "`${process.platform}-${process.arch}`"])).stdout;
    let platform = platform.trim();
    let binaries = [format!("{platform}={}", env!("CARGO_BIN_EXE_shadergraft")), format!("{FOREIGN}=foreign")];
    Run::of(tool(&packs, "", "node").arg(repository("npm/pack.js")).arg(".").args(binaries)).succeeds();
    // The launcher has no use for the plugin's dependency, so an empty package stands in for it.
    packs.write("package/package.json", r#"{ "name": "unplugin", "version": "3.8.0" }"#);
    Run::of(tool(&packs, "", "tar").args(["-czf", &format!("unplugin-{VERSION}.tgz"), "package"])).succeeds();

    let npm = workspace(&packs, platform);
    Run::of(tool(&npm, "", "npm").arg("install")).succeeds();
    each_member_gets_its_own_three(&npm, &["npx", "--no", "--"]);
    assert!(!npm.join(&format!("node_modules/@shadergraft/{FOREIGN}")).exists());
    stopping_the_launcher_stops_the_binary(&npm);
    each_entry_is_in_the_package(&npm);

    std::fs::remove_dir_all(npm.join("node_modules/@shadergraft")).unwrap();
    let refusal = Run::of(&mut tool(&npm, "", "node_modules/.bin/shadergraft")).exits(2).stderr;
    assert!(
        refusal.contains(&format!("@shadergraft/{platform}, which holds the binary, is not installed")),
        "{refusal}"
    );

    let (pnpm, program) = (workspace(&packs, platform), repository("tests/node_modules/.bin/pnpm"));
    let program = program.to_str().unwrap();
    Run::of(tool(&pnpm, "", program).args(["install", "--store-dir", "store"])).succeeds();
    each_member_gets_its_own_three(&pnpm, &[program, "exec"]);
}

#[test]
fn bash_completes_commands_flags_and_values() {
    let folder = Folder::with(&[]);
    folder.write("script", folder.run(["completions", "bash"]).succeeds().stdout);
    let complete = |words: &str| {
        let script = format!(
            "source ./script; COMP_WORDS=(shadergraft {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _shadergraft shadergraft ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        Run::of(tool(&folder, "", "bash").args(["-c", &script])).succeeds().stdout
    };
    assert_eq!(complete("bui"), "build\n");
    assert_eq!(complete("check --sw"), "--sweep\n");
    assert_eq!(complete("build --target gl"), "glsl glsl-desktop\n");
    for shell in ["zsh", "fish", "powershell", "elvish"] {
        assert!(folder.run(["completions", shell]).succeeds().stdout.contains("deny-warnings"), "{shell}");
    }
}

/// Two members with different releases of three.js, so that only one of them can be hoisted.
fn workspace(packs: &Folder, platform: &str) -> Folder {
    let packed = |name: &str| format!("file:{}", packs.join(&format!("{name}-{VERSION}.tgz")).display());
    // These stand in for a registry.
    let overrides =
        [platform, FOREIGN].map(|name| (format!("@shadergraft/{name}"), packed(&format!("shadergraft-{name}"))));
    let mut overrides = serde_json::Value::from_iter(overrides);
    overrides["unplugin"] = packed("unplugin").into();
    let root = json!({
        "private": true,
        "workspaces": ["r126", "r160"],
        "devDependencies": { "shadergraft": packed("shadergraft") },
        "overrides": overrides,
        "pnpm": { "overrides": overrides },
    });
    let folder =
        Folder::with(&[("package.json", &root.to_string()), ("pnpm-workspace.yaml", "packages: [r126, r160]")]);
    for revision in [126, 160] {
        for path in ["package.json", "build/three.module.js"] {
            folder.write(&format!("package/{path}"), std::fs::read(format!("{}/{path}", three(revision))).unwrap());
        }
        Run::of(tool(&folder, "", "tar").args(["-czf", &format!("three-{revision}.tgz"), "package"])).succeeds();
        let member = json!({ "name": format!("r{revision}"), "dependencies": { "three": format!("file:../three-{revision}.tgz") } });
        folder.write(&format!("r{revision}/package.json"), member.to_string());
    }
    folder
}

fn each_member_gets_its_own_three(workspace: &Folder, runner: &[&str]) {
    for (member, library) in [("r126", "three 0.126.1"), ("r160", "three 0.160.1")] {
        let run = |words: &[&str]| {
            Run::of(tool(workspace, member, runner[0]).args(&runner[1..]).arg("shadergraft").args(words))
        };
        run(&["init", "my shaders"]).succeeds();
        run(&["build", "my shaders"]).succeeds();
        let manifest: serde_json::Value =
            workspace.read(&format!("{member}/my shaders/dist/manifest.json")).parse().unwrap();
        assert_eq!(manifest["library"], library);
    }
}

fn each_entry_is_in_the_package(workspace: &Folder) {
    let manifest: serde_json::Value = workspace.read("node_modules/shadergraft/package.json").parse().unwrap();
    for entry in ["./vite", "./rollup", "./webpack", "./esbuild", "./react"] {
        let script = workspace.join("node_modules/shadergraft").join(manifest["exports"][entry].as_str().unwrap());
        assert!(script.is_file() && script.with_extension("d.ts").is_file(), "{entry}");
    }
}

fn stopping_the_launcher_stops_the_binary(workspace: &Folder) {
    let launcher = || tool(workspace, "", "node_modules/.bin/shadergraft");
    Run::of(launcher().args(["init", "r126/my shaders"])).exits(1);

    let mut watch = launcher().args(["build", "--watch", "r126/my shaders"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(watch.stderr.take().unwrap());
    stderr.read_line(&mut String::new()).unwrap();
    Run::of(tool(workspace, "", "sh").args(["-c", &format!("kill {}", watch.id())])).succeeds();
    // The pipe ends only when the binary has closed it too.
    stderr.read_to_end(&mut Vec::new()).unwrap();
    assert_eq!(watch.wait().unwrap().code(), Some(130));
}

/// A program to start in a part of a folder. Package managers stay offline, and keep their caches there.
fn tool(folder: &Folder, part: &str, program: &str) -> Command {
    let mut command = Command::new(if program.contains('/') { folder.join(program) } else { program.into() });
    command.current_dir(folder.join(part)).env("npm_config_cache", folder.join("cache"));
    // The launcher would run that one, and not the package's.
    command.env_remove("SHADERGRAFT_BINARY");
    let settings = [("offline", "true"), ("audit", "false"), ("update_notifier", "false")];
    command.envs(settings.map(|(name, value)| (format!("npm_config_{name}"), value)));
    command
}
