//! Generates the JSON Schemas under `schemas/` from the types that the TOML files are read into.
//!
//! The schemas are committed, so only this test needs schemars. It rewrites those that are stale, and fails.

use std::borrow::Cow;
use std::path::Path;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

use crate::base::config::{At, Either, List, Shape};
use crate::base::diagnostic::Allowed;
use crate::library::folder::Manifest;
use crate::patch::{PatchFile, Versions};
use crate::project::ProjectFile;
use crate::project::scene::Value as AnyValue;

#[test]
fn the_committed_schemas_match_the_types() {
    let schemas = [
        ("project", generate::<ProjectFile>("shadergraft project")),
        ("patch", generate::<PatchFile>("shadergraft patch")),
        ("library", generate::<Manifest>("shadergraft chunk folder")),
    ];
    let mut stale = Vec::new();
    for (name, text) in schemas {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("schemas/{name}.json"));
        if std::fs::read_to_string(&path).unwrap() != text {
            std::fs::write(&path, text).unwrap();
            stale.push(path);
        }
    }
    assert!(stale.is_empty(), "{stale:?} were stale, and have been rewritten: commit them");
}

/// Draft 7 is the newest that TOML editors all read.
fn generate<T: JsonSchema>(title: &str) -> String {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.with_transform(RecursiveTransform(tidy)).into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), title.into());
    serde_json::to_string_pretty(&schema).unwrap() + "\n"
}

/// Takes out what is Rust's and not TOML's: `null`, the widths of numbers, and the line ends of comments.
fn tidy(schema: &mut Schema) {
    let Some(schema) = schema.as_object_mut() else { return };
    schema.retain(|key, value| key != "format" && !value.is_null());
    let is_null = |choice: &Value| choice.is_null() || choice == "null" || choice["type"] == "null";
    for key in ["type", "enum", "anyOf"] {
        let Some(Value::Array(choices)) = schema.get_mut(key) else { continue };
        choices.retain(|choice| !is_null(choice));
        match (key, choices.clone().as_slice()) {
            ("type", [only]) => schema[key] = only.clone(),
            ("anyOf", [Value::Object(only)]) => {
                schema.shift_remove(key);
                only.iter().for_each(|(key, value)| _ = schema.entry(key).or_insert(value.clone()));
            }
            _ => {}
        }
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// Gives the schema of a type that has its own `Deserialize`.
macro_rules! schema {
    ($type:ident $(<$($parameter:ident),*>)?, $schema:expr) => {
        impl$(<$($parameter: JsonSchema),*>)? JsonSchema for $type$(<$($parameter),*>)? {
            fn schema_name() -> Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let schema: fn(&mut SchemaGenerator) -> Schema = $schema;
                schema(generator)
            }
        }
    };
}

schema!(At<T>, T::json_schema);
schema!(List<T>, |g| any_of([
    T::json_schema(g),
    json_schema!({ "type": "array", "items": T::json_schema(g), "minItems": 1 })
]));
schema!(Either<S, T>, |g| any_of([S::json_schema(g), T::json_schema(g)]));
schema!(Shape<B, L, T>, |g| any_of([B::json_schema(g), L::json_schema(g), T::json_schema(g)]));
schema!(AnyValue, |_| json_schema!({}));
schema!(Versions, String::json_schema);
schema!(Allowed, |_| json_schema!({ "type": "string", "enum": Allowed::codes().collect::<Vec<_>>() }));

fn any_of<const N: usize>(choices: [Schema; N]) -> Schema {
    json_schema!({ "anyOf": choices.as_slice() })
}
