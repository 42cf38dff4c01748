//! Turns the two shaders of a CustomShaderMaterial into an effect. Each `main` becomes a slot.

mod names;
mod pieces;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use self::names::{DECLARED, GIVEN, Given, Role};
use self::pieces::{Piece, renamed, words};
use super::checker::Checker;
use super::resolve::{Location, Resolver};
use super::run::{Pair, Value};
use super::{Form, Imported, Importer};
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::{Stage, Stages};
use crate::base::suggest::listed;
use crate::glsl::outline::{self, Outline, Qualifier, Variables};

impl Importer<'_> {
    /// The files are told apart by what they set, since they have all kinds of names.
    pub(super) fn import_shader_files(&self, paths: &[PathBuf], warnings: &mut Vec<Diagnostic>) -> Result<Imported> {
        let (mut pair, mut sources) = (Pair::default(), Vec::new());
        for path in paths {
            let (source, location) = (self.files.text(path, Owner::User)?, Location::of_entry(path, self.files));
            let resolver = Resolver::new(&location, self.three, self.files);
            let text = resolver.with_includes(&source, &location.root, &mut Vec::new());
            let set =
                GIVEN.iter().find(|given| given.role != Role::Input && words(&text).any(|word| word == given.name));
            let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let by_name = if name.contains("vert") || name.contains(".vs") { Stage::Vertex } else { Stage::Fragment };
            let stage = set.map_or(by_name, |given| given.stage);
            if !pair.stages[stage].is_empty() {
                let message = format!("`{}` is a second {stage} shader", path.display());
                return Err(Diagnostic::new(Code::Usage, message).help("give one file for each stage").into());
            }
            pair.stages[stage] = text;
            sources.append(&mut resolver.shaders.lock().unwrap());
        }
        let names: Vec<_> = paths.iter().map(|path| path.file_name().unwrap_or_default().to_string_lossy()).collect();
        let description = format!("Imported from {}", names.join(" and "));
        self.make_effect(
            &pair,
            self.base.unwrap_or("standard"),
            &description,
            (&sources[0].span(0..0), &sources),
            warnings,
        )
    }

    /// `origin` has the place to blame, and the files in which the GLSL may stand.
    pub(super) fn make_effect(
        &self,
        pair: &Pair,
        base: &str,
        description: &str,
        origin: (&Span, &[Arc<Source>]),
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Imported> {
        let (site, sources) = origin;
        let mut stages = Stages::from_fn(|stage| read(&pair.stages[stage], stage, pair));
        link_varyings(&mut stages);
        let used = Stages::from_fn(|stage| free_names(&stages[stage]));
        let given = Stages::from_fn(|stage| {
            Vec::from_iter(GIVEN.iter().filter(|given| given.stage == stage && used[stage].contains(given.name)))
        });
        let all_given = || given.vertex.iter().chain(&given.fragment);

        let mention = |word: &str| {
            let first = sources.iter().find_map(|file| file.text.find(word).map(|at| file.span(at..at + word.len())));
            first.unwrap_or(site.clone())
        };
        let lost: Vec<_> = all_given().filter(|given| given.role == Role::NoSlot).map(|given| given.name).collect();
        let has_output = all_given().any(|given| !matches!(given.role, Role::Input | Role::NoSlot));
        let has_effect = has_output || used.fragment.contains("discard");
        if let Some(first) = lost.first() {
            let code = if has_effect { Code::PartialImport } else { Code::Import };
            let fault = Diagnostic::new(code, format!("an effect has no slot for {}", listed(&lost)))
                .at(mention(first))
                .help("a TOML patch beside the effect can edit that part of the shader");
            if !has_effect {
                return Err(fault.into());
            }
            warnings.push(fault.note("the effect still works the value out, and nothing uses it"));
        } else if !has_effect {
            let message = "these shaders set none of CustomShaderMaterial's variables, such as `csm_Position`";
            return Err(Diagnostic::new(Code::Import, message).at(site.clone()).into());
        }

        pieces::keep_apart(&stages.vertex, &mut stages.fragment);
        let mut text = format!("// {}\n", description.replace(char::is_control, " "));
        for (name, value) in pair.defines.iter().filter(|(_, value)| value.to_string() != "false") {
            text += &format!("{}\n", value.directive(name).trim_end());
        }
        let declared: FxHashSet<_> = stages.iter().flat_map(|(_, all)| all).flat_map(Piece::names).collect();
        for (name, declaration) in DECLARED {
            if used.iter().any(|(_, used)| used.contains(name)) && !declared.contains(name) {
                text += &format!("{declaration}\n");
            }
        }
        let own_kind = format!("IS_{}", names::material_of(base));
        let mut tested = tested_macros(&stages);
        tested.retain(|name| !declared.contains(name) && !pair.defines.contains_key(name));
        if tested.shift_remove(&own_kind) {
            text += &format!("#define {own_kind}\n");
        }
        tested.retain(|name| names::is_switch(name));
        if let Some(first) = tested.first() {
            let message = format!("an effect does not see {}, which the shaders test", listed(&tested));
            let help = "keep the branch that your material takes, and say what that takes with `#pragma needs( ... )`";
            return Err(Diagnostic::new(Code::Import, message).at(mention(first)).help(help).into());
        }
        let mut slots = 0;
        for stage in Stage::ALL {
            slots += write_stage(&stages[stage], stage, &given[stage], &mut text);
        }

        let uniforms = words(&text).filter(|word| *word == "uniform").count();
        let imported = Imported { text, base: base.to_owned(), uniforms, form: Form::Effect { slots } };
        let faults = Checker::new(self).faults(&imported, site, sources);
        Error::unless_empty(
            faults.into_iter().map(|fault| fault.note("this is in the effect that the shaders become")).collect(),
        )?;
        Ok(imported)
    }
}

