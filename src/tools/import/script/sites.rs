//! Finds the places at which a script patches a shader, and the functions that have to run to get there.

use std::collections::{BTreeMap, BTreeSet};

use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentExpression, BindingPattern, Class, ClassElement, Expression, FormalParameter, FormalParameters,
    JSXAttributeValue, MethodDefinitionKind, PropertyKey,
};
use oxc_span::{GetSpan, Span};
use serde::Serialize;

use super::tree::{Node, Tree};

const HOOK: &str = "onBeforeCompile";
/// How many calls away from a site its callers are looked for.
const CALL_DEPTH: usize = 4;

#[derive(Default, Serialize)]
pub struct Sites {
    pub sites: Vec<Site>,
    /// By the node of the function or class.
    pub scopes: BTreeMap<Node, Scope>,
}

#[derive(Serialize)]
pub struct Site {
    pub kind: SiteKind,
    /// What `--function` may call it, the most particular first.
    names: Vec<String>,
    /// The function or class in which it stands. For a [`SiteKind::Function`], that function.
    scope: Option<Node>,
    /// The bytes to point at.
    pub at: (u32, u32),
    #[serde(skip)]
    pub node: Node,
    /// The expression that gives the hook, or the options of a CustomShaderMaterial.
    #[serde(skip)]
    pub value: Option<Span>,
    /// The expression that gives the material.
    #[serde(skip)]
    pub owner: Option<Span>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SiteKind {
    /// `onBeforeCompile` is given a value.
    Assignment,
    /// A class has the method.
    Method,
    /// A function edits the shader that it is given.
    Function,
    /// The file is only a hook's body.
    Body,
    /// `ShaderChunk` or `ShaderLib` is written to.
    Chunk,
    /// The options of a CustomShaderMaterial.
    Pair,
}

/// A function, or a class with its constructor.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    /// For a method, its class.
    parent: Option<Node>,
    /// Whether it is called on an instance of its parent.
    needs_instance: bool,
    parameters: Vec<Parameter>,
    /// The scopes that name this one, and so may call it with its real arguments.
    callers: BTreeSet<Node>,
    /// Whether it leads to a site. Others are listed only so that `--function` can call them.
    #[serde(skip)]
    pub is_on_path: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Parameter {
    /// Empty for a pattern.
    name: String,
    annotation: String,
    is_optional: bool,
    /// Whether the function reads a property of it.
    is_object: bool,
}

impl Sites {
    pub fn find(tree: &Tree) -> Sites {
        let mut found = Sites::default();
        let has_pairs = tree.text.contains("custom-shader-material") || tree.text.contains("csm_");
        for (node, kind) in tree.nodes() {
            found.consider(tree, node, kind, has_pairs);
        }
        found.drop_inner_sites(tree);
        found.add_scopes(tree);
        found
    }

    fn consider(&mut self, tree: &Tree, node: Node, kind: AstKind, has_pairs: bool) {
        let is_named = |key: &PropertyKey, name: &str| key.is_specific_static_name(name);
        match kind {
            AstKind::AssignmentExpression(assignment) => self.consider_assignment(tree, node, assignment),
            AstKind::ObjectProperty(property) if is_named(&property.key, HOOK) => {
                if property.method {
                    let function = child_at(tree, node, property.value.span());
                    self.add(tree, SiteKind::Function, function, property.key.span());
                } else {
                    self.add_assignment(tree, node, property.key.span(), &property.value, None);
                }
            }
            AstKind::PropertyDefinition(field) if is_named(&field.key, HOOK) => {
                if let Some(value) = &field.value {
                    self.add_assignment(tree, node, field.key.span(), value, None);
                }
            }
            AstKind::MethodDefinition(method)
                if is_named(&method.key, HOOK)
                    && method.value.body.is_some()
                    && method.kind == MethodDefinitionKind::Method
                    && !method.r#static =>
            {
                self.add(tree, SiteKind::Method, node, method.key.span());
            }
            AstKind::JSXAttribute(attribute) if attribute.is_identifier(HOOK) => {
                if let Some(JSXAttributeValue::ExpressionContainer(container)) = &attribute.value
                    && let Some(value) = container.expression.as_expression()
                {
                    self.add_assignment(tree, node, attribute.name.span(), value, None);
                }
            }
            AstKind::CallExpression(call)
                if call.callee.is_specific_member_access("Object", "assign")
                    && call.arguments.first().is_some_and(|target| names_library(tree.source(target.span()))) =>
            {
                self.add(tree, SiteKind::Chunk, node, call.callee.span());
            }
            AstKind::ObjectProperty(property) if has_pairs && is_named(&property.key, "baseMaterial") => {
                self.add(tree, SiteKind::Pair, node, property.key.span()).value = Some(tree.span(tree.parent(node)));
            }
            AstKind::JSXAttribute(attribute) if has_pairs && attribute.is_identifier("baseMaterial") => {
                let element = tree.span(tree.parent(tree.parent(node)));
                self.add(tree, SiteKind::Pair, node, attribute.name.span()).value = Some(element);
            }
            _ => {}
        }
    }

