//! Takes the types out of TypeScript, and turns the few constructs that have values into JavaScript.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    Class, Function, MethodDefinition, MethodDefinitionKind, Statement, TSEnumDeclaration, TSModuleDeclaration,
    TSModuleDeclarationBody,
};
use oxc_span::{GetSpan, Span};

use super::exports::declared_names;
use super::splice::Splices;
use super::tree::{Tree, quoted};

const MODIFIERS: [&str; 7] = ["public", "private", "protected", "readonly", "override", "abstract", "accessor"];

pub fn erase(tree: &Tree, is_typescript: bool, splices: &mut Splices) {
    let mut eraser = Eraser { tree, splices };
    for (_, kind) in tree.nodes() {
        if has_no_value(kind, is_typescript) {
            eraser.splices.replace(kind.span(), ";");
        } else {
            eraser.node(kind);
        }
    }
}

/// Whether a statement or a member of a class is only there for the type checker.
fn has_no_value(kind: AstKind, is_typescript: bool) -> bool {
    match kind {
        AstKind::TSTypeAliasDeclaration(_)
        | AstKind::TSInterfaceDeclaration(_)
        | AstKind::TSGlobalDeclaration(_)
        | AstKind::TSNamespaceExportDeclaration(_)
        | AstKind::TSIndexSignature(_) => true,
        AstKind::Function(function) => function.body.is_none(),
        AstKind::MethodDefinition(method) => method.value.body.is_none(),
        AstKind::VariableDeclaration(declaration) => declaration.declare,
        AstKind::Class(class) => class.declare,
        AstKind::TSEnumDeclaration(declaration) => declaration.declare,
        AstKind::TSModuleDeclaration(namespace) => {
            namespace.declare || !matches!(namespace.body, Some(TSModuleDeclarationBody::TSModuleBlock(_)))
        }
        // Whether such a field resets what the base class has set depends on `tsconfig.json`. Nobody means it to.
        AstKind::PropertyDefinition(field) => {
            is_typescript && field.value.is_none() && !field.key.is_private_identifier()
        }
        _ => false,
    }
}

struct Eraser<'t, 'a> {
    tree: &'t Tree<'a>,
    splices: &'t mut Splices,
}

impl Eraser<'_, '_> {
    fn node(&mut self, kind: AstKind) {
        let span = kind.span();
        match kind {
            AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeParameterDeclaration(_)
            | AstKind::TSTypeParameterInstantiation(_)
            | AstKind::Decorator(_) => self.splices.erase(span),
            AstKind::TSAsExpression(cast) => self.keep_only(cast.expression.span(), span),
            AstKind::TSSatisfiesExpression(cast) => self.keep_only(cast.expression.span(), span),
            AstKind::TSNonNullExpression(cast) => self.keep_only(cast.expression.span(), span),
            AstKind::TSTypeAssertion(cast) => self.keep_only(cast.expression.span(), span),
            AstKind::VariableDeclarator(variable) if variable.definite => self.mark_after(variable.id.span()),
            AstKind::FormalParameter(parameter) => {
                self.modifiers(Span::new(span.start, parameter.pattern.span().start));
                self.mark_after(parameter.pattern.span());
            }
            AstKind::PropertyDefinition(field) => self.member(span, field.key.span()),
            AstKind::AccessorProperty(field) => self.member(span, field.key.span()),
            AstKind::MethodDefinition(method) => {
                self.member(span, method.key.span());
                self.parameter_properties(method);
            }
            AstKind::Function(function) => self.this_parameter(function),
            AstKind::Class(class) => self.class(class),
            AstKind::TSEnumDeclaration(declaration) => self.enumeration(declaration),
            AstKind::TSModuleDeclaration(namespace) => self.namespace(namespace),
            AstKind::TSImportEqualsDeclaration(alias) => {
                self.splices.replace(Span::new(span.start, alias.id.span.start), "const ");
            }
            AstKind::TSExportAssignment(export) => {
                self.splices.replace(Span::new(span.start, export.expression.span().start), "module.exports = ");
            }
            _ => {}
        }
    }

    fn keep_only(&mut self, inner: Span, outer: Span) {
        for side in [Span::new(outer.start, inner.start), Span::new(inner.end, outer.end)] {
            if !side.is_empty() {
                self.splices.erase(side);
            }
        }
    }

