//! Finds the scripts of an HTML, Vue or Svelte file.

use std::ops::Range;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use serde::Deserialize;

#[derive(Default)]
pub struct Markup {
    /// The file with all but its scripts blanked out, so that every byte keeps its place.
    pub code: String,
    /// Where each script starts.
    pub starts: Vec<usize>,
    pub is_typescript: bool,
    pub has_jsx: bool,
    /// The `src` of the scripts that are in other files.
    pub linked: Vec<String>,
    /// The text of each script that holds data, such as `x-shader/x-vertex`, by its `id`.
    pub elements: IndexMap<String, String>,
    /// The entries of the import map, from a specifier or its start to an address.
    pub import_map: IndexMap<String, String>,
}

#[derive(Default, Deserialize)]
struct ImportMap {
    imports: IndexMap<String, String>,
}

impl Markup {
    /// `is_expression` tells where a hook that is written in a component's template ends.
    pub fn of(text: &str, is_expression: &dyn Fn(&str) -> bool) -> Markup {
        static PART: LazyLock<Regex> = LazyLock::new(|| {
            let script = r#"<script\b(?<attributes>(?:"[^"]*"|'[^']*'|[^>"'])*)>(?<body>.*?)</script\s*>"#;
            let hook = r#"\s(?<hook>(?:v-bind)?:on-?before-?compile="|onBeforeCompile=\{)"#;
            Regex::new(&format!("(?is)<!--.*?-->|{script}|{hook}")).unwrap()
        });
        let mut markup = Markup { code: " ".repeat(text.len()), ..Markup::default() };
        for part in PART.captures_iter(text) {
            if let (Some(attributes), Some(body)) = (part.name("attributes"), part.name("body")) {
                markup.add_script(text, attributes.as_str(), body.range());
            } else if let Some(attribute) = part.name("hook") {
                markup.add_template_hook(text, attribute.range(), is_expression);
            }
        }
        markup
    }

    fn add_script(&mut self, text: &str, attributes: &str, body: Range<usize>) {
        let ty = attribute(attributes, "type").unwrap_or("module");
        if ty == "importmap" {
            let map = serde_json::from_str::<ImportMap>(&text[body.clone()]);
            self.import_map.extend(map.unwrap_or_default().imports);
        }
        if !["module", "script", "babel"].iter().any(|ending| ty.ends_with(ending)) {
            if let Some(id) = attribute(attributes, "id") {
                self.elements.insert(id.to_owned(), text[body].to_owned());
            }
            return;
        }
        let language = attribute(attributes, "lang").unwrap_or_default();
        self.is_typescript |= ["ts", "tsx", "typescript"].contains(&language);
        self.has_jsx |= language.ends_with("sx");
        self.linked.extend(attribute(attributes, "src").map(String::from));
        self.starts.push(body.start);
        self.write(body.start, &text[body.clone()]);
        // Ends a last line that is a comment, and a last statement that has no semicolon.
        self.write(body.end, "\n;");
    }

    /// Turns the attribute into an assignment. It is run where it stands, after the scripts above it.
    fn add_template_hook(&mut self, text: &str, attribute: Range<usize>, is_expression: &dyn Fn(&str) -> bool) {
        let closer = if text[attribute.clone()].ends_with('"') { '"' } else { '}' };
        let rest = &text[attribute.end..];
        let mut values = rest.match_indices(closer).take(100).map(|(end, _)| &rest[..end]);
        let Some(value) = values.find(|value| is_expression(value)) else { return };
        // A mere name is of a function that a script has, and is found there.
        if value.contains('(') || value.contains("=>") {
            self.write(attribute.start, "onBeforeCompile=");
            self.write(attribute.end, &format!("{value};"));
        }
    }

    fn write(&mut self, at: usize, code: &str) {
        // Only what is still blank is sure to hold no half of a character.
        if self.code.get(at..at + code.len()).is_some_and(|blank| blank.trim().is_empty()) {
            self.code.replace_range(at..at + code.len(), code);
        }
    }
}

fn attribute<'a>(attributes: &'a str, name: &str) -> Option<&'a str> {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))"#).unwrap());
    let mut pairs = ATTRIBUTE.captures_iter(attributes).map(|found| found.extract().1);
    pairs.find(|[key, _]| key.eq_ignore_ascii_case(name)).map(|[_, value]| value)
}