    fn consider_assignment(&mut self, tree: &Tree, node: Node, assignment: &AssignmentExpression) {
        let target = assignment.left.span();
        let Some(member) = assignment.left.as_member_expression() else {
            if tree.source(target) == HOOK {
                self.add_assignment(tree, node, target, &assignment.right, None);
            }
            return;
        };
        let (object, property) = (member.object(), member.static_property_name());
        if property == Some(HOOK) {
            self.add_assignment(tree, node, target, &assignment.right, Some(object));
        } else if names_library(tree.source(object.span())) {
            // Addons list the shaders of their own materials there.
            if !tree.source(object.span()).ends_with("ShaderLib") {
                self.add(tree, SiteKind::Chunk, node, target);
            }
        } else if let Expression::Identifier(shader) = object.get_inner_expression()
            && property.is_none_or(is_stage)
        {
            self.consider_edit(tree, node, &shader.name, property.is_some());
        }
    }

    /// `node` writes to `shader.vertexShader`, or if `is_sure` is off to `shader[something]`.
    fn consider_edit(&mut self, tree: &Tree, node: Node, shader: &str, is_sure: bool) {
        let is_named = |parameter: &FormalParameter| tree.source(parameter.pattern.span()) == shader;
        let takes_it =
            |node: &Node| parameters_of(tree.kind(*node)).is_some_and(|list| list.items.iter().any(is_named));
        let Some(function) = tree.ancestors(node).find(takes_it) else {
            if is_sure && shader == "shader" && scope_of(tree, node).is_none() {
                self.add(tree, SiteKind::Body, 0, tree.span(node));
            }
            return;
        };
        let text = tree.source(tree.span(function));
        let is_edit = is_sure || (text.contains(".replace") && (text.contains("xShader") || text.contains("tShader")));
        // What is done to a ShaderMaterial's own shaders is no patch.
        let is_material = ["material", "mat"].iter().any(|ending| shader.to_lowercase().ends_with(ending));
        if is_edit && !is_material {
            let head = parameters_of(tree.kind(function)).map_or(tree.span(function), |list| list.span);
            self.add(tree, SiteKind::Function, function, head);
        }
    }

