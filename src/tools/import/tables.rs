//! Chooses the `[uniforms]`, `[attributes]` and `[varyings]` of an imported patch.
//!
//! A declaration moves out of the GLSL only if the patch engine will write the same one, in the same stages.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;

use super::difference::Difference;
use super::run::{Outcome, Value};
use super::write::{Entry, key};
use crate::base::diagnostic::Result;
use crate::base::stage::{Stage, Stages};
use crate::glsl::lex;
use crate::glsl::outline::{self, Qualifier, Variables};
use crate::graft::Graft;
use crate::patch::{Element, Item};

#[derive(Default)]
pub struct Tables {
    pub uniforms: Vec<Entry>,
    pub attributes: Vec<Entry>,
    pub varyings: Vec<Entry>,
    /// The names whose declarations are left to the tables.
    pub lifted: FxHashSet<String>,
    /// The bytes of those declarations in the hook's result.
    pub statements: Stages<Vec<Range<usize>>>,
}

/// Each statement that declares a name.
type Declared<'a> = IndexMap<&'a str, Vec<(Stage, &'a Variables<'a>)>>;

impl Tables {
    /// With `may_lift` off, every declaration stays in the GLSL.
    pub fn of(outcome: &Outcome, differences: &Stages<Difference>, stock: &Graft, may_lift: bool) -> Result<Tables> {
        let added = differences.as_ref().map(|difference| {
            let all = outline::variables(&difference.new.text).into_iter();
            all.filter(|statement| difference.added().any(|unit| *unit == statement.range)).collect::<Vec<_>>()
        });
        let stock_variables = stock.body.as_ref().map(|body| outline::variables(body));
        let (declared, declared_by_stock) = (by_name(&added), by_name(&stock_variables));
        let used = Stages::from_fn(|stage| words_used(&differences[stage], &added[stage]));

        let mut tables = Tables::default();
        let mut is_supplied = FxHashSet::default();
        for (name, statements) in &declared {
            let is_uniform = statements[0].1.qualifier == Qualifier::Uniform;
            if is_uniform
                && !outcome.uniforms.contains_key(*name)
                && stock.catalog.library.supplies(&stock.subject, name)?
            {
                is_supplied.insert(*name);
            } else if may_lift && !declared_by_stock.contains_key(name) && can_lift(name, statements, &used, outcome) {
                tables.lifted.insert((*name).to_owned());
            }
        }
        // A statement moves with all its names or not at all.
        let is_lifted = |statement: &Variables, lifted: &FxHashSet<String>| {
            statement.names.iter().all(|(name, _)| lifted.contains(*name))
        };
        while let Some(name) = (tables.lifted.iter())
            .find(|name| declared[name.as_str()].iter().any(|(_, statement)| !is_lifted(statement, &tables.lifted)))
        {
            tables.lifted.remove(&name.clone());
        }
        tables.statements = added.as_ref().map(|statements| {
            statements
                .iter()
                .filter(|statement| is_lifted(statement, &tables.lifted))
                .map(|statement| statement.range.clone())
                .collect()
        });

        let given = outcome.uniforms.keys().map(String::as_str);
        let names: indexmap::IndexSet<_> =
            given.chain(declared.keys().copied()).filter(|name| !is_supplied.contains(name)).collect();
        for name in names {
            let statement = declared.get(name).or(declared_by_stock.get(name)).map(|statements| statements[0].1);
            let is_lifted = tables.lifted.contains(name);
            let value = outcome.uniforms.get(name).and_then(Option::as_ref);
            match statement.map(|statement| (statement.qualifier, statement)) {
                Some((Qualifier::Uniform, _)) | None => {
                    let is_own =
                        !is_lifted && (statement.is_some() || used.iter().any(|(_, used)| used.contains(name)));
                    tables.uniforms.extend(uniform(name, statement, value, is_own));
                }
                Some(_) if !is_lifted => {}
                Some((Qualifier::Attribute, statement)) => {
                    tables.attributes.push(Entry::new(name, spell(name, statement, statement.ty)))
                }
                Some((Qualifier::Varying, statement)) => {
                    let mut entry = Entry::new(name, spell(name, statement, statement.ty));
                    if statement.is_flat {
                        entry.fields.push(("flat", "true".into()));
                    }
                    tables.varyings.push(entry);
                }
            }
        }
        Ok(tables)
    }
}

fn by_name<'a>(statements: &'a Stages<Vec<Variables<'a>>>) -> Declared<'a> {
    let mut declared = Declared::new();
    for (stage, statement) in statements.iter().flat_map(|(stage, all)| all.iter().map(move |one| (stage, one))) {
        for (name, _) in &statement.names {
            declared.entry(name).or_default().push((stage, statement));
        }
    }
    declared
}

/// The words of a stage's new code, outside its declarations.
fn words_used<'a>(difference: &'a Difference, declarations: &[Variables]) -> FxHashSet<&'a str> {
    let code = difference.added().filter(|unit| declarations.iter().all(|statement| statement.range != **unit));
    code.map(|unit| &difference.new.text[unit.clone()])
        .flat_map(|unit| lex(unit).map(|token| &unit[token.range]))
        .collect()
}