    fn member(&mut self, member: Span, key: Span) {
        self.modifiers(Span::new(member.start, key.start));
        self.mark_after(key);
    }

    fn modifiers(&mut self, head: Span) {
        let mut start = head.start;
        for word in self.tree.source(head).split(|c: char| c.is_ascii_whitespace()) {
            if MODIFIERS.contains(&word) {
                self.splices.erase(Span::sized(start, word.len() as u32));
            }
            start += word.len() as u32 + 1;
        }
    }

    /// Erases the `?` or `!` behind a name, if it has one.
    fn mark_after(&mut self, name: Span) {
        let rest = self.tree.text[name.end as usize..].trim_start_matches([' ', ']']);
        if rest.starts_with(['?', '!']) {
            self.splices.erase(Span::sized((self.tree.text.len() - rest.len()) as u32, 1));
        }
    }

    fn this_parameter(&mut self, function: &Function) {
        let Some(this) = &function.this_param else { return };
        let rest = self.tree.text[this.span.end as usize..].trim_start();
        let rest = rest.strip_prefix(',').unwrap_or(rest);
        self.splices.erase(Span::new(this.span.start, (self.tree.text.len() - rest.len()) as u32));
    }

    fn class(&mut self, class: &Class) {
        if class.r#abstract {
            let name = class.id.as_ref().map_or(class.body.span, |name| name.span);
            self.modifiers(Span::new(class.span.start, name.start));
        }
        if let Some(first) = class.implements.first()
            && let Some(keyword) = self.tree.text[..first.span.start as usize].rfind("implements")
        {
            self.splices.erase(Span::new(keyword as u32, class.body.span.start));
        }
    }

    /// `constructor(private gain)` also sets `this.gain`.
    fn parameter_properties(&mut self, method: &MethodDefinition) {
        let (MethodDefinitionKind::Constructor, Some(body)) = (method.kind, &method.value.body) else { return };
        let super_call = body.statements.iter().find(|statement| match statement {
            Statement::ExpressionStatement(statement) => statement.expression.is_super_call_expression(),
            _ => false,
        });
        let at = super_call.map_or(body.span.start + 1, |call| call.span().end);
        for parameter in method.value.params.items.iter().filter(|parameter| parameter.has_modifier()) {
            let name = self.tree.source(parameter.pattern.span());
            self.splices.insert(at, format!(";this.{name} = {name};"));
        }
    }

    fn enumeration(&mut self, declaration: &TSEnumDeclaration) {
        let name = declaration.id.name;
        let mut pending = format!("var {name} = {{}}; {{ let last$ = -1;");
        let mut done = declaration.span.start;
        for member in &declaration.body.members {
            let key = member.id.static_name();
            // A later member may use an earlier one by its bare name.
            if self.tree.source(member.id.span()) == key.as_str() && key.starts_with(char::is_uppercase) {
                pending += &format!("const {key} = ");
            }
            pending += &format!("last$ = {name}[{}] = ", quoted(&key));
            match &member.initializer {
                Some(value) => {
                    self.splices.replace(Span::new(done, value.span().start), std::mem::take(&mut pending));
                    done = value.span().end;
                }
                None => pending += "last$ + 1",
            }
            pending += &format!("; if (typeof last$ === 'number') {name}[last$] = {};", quoted(&key));
        }
        self.splices.replace(Span::new(done, declaration.span.end), pending + "}");
    }

    fn namespace(&mut self, namespace: &TSModuleDeclaration) {
        let Some(TSModuleDeclarationBody::TSModuleBlock(block)) = &namespace.body else { return };
        let name = namespace.id.name();
        let mut exported = Vec::new();
        for statement in &block.body {
            if let Statement::ExportNamedDeclaration(export) = statement {
                exported.extend(export.declaration.iter().flat_map(declared_names));
            }
        }
        self.splices
            .replace(Span::new(namespace.span.start, block.span.start), format!("var {name} = {name} ?? {{}};"));
        self.splices.insert(block.span.end - 1, format!(";Object.assign({name}, {{ {} }});", exported.join(", ")));
    }
}
