//! The hooks of `tests/hooks/forms.toml`.

use indexmap::IndexMap;
use rayon::prelude::*;
use regex::Regex;
use serde::Deserialize;

use crate::support::{Folder, repository, three};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Form {
    files: IndexMap<String, String>,
    /// A second file to name on the command line.
    also: Option<String>,
    function: Option<String>,
    has: Vec<String>,
    lacks: Vec<String>,
    says: Vec<String>,
    fails: Option<usize>,
}

/// What is wrong with the import of a form, if anything is.
fn fault_of(form: &Form) -> Option<String> {
    let edit = Regex::new(r"(?m)EDIT\((.*?)\)( \}|$)").unwrap();
    let statement = "shader.vertexShader = shader.vertexShader.replace('#include <begin_vertex>', `$$&\\n${1}`);$2";
    let texts: Vec<_> = form.files.values().map(|text| edit.replace_all(text, statement).into_owned()).collect();
    let mut files: Vec<_> = form.files.keys().map(String::as_str).zip(texts.iter().map(String::as_str)).collect();
    files.push(("package.json", "{}"));

    let (file, library) = (files[0].0, three(160));
    let mut arguments = vec!["import", file];
    arguments.extend(form.also.as_deref());
    arguments.extend(form.function.iter().flat_map(|name| ["--function", name]));
    let run = Folder::with(&files).run([arguments, vec!["--library", &library]].concat());

    let is_as_expected = match form.fails {
        Some(line) => run.stdout.is_empty() && run.stderr.contains(&format!("--> {file}:{line}:")),
        None => run.stderr.contains("imported") && !(form.says.is_empty() && run.stderr.contains("warning")),
    };
    let is_right = form.has.iter().all(|text| run.stdout.contains(text))
        && !form.lacks.iter().any(|text| run.stdout.contains(text))
        && form.says.iter().all(|text| run.stderr.contains(text));
    if is_as_expected && is_right { None } else { Some(run.stderr + &run.stdout) }
}

#[test]
fn each_form_gives_its_patch_or_its_error() {
    let text = std::fs::read_to_string(repository("tests/hooks/forms.toml")).unwrap();
    let forms: Vec<_> = toml::from_str::<IndexMap<String, Form>>(&text).unwrap().into_iter().collect();
    let faults: Vec<_> =
        forms.par_iter().filter_map(|(name, form)| Some(format!("{name}:\n{}", fault_of(form)?))).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
