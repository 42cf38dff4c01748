//! Who else declares a name, and what to do about it.

use super::{Advice, conditions};
use crate::base::diagnostic::Fix;
use crate::base::source::Span;
use crate::base::toml_table::WrittenTable;
use crate::check::program::Program;
use crate::glsl::outline::{self, Outline, Qualifier, Role, Variables};
use crate::glsl::{Place, Problem};
use crate::patch::Global;

pub fn explain(name: &str, problem: &Problem, program: &Program) -> Option<Advice> {
    let places = [&problem.place, &problem.labels.first()?.0];
    let [again, first] = places.map(|place| program.origin(place));
    if again == first {
        return Some(match program.graft.catalog.chunk_at(&first) {
            Some(chunk) if !first.is_users() => {
                format!("`{}` is included twice: the program has it already", chunk.name).into()
            }
            _ => Advice::from("this code is repeated, by an unrolled loop or by `count`: put it in `{ }`".to_owned()),
        });
    }
    Some(match (first.is_users(), again.is_users()) {
        (true, true) => between_patches(name, &problem.place, program),
        (true, false) => with_library(name, places[1], places[0], program),
        (false, _) => with_library(name, places[0], places[1], program),
    })
}

/// The directive under which a shader may declare an attribute that the library declares only sometimes.
pub fn attribute_guard(name: &str, place: &Place, program: &Program) -> Option<String> {
    let text = &program.shaders[place.stage].text;
    let outline = Outline::of(text);
    let mut ways = Vec::new();
    for statement in outline::variables(text) {
        let is_theirs = !program.origin(&Place { stage: place.stage, range: statement.range.clone() }).is_users();
        if !(is_theirs && statement.qualifier == Qualifier::Attribute && declares(&statement, name)) {
            continue;
        }
        let [guard] = outline.guards(statement.range.start).collect::<Vec<_>>()[..] else { return None };
        let line = guard.0.last()?;
        ways.push(match line.name {
            "ifdef" => format!("defined( {} )", line.rest),
            "if" | "elif" => line.rest.to_owned(),
            _ => return None,
        });
        if let ("ifdef", [_]) = (line.name, &ways[..])
            && outline.find(name).filter(|found| found.role == Role::Global).all(|found| {
                statement.range.contains(&found.range.start)
                    || program.origin(&Place { stage: place.stage, range: found.range.clone() }).is_users()
            })
        {
            return Some(format!("#ifndef {}", line.rest));
        }
    }
    (!ways.is_empty()).then(|| format!("#if ! ( {} )", ways.join(" || ")))
}

fn between_patches(name: &str, again: &Place, program: &Program) -> Advice {
    let Some(declared) = program.graft.material.patches.declarations.globals.get(name) else {
        let outline = Outline::of(&program.shaders[again.stage].text);
        let is_function = outline.find(name).any(|found| found.range == again.range && found.role == Role::Function);
        return Advice::from(match is_function {
            true => "rename one; or, if patches share it, move it to a patch that each lists in `requires`".to_owned(),
            false => {
                "rename one; or, if patches share it, let each list it under `[uniforms]` or `[varyings]`".to_owned()
            }
        });
    };
    let drop_line = deletion(name, again, program);
    if !matches!(declared.value, Global::Uniform(_)) {
        return Advice::from("the patch's table declares it for you: drop your own line".to_owned()).fixes(drop_line);
    }
    let help = "`[uniforms]` declares it for you: drop your own line, or add `declare = false`".to_owned();
    Advice::from(help).fixes(drop_line).fixes(undeclare(name, &declared.name))
}

fn with_library(name: &str, ours: &Place, theirs: &Place, program: &Program) -> Advice {
    let library = program.graft.catalog.library.name();
    let text = &program.shaders[theirs.stage].text;
    let guards = conditions(Outline::of(text).guards(theirs.range.start), theirs.stage, program);
    let statements = [ours, theirs].map(|place| statement_at(place, program));
    let [Some(our), Some(their)] = &statements else { return rename(name, &guards, library) };
    if our.qualifier != Qualifier::Attribute || their.qualifier != Qualifier::Attribute {
        return rename(name, &guards, library);
    }
    // An attribute's name is the geometry's, so another name would read other data.
    if guards.is_empty() {
        let help = format!("{library} always declares the attribute `{name}`: drop your own declaration");
        return Advice::from(help)
            .fixes(deletion(name, ours, program).map(|fix| Fix { safe: our.ty == their.ty, ..fix }));
    }
    let Some(guard) = attribute_guard(name, ours, program) else {
        return format!("{library} declares the attribute `{name}` under {guards}: declare yours only otherwise")
            .into();
    };
    let how = match program.graft.material.patches.declarations.globals.contains_key(name) {
        true => "take yours out of `[attributes]`, and declare it in GLSL",
        false => "put yours",
    };
    let help =
        format!("{library} declares the attribute `{name}` only sometimes: {how} between `{guard}` and `#endif`");
    Advice::from(help).fixes(guarded(our, &guard, ours, program))
}

fn rename(name: &str, guards: &str, library: &str) -> Advice {
    let when = if guards.is_empty() { String::new() } else { format!(" under {guards}") };
    format!("{library} has its own `{name}`{when}: give yours another name").into()
}

fn guarded(statement: &Variables, guard: &str, place: &Place, program: &Program) -> Option<Fix> {
    let (text, range) = (&program.shaders[place.stage].text, statement.range.clone());
    let lead = if text[..range.start].trim_end_matches([' ', '\t']).ends_with('\n') { "" } else { "\n" };
    let rest = text[range.end..].trim_start_matches([' ', '\t']);
    let trail = if rest.starts_with('\n') || rest.starts_with("//") { "" } else { "\n" };
    let whole = Place { stage: place.stage, range };
    let fix = Fix::safe(format!("put it under `{guard}`")).insert_before(whole.clone(), format!("{lead}{guard}\n"));
    program.trace_fix(&fix.insert_after(whole, format!("\n#endif{trail}")).safe_if(statement.names.len() == 1))
}

/// Deletes the statement at a place, if it declares this name alone.
fn deletion(name: &str, place: &Place, program: &Program) -> Option<Fix> {
    let statement = statement_at(place, program)?;
    let fix = Fix::guess(format!("delete this declaration of `{name}`"));
    let fix = fix.replace(Place { stage: place.stage, range: statement.range }, "");
    if statement.names.len() == 1 { program.trace_fix(&fix) } else { None }
}

/// Adds `declare = false` to the entry of `[uniforms]` whose key is at a span.
fn undeclare(name: &str, key: &Span) -> Option<Fix> {
    let uniforms = WrittenTable::root(&key.source)?.into_table("uniforms")?;
    let (_, value) = uniforms.get(name)?;
    let change = if value.text().starts_with(['"', '\'']) {
        uniforms.set(name, &format!("{{ type = {}, declare = false }}", value.text()))?
    } else {
        uniforms.into_table(name)?.set("declare", "false")?
    };
    Some(Fix::guess("add `declare = false`").with(change))
}

pub fn statement_at<'a>(place: &Place, program: &'a Program) -> Option<Variables<'a>> {
    let statements = outline::variables(&program.shaders[place.stage].text);
    statements.into_iter().find(|statement| statement.range.contains(&place.range.start))
}

pub(super) fn declares(statement: &Variables, name: &str) -> bool {
    statement.names.iter().any(|(declared, _)| *declared == name)
}