/// A shader may declare a varying that three.js fills, or fill one that three.js declares.
fn link_varyings(stages: &mut Stages<Vec<Piece>>) {
    let is_filled = |name: &str| stages.vertex.iter().any(|piece| words(&piece.code).any(|word| word == name));
    let from_three = |piece: &Piece| {
        let is_given = |name: &String| GIVEN.iter().any(|given| given.name == name) && !is_filled(name);
        piece.code.starts_with("varying") && piece.names().iter().any(is_given)
    };
    stages.fragment = stages.fragment.iter().filter(|piece| !from_three(piece)).cloned().collect();
    if free_names(&stages.vertex).contains("vUv") {
        let declaration = || pieces::cut("varying vec2 vUv;\n").remove(0);
        stages.vertex.insert(0, declaration());
        stages.fragment.insert(0, declaration());
    }
}

/// The words of the shaders' conditions.
fn tested_macros(stages: &Stages<Vec<Piece>>) -> IndexSet<String> {
    let directives = stages.iter().flat_map(|(_, all)| all).flat_map(|piece| outline::directives(&piece.code));
    let conditions = directives.filter(|directive| ["if", "ifdef", "ifndef", "elif"].contains(&directive.name));
    conditions.flat_map(|directive| words(directive.rest)).map(String::from).collect()
}

/// A stage's pieces, with each uniform, attribute and varying on a line of its own, spelt as an effect has it.
fn read(text: &str, stage: Stage, pair: &Pair) -> Vec<Piece> {
    let incoming = if stage == Stage::Vertex { "attribute" } else { "varying" };
    let qualifiers = FxHashMap::from_iter([("in".into(), incoming.into()), ("out".into(), "varying".into())]);
    let mut all = Vec::new();
    for piece in pieces::cut(text) {
        if piece.code.starts_with("precision") {
            continue;
        }
        let respelt = renamed(&piece.code, &qualifiers);
        match outline::variables(&respelt).first() {
            Some(statement) if !piece.code.contains(['=', '(']) => {
                for (index, name) in statement.names.iter().enumerate() {
                    let lead = if index == 0 { piece.lead.clone() } else { "\n".into() };
                    all.push(Piece { lead, code: declaration(statement, *name, pair), ..piece.clone() });
                }
            }
            _ => all.push(piece),
        }
    }
    all
}

fn declaration(statement: &Variables, (name, length): (&str, Option<&str>), pair: &Pair) -> String {
    let value = pair.uniforms.get(name).and_then(Option::as_ref);
    let (qualifier, default) = match (statement.qualifier, value) {
        (Qualifier::Uniform, Some(color @ Value::Color(..))) if statement.ty == "vec3" => {
            ("layout(color) uniform", Some(color))
        }
        (Qualifier::Uniform, _) => ("uniform", value),
        (Qualifier::Attribute, _) => ("attribute", None),
        _ if statement.is_flat => ("flat varying", None),
        _ => ("varying", None),
    };
    let default = match (default, length) {
        (Some(Value::List(items)), Some(length)) if length.parse() == Ok(items.len()) => {
            let items: Option<Vec<_>> = items.iter().map(|item| constant(item, statement.ty)).collect();
            items.map(|items| format!("{}[]( {} )", statement.ty, items.join(", ")))
        }
        (Some(value), None) => constant(value, statement.ty),
        _ => None,
    };
    let length = length.map(|length| format!("[ {length} ]")).unwrap_or_default();
    let default = default.map(|value| format!(" = {value}")).unwrap_or_default();
    format!("{qualifier} {} {name}{length}{default};", statement.ty)
}