    fn add_assignment(&mut self, tree: &Tree, node: Node, at: Span, value: &Expression, owner: Option<&Expression>) {
        let inner = value.get_inner_expression();
        if inner.is_null_or_undefined() {
            return;
        }
        let site = self.add(tree, SiteKind::Assignment, node, at);
        (site.value, site.owner) = (Some(value.span()), owner.map(GetSpan::span));
        let mut names = Vec::new();
        if let Some(owner) = owner {
            let path = tree.source(owner.get_inner_expression().span());
            let path = path.strip_prefix("this.").unwrap_or(path);
            names.extend([path, path.rsplit('.').next().unwrap_or(path), path.split('.').next().unwrap_or(path)]);
        }
        match inner {
            Expression::FunctionExpression(function) => names.extend(function.name().map(|name| name.as_str())),
            _ => names.push(tree.source(inner.span())),
        }
        names.retain(|name| *name != "this" && name.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c)));
        site.names.splice(0..0, names.into_iter().map(String::from));
    }

    fn add(&mut self, tree: &Tree, kind: SiteKind, node: Node, at: Span) -> &mut Site {
        let known = self.sites.iter().position(|site| site.node == node);
        let index = known.unwrap_or(self.sites.len());
        if known.is_none() {
            let around = std::iter::once(node).chain(tree.ancestors(node));
            let names = around.filter_map(|node| name_given_by(tree, node)).map(String::from).collect();
            let scope = if kind == SiteKind::Function { Some(node) } else { scope_of(tree, node) };
            self.sites.push(Site { kind, names, scope, at: (at.start, at.end), node, value: None, owner: None });
        }
        &mut self.sites[index]
    }

    /// What stands inside a hook is a part of that hook.
    fn drop_inner_sites(&mut self, tree: &Tree) {
        let mut hooks = Vec::new();
        for site in &self.sites {
            match site.kind {
                SiteKind::Assignment => hooks.extend(site.value.map(|value| (site.node, value))),
                SiteKind::Method | SiteKind::Function => hooks.push((site.node, tree.span(site.node))),
                SiteKind::Body | SiteKind::Chunk | SiteKind::Pair => {}
            }
        }
        self.sites.retain(|site| {
            !hooks.iter().any(|(node, hook)| *node != site.node && hook.contains_inclusive(tree.span(site.node)))
        });
    }

    fn add_scopes(&mut self, tree: &Tree) {
        for index in 0..self.sites.len() {
            let Site { scope, node, value, kind, .. } = self.sites[index];
            self.add_path(tree, scope);
            // A hook tells when it runs, so that one which another calls is not listed apart.
            if let (SiteKind::Assignment, Some(value)) = (kind, value) {
                let hook = child_at(tree, node, value);
                if is_scope(tree, hook) {
                    self.add_path(tree, Some(hook));
                }
            }
        }
        for _ in 0..CALL_DEPTH {
            self.add_callers(tree);
        }
        for (node, _) in tree.nodes() {
            if is_scope(tree, node) && scope_of(tree, node).is_none() {
                self.scopes.entry(node).or_insert_with(|| Scope::of(tree, node));
            }
        }
    }

    fn add_path(&mut self, tree: &Tree, innermost: Option<Node>) {
        for node in std::iter::successors(innermost, |node| scope_of(tree, *node)) {
            self.scopes.entry(node).or_insert_with(|| Scope::of(tree, node)).is_on_path = true;
        }
    }

    fn add_callers(&mut self, tree: &Tree) {
        let named: Vec<_> = self.scopes.keys().filter_map(|node| Some((own_name(tree, *node)?, *node))).collect();
        for (node, kind) in tree.nodes() {
            let used = match kind {
                _ if matches!(tree.kind(tree.parent(node)), AstKind::TSTypeReference(_) | AstKind::TSTypeQuery(_)) => {
                    continue;
                }
                AstKind::IdentifierReference(reference) => reference.name.as_str(),
                AstKind::StaticMemberExpression(member) if matches!(member.object, Expression::ThisExpression(_)) => {
                    member.property.name.as_str()
                }
                AstKind::PrivateFieldExpression(member) => member.field.name.as_str(),
                _ => continue,
            };
            for (_, callee) in named.iter().filter(|(name, _)| *name == used && used != HOOK) {
                // What stands inside it cannot be what first calls it.
                if tree.span(*callee).contains_inclusive(kind.span()) {
                    continue;
                }
                let caller = scope_of(tree, node);
                self.add_path(tree, caller);
                self.scopes.entry(*callee).and_modify(|callee| callee.callers.extend(caller));
            }
        }
    }
}