fn can_lift(name: &str, statements: &[(Stage, &Variables)], used: &Stages<FxHashSet<&str>>, outcome: &Outcome) -> bool {
    let first = statements[0].1;
    let is_plain = |statement: &Variables| {
        let length = length_of(name, statement);
        let is_known = |length: &str| length.parse::<usize>().is_ok() || outcome.defines.contains_key(length);
        let is_same = (statement.qualifier, statement.is_flat) == (first.qualifier, first.is_flat)
            && spell(name, statement, statement.ty) == spell(name, first, first.ty);
        is_same && !statement.is_conditional && width(statement.ty).is_some() && length.is_none_or(is_known)
    };
    let is_used = |stage: &Stage| used[*stage].contains(name);
    let would_be_in = Stage::ALL.into_iter().filter(|stage| match first.qualifier {
        Qualifier::Uniform => is_used(stage),
        Qualifier::Attribute => is_used(stage) && *stage == Stage::Vertex,
        Qualifier::Varying => Stage::ALL.iter().any(is_used),
    });
    // Above a `precision` statement, a declaration would have another precision.
    let sets_precision = statements.iter().any(|(stage, _)| used[*stage].contains("precision"));
    !sets_precision
        && statements.iter().all(|(_, statement)| is_plain(statement))
        && would_be_in.eq(statements.iter().map(|(stage, _)| *stage))
}

/// `is_own` says that the GLSL declares it. A uniform that has neither a declaration nor a value is left out.
fn uniform(name: &str, statement: Option<&Variables>, value: Option<&Value>, is_own: bool) -> Option<Entry> {
    let first = if let Some(Value::List(items)) = value { items.first() } else { value };
    let element = match (statement.map(|statement| statement.ty), first) {
        (Some("vec3") | None, Some(Value::Color(..))) => "color",
        (Some(declared), _) => declared,
        (None, Some(Value::Bool(_))) => "bool",
        (None, Some(Value::Number(_))) => "float",
        (None, Some(Value::Texture(_))) => "sampler2D",
        (None, Some(Value::Vector(numbers))) => {
            ["vec2", "vec3", "vec4", "mat3", "mat4"].into_iter().find(|ty| width(ty) == Some(numbers.len()))?
        }
        (None, _) => return None,
    };
    let mut entry = Entry::new(
        name,
        match (statement, value) {
            (Some(statement), _) => spell(name, statement, element),
            (None, Some(Value::List(items))) => format!("{element}[{}]", items.len()),
            (None, _) => element.to_owned(),
        },
    );
    let length = entry.ty.split(['[', ']']).nth(1).map(|length| length.parse().unwrap_or(usize::MAX));
    let fits = |value: &&Value| match (width(element), count(value), length) {
        (Some(width), Some(count), None) => count == width,
        (Some(width), Some(count), Some(length)) => {
            count > 0 && count.is_multiple_of(width.max(1)) && count / width.max(1) <= length
        }
        (width, ..) => width.is_none(),
    };
    entry.fields.extend(value.filter(fits).and_then(|value| default(value, element)).map(|value| ("default", value)));
    if is_own {
        entry.fields.push(("declare", "false".into()));
    }
    if let Some(Value::Texture(Some(file))) = value {
        entry.comment = Some(format!("The hook loaded {}.", toml::Value::from(file.replace(char::is_control, " "))));
    }
    Some(entry)
}

/// The type of one of a statement's names, as a patch writes it.
fn spell(name: &str, statement: &Variables, element: &str) -> String {
    let length = length_of(name, statement);
    let precision = statement.precision.map(|precision| format!("{precision} "));
    [precision.unwrap_or_default(), element.to_owned(), length.map(|length| format!("[{length}]")).unwrap_or_default()]
        .concat()
}

fn length_of<'a>(name: &str, statement: &Variables<'a>) -> Option<&'a str> {
    statement.names.iter().find(|(declared, _)| *declared == name)?.1
}

/// How many numbers a built-in type has.
pub fn width(ty: &str) -> Option<usize> {
    Element::named(ty).item().map(Item::width)
}

/// How many numbers a value has, if it has only numbers.
fn count(value: &Value) -> Option<usize> {
    match value {
        Value::Bool(_) | Value::Number(_) => Some(1),
        Value::Vector(numbers) => Some(numbers.len()),
        Value::Color(..) => Some(3),
        Value::List(items) => items.iter().map(count).sum(),
        Value::Texture(_) | Value::Table(_) => None,
    }
}

/// A value in TOML.
fn default(value: &Value, element: &str) -> Option<String> {
    let is_whole = element.starts_with(['i', 'u', 'b']);
    let number = |number: &f64| {
        if is_whole && number.abs() < 1e15 { format!("{}", number.trunc()) } else { format!("{number:?}") }
    };
    let list = |items: Vec<String>| format!("[{}]", items.join(", "));
    Some(match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Number(value) => number(value),
        Value::Color(_, Some(hex)) if element == "color" => format!("\"{hex}\""),
        Value::Color(numbers, _) => list(numbers.iter().map(number).collect()),
        Value::Vector(numbers) => list(numbers.iter().map(number).collect()),
        Value::Texture(_) => return None,
        Value::List(items) => {
            let is_hex = |item: &Value| matches!(item, Value::Color(_, Some(_)));
            let element = if element == "color" && !items.iter().all(is_hex) { "vec3" } else { element };
            let items = items.iter().map(|item| Some(default(item, element)?.trim_matches(['[', ']']).to_owned()));
            list(items.collect::<Option<_>>()?)
        }
        Value::Table(fields) => {
            let field =
                |(name, value): (&String, &Value)| Some(format!("{} = {}", key(name), default(value, "float")?));
            format!("{{ {} }}", fields.iter().filter_map(field).collect::<Vec<_>>().join(", "))
        }
    })
}
