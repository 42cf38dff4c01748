//! Takes `import` and `export` out of a module and lists them, since `js/loader.js` links modules itself.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    Declaration, ExportDefaultDeclaration, ExportDefaultDeclarationKind, ExportNamedDeclaration, ImportDeclaration,
    ImportDeclarationSpecifier, Statement,
};
use oxc_span::{GetSpan, Span};
use serde::Serialize;

use super::splice::Splices;
use super::tree::Tree;

/// The variable that holds a default export with no name of its own.
const DEFAULT: &str = "default$";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Links {
    /// Whether it has any `import` or `export`.
    pub is_module: bool,
    pub imports: Vec<Import>,
    exports: Vec<Export>,
    /// The specifiers of `export * from`.
    stars: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    pub specifier: String,
    /// Each local name, and the export that it stands for: `*` for all of them.
    pub names: Vec<(String, String)>,
    pub is_script_tag: bool,
}

#[derive(Serialize)]
struct Export {
    name: String,
    /// A variable, or an export of `from`.
    local: String,
    from: Option<String>,
}

impl Links {
    pub fn take(tree: &Tree, splices: &mut Splices) -> Links {
        let mut links = Links::default();
        for (node, kind) in tree.nodes() {
            match kind {
                AstKind::ImportDeclaration(import) => {
                    splices.replace(import.span, ";");
                    links.import(import);
                }
                AstKind::ExportNamedDeclaration(export) => {
                    match &export.declaration {
                        Some(declaration) => erase_keywords(export.span, declaration.span(), splices),
                        None => splices.replace(export.span, ";"),
                    }
                    // Those of a namespace are its own.
                    if tree.parent(node) == 0 && export.export_kind.is_value() {
                        links.export_named(export);
                    }
                }
                AstKind::ExportDefaultDeclaration(export) => links.export_default(export, splices),
                AstKind::ExportAllDeclaration(export) => {
                    splices.replace(export.span, ";");
                    match &export.exported {
                        Some(name) => links.export(&name.name(), "*", Some(&export.source.value)),
                        None => links.stars.push(export.source.value.to_string()),
                    }
                }
                AstKind::MetaProperty(meta) if meta.meta.name == "import" => splices.replace(meta.span, "graft$.meta"),
                AstKind::ImportExpression(import) => {
                    splices.replace(Span::sized(import.span.start, "import".len() as u32), "graft$.import");
                }
                _ => {}
            }
        }
        links.is_module = tree.statements(0).iter().any(Statement::is_module_declaration);
        links
    }

    fn import(&mut self, import: &ImportDeclaration) {
        let mut names = Vec::new();
        for specifier in import.specifiers.iter().flatten() {
            let exported = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(named) if named.import_kind.is_type() => continue,
                ImportDeclarationSpecifier::ImportSpecifier(named) => named.imported.name().as_str(),
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => "default",
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => "*",
            };
            names.push((specifier.name().to_string(), exported.to_owned()));
        }
        let has_only_types = import.import_kind.is_type() || (names.is_empty() && import.specifiers.is_some());
        if !has_only_types {
            self.imports.push(Import { specifier: import.source.value.to_string(), names, is_script_tag: false });
        }
    }

    fn export_named(&mut self, export: &ExportNamedDeclaration) {
        for name in export.declaration.iter().flat_map(declared_names) {
            self.export(name, name, None);
        }
        let from = export.source.as_ref().map(|source| source.value.as_str());
        for specifier in export.specifiers.iter().filter(|specifier| specifier.export_kind.is_value()) {
            self.export(&specifier.exported.name(), &specifier.local.name(), from);
        }
    }

    fn export_default(&mut self, export: &ExportDefaultDeclaration, splices: &mut Splices) {
        let value = export.declaration.span();
        if matches!(export.declaration, ExportDefaultDeclarationKind::TSInterfaceDeclaration(_)) {
            erase_keywords(export.span, value, splices);
        } else if let Some(name) = own_name(export) {
            erase_keywords(export.span, value, splices);
            self.export("default", name, None);
        } else {
            splices.replace(Span::new(export.span.start, value.start), format!("const {DEFAULT} = "));
            splices.insert(export.span.end, ";");
            self.export("default", DEFAULT, None);
        }
    }

    fn export(&mut self, name: &str, local: &str, from: Option<&str>) {
        self.exports.push(Export { name: name.into(), local: local.into(), from: from.map(String::from) });
    }
}

fn erase_keywords(export: Span, declaration: Span, splices: &mut Splices) {
    // A decorator may stand in front of `export`.
    splices.replace(Span::new(export.start, declaration.start.max(export.start + "export".len() as u32)), ";");
}

fn own_name<'a>(export: &ExportDefaultDeclaration<'a>) -> Option<&'a str> {
    let name = match &export.declaration {
        ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
        ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
        _ => None,
    };
    name.map(|name| name.name.as_str())
}

/// The variables that a statement at the top of a file makes.
pub fn top_level_names<'a>(statement: &Statement<'a>) -> Vec<&'a str> {
    match statement {
        Statement::ExportNamedDeclaration(export) => export.declaration.iter().flat_map(declared_names).collect(),
        Statement::ExportDefaultDeclaration(export) => vec![own_name(export).unwrap_or(DEFAULT)],
        _ => statement.as_declaration().map(declared_names).unwrap_or_default(),
    }
}

/// The variables that a declaration makes. A type makes none.
pub fn declared_names<'a>(declaration: &Declaration<'a>) -> Vec<&'a str> {
    let names = match declaration {
        _ if declaration.declare() => Vec::new(),
        Declaration::TSTypeAliasDeclaration(_) | Declaration::TSInterfaceDeclaration(_) => Vec::new(),
        Declaration::VariableDeclaration(variables) => {
            variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers()).collect()
        }
        _ => declaration.id().into_iter().collect(),
    };
    names.into_iter().map(|name| name.name.as_str()).collect()
}