impl Scope {
    fn of(tree: &Tree, node: Node) -> Scope {
        let list = match tree.kind(node) {
            AstKind::Class(class) => constructor_parameters(class),
            kind => parameters_of(kind),
        };
        let describe = |parameter: &FormalParameter| {
            let is_pattern = matches!(parameter.pattern, BindingPattern::ObjectPattern(_));
            let annotation = parameter.type_annotation.as_ref().map(|annotation| tree.source(annotation.span));
            let name = parameter.pattern.get_identifier_name().map(|name| name.to_string()).unwrap_or_default();
            Parameter {
                is_object: [".", "?."].iter().any(|dot| tree.source(tree.span(node)).contains(&format!("{name}{dot}"))),
                name,
                annotation: annotation.unwrap_or_default().to_owned(),
                is_optional: !is_pattern && (parameter.optional || parameter.initializer.is_some()),
            }
        };
        let needs_instance = match tree.kind(tree.parent(node)) {
            AstKind::MethodDefinition(method) => !method.r#static,
            _ => false,
        };
        Scope {
            parent: scope_of(tree, node),
            needs_instance,
            parameters: list.iter().flat_map(|list| &list.items).map(describe).collect(),
            callers: BTreeSet::new(),
            is_on_path: false,
        }
    }
}

fn is_stage(property: &str) -> bool {
    property == "vertexShader" || property == "fragmentShader"
}

fn names_library(path: &str) -> bool {
    path.split(|c: char| !c.is_alphanumeric()).any(|word| word == "ShaderChunk" || word == "ShaderLib")
        && !path.contains("uniforms")
}

/// The first node from `node` on that has this span.
fn child_at(tree: &Tree, node: Node, span: Span) -> Node {
    tree.nodes().skip(node + 1).find(|(_, kind)| kind.span() == span).map_or(node, |(child, _)| child)
}

fn is_scope(tree: &Tree, node: Node) -> bool {
    match (tree.kind(node), tree.kind(tree.parent(node))) {
        (AstKind::Function(_), AstKind::MethodDefinition(method)) if method.kind.is_constructor() => false,
        (AstKind::Function(function), _) => function.body.is_some(),
        (AstKind::Class(class), _) => !class.declare,
        (kind, _) => matches!(kind, AstKind::ArrowFunctionExpression(_)),
    }
}

/// The innermost function or class around a node.
pub fn scope_of(tree: &Tree, node: Node) -> Option<Node> {
    tree.ancestors(node).find(|node| is_scope(tree, *node))
}

fn parameters_of<'a>(kind: AstKind<'a>) -> Option<&'a FormalParameters<'a>> {
    match kind {
        AstKind::Function(function) => Some(&function.params),
        AstKind::ArrowFunctionExpression(arrow) => Some(&arrow.params),
        _ => None,
    }
}

fn constructor_parameters<'a>(class: &'a Class<'a>) -> Option<&'a FormalParameters<'a>> {
    class.body.body.iter().rev().find_map(|member| match member {
        ClassElement::MethodDefinition(method) if method.kind.is_constructor() => Some(&*method.value.params),
        _ => None,
    })
}

/// The name that a node gives to what stands in it.
fn name_given_by<'a>(tree: &Tree<'a>, node: Node) -> Option<&'a str> {
    let key = match tree.kind(node) {
        AstKind::Function(function) => function.id.as_ref()?.span,
        AstKind::Class(class) => class.id.as_ref()?.span,
        AstKind::VariableDeclarator(variable) => variable.id.get_binding_identifier()?.span,
        AstKind::MethodDefinition(method) if !method.kind.is_constructor() => method.key.span(),
        AstKind::PropertyDefinition(field) => field.key.span(),
        AstKind::ObjectProperty(property) => property.key.span(),
        AstKind::ExportDefaultDeclaration(_) => return Some("default"),
        _ => return None,
    };
    Some(tree.source(key).trim_matches(['#', '"', '\'']))
}

/// What other code calls a function or class, also through a wrapper such as `forwardRef(...)`.
fn own_name<'a>(tree: &Tree<'a>, scope: Node) -> Option<&'a str> {
    let mut holders = tree.ancestors(scope).skip_while(|node| matches!(tree.kind(*node), AstKind::CallExpression(_)));
    holders
        .next()
        .and_then(|holder| match tree.kind(holder) {
            AstKind::Function(_) | AstKind::Class(_) | AstKind::ExportDefaultDeclaration(_) => None,
            _ => name_given_by(tree, holder),
        })
        .or(name_given_by(tree, scope))
}
