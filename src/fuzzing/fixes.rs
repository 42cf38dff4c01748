//! What must hold for the fixes of any patch.

use std::sync::Arc;

use crate::base::diagnostic::TextEdit;
use crate::base::files::Memory;
use crate::driver::{Job, Report, Session};
use crate::project::Target;
use crate::tools::fix::{self as fixer, Fixed};

const PROJECT: &str = "materials.it = { base = 'phong', patches = ['patch.toml'], variants = { dirLights = 1 } }";

/// Fixes a patch of the built-in library, and says whether that changed it.
///
/// - The edits of each fix lie in order inside their file.
/// - TOML stays TOML, and a patch that passes still does.
/// - A second run changes nothing.
/// - A byte order mark and CRLF change nothing but themselves.
pub fn fix(text: &str) -> bool {
    let before = check(text);
    for fix in before.diagnostics.iter().flat_map(|diagnostic| &diagnostic.fixes) {
        let edits = fix.edits();
        assert!(
            edits.is_sorted_by(|one, next| one.span.range.end <= next.span.range.start),
            "these overlap: {edits:?}"
        );
        TextEdit::apply(edits.iter().filter(|edit| edit.span.source.path.ends_with("patch.toml")), text);
    }
    let (after, fixed) = run(text);
    let is_toml = |text: &str| text.parse::<toml::Table>().is_ok();
    assert!(is_toml(&after) || !is_toml(text), "this is no longer TOML:\n{after}");
    assert!(before.fails(false) || !fixed.report.fails(false), "this no longer passes:\n{after}");
    assert_eq!(check(&after).fails(false), fixed.report.fails(false), "the last check was not of this:\n{after}");
    if !fixed.is_cut_short {
        assert_eq!(run(&after).0, after, "a second run changes more");
    }
    if text.contains('\n') && !text.contains(['\r', '\u{feff}']) {
        let from_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(run(&from_windows(text)).0, from_windows(&after));
    }
    after != text
}

fn check(patch: &str) -> Report {
    Session::new(files(patch).into()).run(&[".".into()], &job(), &())
}

/// The patch as `fix` leaves it.
fn run(patch: &str) -> (String, Fixed) {
    let fixed = fixer::fix(Arc::new(files(patch)), &[".".into()], &job(), &());
    let changed = fixed.files.iter().find(|file| file.path.ends_with("patch.toml"));
    (changed.map_or(patch, |file| &file.after).to_owned(), fixed)
}

fn files(patch: &str) -> Memory {
    [("shadergraft.toml", PROJECT), ("patch.toml", patch)].into_iter().collect()
}

fn job() -> Job {
    Job { targets: Some(vec![Target::Glsl]), ..Job::default() }
}
