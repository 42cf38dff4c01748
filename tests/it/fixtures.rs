//! The projects in `fixtures/` build, are proved, and draw the colours that their formulas give.

use shadergraft::{Project, Target};

use crate::support::{Folder, repository, three};

/// A fixture on the built-in library, and on each of these three.js releases.
fn on_libraries(fixture: &str, revisions: &[u32]) -> impl Iterator<Item = Project> {
    let project = Project::open(repository(&format!("fixtures/{fixture}"))).unwrap().deny_warnings();
    let libraries = std::iter::once("builtin".into()).chain(revisions.iter().copied().map(three));
    libraries.map(move |library| project.clone().library(library))
}

macro_rules! fixture {
    ($module:ident, $name:literal, builds on $revisions:expr, needs its patch in $scenes:expr) => {
        mod $module {
            use super::*;

            #[test]
            fn builds() {
                for project in on_libraries($name, &$revisions) {
                    let out = Folder::with(&[]);
                    assert!(project.build(out.path()).unwrap().programs() > 0);
                    assert!(out.read("manifest.json").contains(".frag.wgsl"));
                }
            }

            #[test]
            fn is_proved() {
                // Whatever keeps a material from being proved is at least a warning.
                for project in on_libraries($name, &[188]) {
                    project.targets([Target::Glsl]).sweep().unwrap();
                }
            }

            #[test]
            fn draws_the_expected_colours_with_its_patch_alone() {
                let has_shadows = ["grass", "dissolve"].contains(&$name);
                // The built-in library, which comes first, draws none.
                for project in on_libraries($name, &[188]).skip(usize::from(has_shadows)) {
                    project.render_all(Folder::with(&[]).path()).unwrap();
                    for scene in $scenes {
                        let error = project.render_stock(scene).unwrap().check().unwrap_err();
                        assert!(error.codes().all(|code| code == "pixel-mismatch"), "{error}");
                    }
                }
            }
        }
    };
}

fixture!(instance_color, "instance-color", builds on [126, 188], needs its patch in ["branches"]);
fixture!(spot_reveal, "spot-reveal", builds on [107, 126, 188], needs its patch in ["spots", "shader"]);
fixture!(spot_reveal_effect, "spot-reveal/effect", builds on [160, 188], needs its patch in ["spot"]);
fixture!(day_night, "day-night", builds on [160, 188], needs its patch in ["hours"]);
fixture!(terrain, "terrain", builds on [160, 188], needs its patch in ["steps"]);
fixture!(grass, "grass", builds on [160, 188], needs its patch in ["blade"]);
fixture!(dissolve, "dissolve", builds on [160, 188], needs its patch in ["ends"]);

#[test]
fn the_shadows_of_the_grass_and_the_dissolve_are_their_effects_doing() {
    for (fixture, scene, in_shadow) in [("grass", "blade", (30, 35)), ("dissolve", "ends", (30, 30))] {
        let open = |settings: &str| {
            let folder = repository(&format!("fixtures/{fixture}"));
            let effect = format!("patches = [\"{fixture}.graft.glsl\"]");
            let moved = format!("{settings}\npatches = ['{}/{fixture}.graft.glsl']", folder.display());
            let text = std::fs::read_to_string(folder.join("shadergraft.toml")).unwrap().replace(&effect, &moved);
            Folder::with(&[("shadergraft.toml", &text)])
        };
        let red = |settings| {
            let folder = open(settings);
            let picture = Project::open(folder.path()).unwrap().library(three(160)).render(scene).unwrap();
            picture.pixel(in_shadow.0, in_shadow.1)[0]
        };
        assert_eq!((red(""), red("castShadow = false")), (255, 0), "{fixture}");
    }
}
