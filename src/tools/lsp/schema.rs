//! The keys and values of a TOML file with what they mean, from its JSON Schema.

use std::sync::LazyLock;

use serde_json::Value;

use super::focus::Cursor;

/// A key or a value, and its description.
pub type Described = (&'static str, Option<&'static str>);

/// What could stand at the cursor.
pub fn choices(cursor: &Cursor) -> Vec<Described> {
    static PROJECT: LazyLock<Value> = LazyLock::new(|| parse(include_str!("../../../schemas/project.json")));
    static PATCH: LazyLock<Value> = LazyLock::new(|| parse(include_str!("../../../schemas/patch.json")));

    let Some(token) = &cursor.token else { return Vec::new() };
    let mut schemas = alternatives(if cursor.is_in_project_file() { &PROJECT } else { &PATCH });
    for key in &token.path {
        let member = |schema: &'static Value| schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
        schemas = schemas.into_iter().map(member).flat_map(alternatives).collect();
    }
    let mut choices = Vec::new();
    for schema in schemas {
        if token.is_key {
            let members = schema["properties"].as_object().into_iter().flatten();
            choices.extend(members.map(|(key, member)| (key.as_str(), member["description"].as_str())));
        } else {
            choices.extend(schema["const"].as_str().map(|value| (value, schema["description"].as_str())));
            let listed = schema["enum"].as_array().into_iter().flatten();
            choices.extend(listed.filter_map(Value::as_str).map(|value| (value, None)));
        }
    }
    choices.sort_unstable();
    choices.dedup_by_key(|(name, _)| *name);
    choices
}

/// A schema, and all those that a value of it, or an item of such a list, may follow.
fn alternatives(schema: &'static Value) -> Vec<&'static Value> {
    if !schema.is_object() {
        return Vec::new();
    }
    let listed = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let inner = listed.chain([&schema["items"]]).flat_map(alternatives);
    [schema].into_iter().chain(inner).collect()
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).expect("the schemas are generated as JSON")
}