/// A uniform's value in GLSL, if it has one of this type.
fn constant(value: &Value, ty: &str) -> Option<String> {
    let spell = |number: &f64| {
        if ty.starts_with(['i', 'u']) { format!("{}", *number as i32) } else { format!("{:?}", *number as f32) }
    };
    let numbers = match (value, ty) {
        (Value::Bool(flag), "bool") => return Some(flag.to_string()),
        (Value::Number(number), "float" | "int") => return Some(spell(number)),
        (Value::Vector(numbers), _) => numbers.clone(),
        (Value::Color(numbers, _), _) => numbers.to_vec(),
        (Value::List(items), _) => items
            .iter()
            .map(|item| if let Value::Number(number) = item { Some(*number) } else { None })
            .collect::<Option<_>>()?,
        _ => return None,
    };
    if super::tables::width(ty) != Some(numbers.len()) {
        return None;
    }
    Some(format!("{ty}( {} )", numbers.iter().map(spell).collect::<Vec<_>>().join(", ")))
}

/// The words of a stage that it does not declare as globals.
fn free_names(pieces: &[Piece]) -> FxHashSet<String> {
    let declared: FxHashSet<_> = pieces.iter().flat_map(Piece::names).collect();
    pieces.iter().flat_map(free_in).filter(|word| !declared.contains(word)).collect()
}

/// The words of a piece, less fields and the parameters of a function.
fn free_in(piece: &Piece) -> FxHashSet<String> {
    let body = piece.code.find('{').unwrap_or(0);
    let outline = Outline::of(&piece.code);
    let is_parameter = |word| outline.find(word).any(|found| found.range.start < body);
    let (mut free, mut previous) = (FxHashSet::default(), "");
    for word in words(&piece.code) {
        if previous != "." && !is_parameter(word) {
            free.insert(word.to_owned());
        }
        previous = word;
    }
    free
}

/// Adds a stage to the effect, and gives the number of its slots.
fn write_stage(pieces: &[Piece], stage: Stage, given: &[&Given], text: &mut String) -> usize {
    let is_main = |piece: &Piece| outline::definitions(&piece.code, "main").next().is_some();
    let (function, structure, usual) =
        if stage == Stage::Vertex { ("vertex", "Vertex", "v") } else { ("surface", "Surface", "s") };
    let is_taken = pieces.iter().any(|piece| free_in(piece).contains(usual));
    let parameter = if is_taken { format!("the{structure}") } else { usual.to_owned() };
    let outside: FxHashSet<_> = pieces.iter().filter(|piece| !is_main(piece)).flat_map(free_in).collect();

    let (mut fields, mut first, mut last) = (FxHashMap::default(), String::new(), String::new());
    text.push('\n');
    for Given { name, ty, start, role, .. } in given {
        let start = start.replace('@', &parameter);
        // `main` may declare a variable of the same name, which has to hide this one.
        let is_hidden =
            pieces.iter().any(|piece| is_main(piece) && Outline::of(&piece.code).find(name).next().is_some());
        if outside.contains(*name) || is_hidden || *role == Role::Final {
            *text += &format!("{ty} {name};\n");
            first += &format!("\n\t{name} = {start};");
        } else if *role == Role::Field {
            fields.insert((*name).to_owned(), start);
            continue;
        } else {
            first += &format!("\n\t{ty} {name} = {start};");
        }
        match role {
            Role::Field => last += &format!("\t{start} = {name};\n"),
            Role::Copied(statement) => last += &format!("\t{}\n", statement.replace('@', &parameter)),
            Role::Input | Role::Final | Role::NoSlot => {}
        }
    }

    let mut code = String::new();
    for piece in pieces {
        code += &piece.lead;
        match outline::definitions(&piece.code, "main").next() {
            Some(main) => {
                let body = renamed(piece.code[main.body].trim_end(), &fields);
                code += &format!("void {function}( inout {structure} {parameter} ) {{{first}{body}\n{last}}}");
            }
            None => code += &piece.code,
        }
    }
    *text += &dedent(&code);

    let has = |name| given.iter().any(|given| given.name == name);
    if has("csm_FragColor") {
        let color = if has("csm_UnlitFac") { "mix( p.color, csm_FragColor, csm_UnlitFac )" } else { "csm_FragColor" };
        *text += &format!("\nvoid finish( inout Pixel p ) {{\n\tp.color = {color};\n}}\n");
    }
    usize::from(pieces.iter().any(is_main)) + usize::from(has("csm_FragColor"))
}

/// Without the indentation of the JavaScript around it, which the lines that were added here lack.
fn dedent(code: &str) -> String {
    let mut lines: Vec<_> = code.lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect();
    lines.dedup_by(|line, last| line.is_empty() && last.is_empty());
    let margin = lines.first().map_or("", |first| &first[..first.len() - first.trim_start().len()]);
    lines.iter().flat_map(|line| [line.strip_prefix(margin).unwrap_or(line), "\n"]).collect()
}
