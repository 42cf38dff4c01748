//! Adds the calls through which `js/trial.js` follows a script, and leads it to a site that it would not get to.
//!
//! Of two wrappers around one expression the earlier is outside, so the order of the steps in [`add`] matters.

use std::sync::LazyLock;

use oxc_ast::AstKind;
use oxc_ast::ast::{
    Expression, LogicalOperator, MethodDefinition, MethodDefinitionKind, Statement, UnaryOperator, VariableDeclaration,
};
use oxc_span::{GetSpan, Span};
use regex::Regex;

use super::sites::{Site, SiteKind, Sites, scope_of};
use super::splice::Splices;
use super::tree::{Node, Tree, quoted};

/// `top_of` gives the start of the script that holds a byte.
pub fn add(tree: &Tree, sites: &Sites, top_of: &dyn Fn(u32) -> u32, splices: &mut Splices) {
    let mut probes = Probes { tree, sites, splices };
    for node in sites.scopes.keys() {
        probes.tell_entry(*node);
    }
    probes.tolerate_faults();
    for (index, site) in sites.sites.iter().enumerate() {
        probes.steer_to(index, site);
    }
    for (index, site) in sites.sites.iter().enumerate() {
        probes.tell_site(index, site);
    }
    for node in sites.scopes.keys() {
        probes.tell_making(*node, top_of);
    }
    for (node, kind) in tree.nodes() {
        probes.watch(node, kind);
    }
}

struct Probes<'t, 'a> {
    tree: &'t Tree<'a>,
    sites: &'t Sites,
    splices: &'t mut Splices,
}

impl Probes<'_, '_> {
    fn tell_entry(&mut self, scope: Node) {
        let call = format!("graft$.enter({scope})");
        match self.tree.kind(scope) {
            // A field is set as soon as there is a `this`.
            AstKind::Class(class) => {
                self.splices.insert(class.body.span.start + 1, format!("#graft$ = graft$.enter({scope}, this);"));
            }
            _ if !self.sites.scopes[&scope].is_on_path => {}
            AstKind::ArrowFunctionExpression(arrow) if arrow.expression => {
                self.splices.wrap(arrow.body.span, &format!("({call}, "), ")");
            }
            AstKind::ArrowFunctionExpression(arrow) => self.splices.insert(arrow.body.span.start + 1, call + ";"),
            AstKind::Function(function) => {
                let Some(body) = &function.body else { return };
                self.splices.insert(body.span.start + 1, call + ";");
            }
            _ => {}
        }
    }

    /// Hands over each function and class as it is made, with the variables that it closes over.
    fn tell_making(&mut self, scope: Node, top_of: &dyn Fn(u32) -> u32) {
        let (tree, holder) = (self.tree, self.tree.parent(scope));
        match (tree.kind(scope), tree.kind(holder)) {
            (AstKind::Class(class), _) => {
                self.splices.insert(class.body.span.start + 1, format!("static {{ graft$.made({scope}, this); }}"));
            }
            (_, AstKind::MethodDefinition(method)) => self.tell_method(scope, method),
            (_, AstKind::ObjectProperty(property)) if property.method || property.kind.is_accessor() => {
                let key = quoted(&property.key.static_name().unwrap_or_default());
                self.splices.wrap(tree.span(tree.parent(holder)), &format!("graft$.madeIn({scope}, {key}, "), ")");
            }
            (AstKind::Function(function), _) if function.is_declaration() && function.id.is_some() => {
                let start = match tree.kind(holder) {
                    AstKind::FunctionBody(_) | AstKind::BlockStatement(_) => tree.span(holder).start + 1,
                    _ if scope_of(tree, scope).is_none() => top_of(function.span.start),
                    _ => function.span.end,
                };
                let name = function.name().map(|name| name.as_str()).unwrap_or_default();
                self.splices.insert(start, format!(";graft$.made({scope}, {name});"));
            }
            (kind, _) => self.splices.wrap(kind.span(), &format!("graft$.made({scope}, "), ")"),
        }
    }

    /// A private method can only be called from inside its class.
    fn tell_method(&mut self, scope: Node, method: &MethodDefinition) {
        let key = self.tree.source(method.key.span());
        let is_name = method.key.is_identifier() || method.key.is_private_identifier();
        let member = if is_name { format!("this.{key}") } else { format!("this[{key}]") };
        let code = match method.kind {
            MethodDefinitionKind::Get => member,
            MethodDefinitionKind::Set => format!("{member} = list[0]"),
            _ => format!("{member}(...list)"),
        };
        let call = format!("graft$.made({scope}, function (...list) {{ return {code}; }}, this)");
        self.splices.insert(method.span.end, format!("static {{ {call}; }}"));
    }

    /// Much of an app cannot work without its page and its models. On the way to a site, such a statement is skipped.
    fn tolerate_faults(&mut self) {
        let tree = self.tree;
        for (node, _) in tree.nodes() {
            let statements = tree.statements(node);
            if statements.is_empty() || !self.is_on_path(node) {
                continue;
            }
            let is_body = matches!(tree.kind(node), AstKind::Program(_) | AstKind::FunctionBody(_));
            let has_site = self.sites.sites.iter().any(|site| tree.span(node).contains_inclusive(tree.span(site.node)));
            if is_body || has_site {
                for statement in statements {
                    self.tolerate(statement);
                }
            }
        }
    }

    fn is_on_path(&self, node: Node) -> bool {
        match scope_of(self.tree, node) {
            Some(scope) => self.sites.scopes.get(&scope).is_some_and(|scope| scope.is_on_path),
            None => true,
        }
    }

    fn tolerate(&mut self, statement: &Statement) {
        static BEARS_ON_SHADERS: LazyLock<Regex> = LazyLock::new(|| Regex::new("(?i)defines|chunk|ShaderLib").unwrap());
        match statement {
            Statement::VariableDeclaration(variables) => self.tolerate_values(variables),
            Statement::ExportNamedDeclaration(export) => {
                if let Some(oxc_ast::ast::Declaration::VariableDeclaration(variables)) = &export.declaration {
                    self.tolerate_values(variables);
                }
            }
            _ if statement.is_declaration() || statement.is_module_declaration() => {}
            _ => {
                let text = self.tree.source(statement.span());
                let subject = text.strip_prefix("this.").unwrap_or(text);
                let subject = subject.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                let skip = format!("graft$.skip(fault$, {}, {})", quoted(subject), BEARS_ON_SHADERS.is_match(text));
                self.splices.wrap(statement.span(), "try {", &format!("}} catch (fault$) {{ {skip}; }}"));
            }
        }
    }

    fn tolerate_values(&mut self, variables: &VariableDeclaration) {
        for variable in &variables.declarations {
            let Some(value) = &variable.init else { continue };
            if value.is_function() || value.is_literal() || matches!(value, Expression::ClassExpression(_)) {
                continue;
            }
            let name = variable.id.get_binding_identifiers().first().map(|name| name.name.as_str()).unwrap_or_default();
            let guard = format!("graft$.guard({}, ", quoted(name));
            match value {
                Expression::AwaitExpression(wait) if !self.may_pause(wait.argument.span()) => {
                    self.splices.wrap(wait.argument.span(), &format!("{guard}() => ("), "))");
                }
                _ if self.may_pause(value.span()) => {}
                _ => self.splices.wrap(value.span(), &format!("{guard}() => ("), "))"),
            }
        }
    }

    /// Code that pauses cannot move into an arrow function.
    fn may_pause(&self, span: Span) -> bool {
        let text = self.tree.source(span);
        text.contains("await") || text.contains("yield")
    }

    /// Lets a trial overrule each test that stands between the start of the file and a site.
    fn steer_to(&mut self, index: usize, site: &Site) {
        // An edit of a chunk is guarded by tests of the chunk, and is wrong where they fail.
        if matches!(site.kind, SiteKind::Chunk | SiteKind::Body) {
            return;
        }
        let (tree, goal) = (self.tree, self.tree.span(site.node));
        let holds_goal = |span: Span| span.contains_inclusive(goal);
        let mut tests = Vec::new();
        for node in tree.ancestors(site.node) {
            match (tree.kind(node), tree.kind(tree.parent(node))) {
                (AstKind::IfStatement(choice), _) => tests.push((&choice.test, holds_goal(choice.consequent.span()))),
                (AstKind::ConditionalExpression(choice), _) => {
                    tests.push((&choice.test, holds_goal(choice.consequent.span())));
                }
                (AstKind::LogicalExpression(both), _) => {
                    tests.push((&both.left, both.operator == LogicalOperator::And))
                }
                (AstKind::ForStatement(repeat), _) => tests.extend(repeat.test.as_ref().map(|test| (test, true))),
                (AstKind::WhileStatement(repeat), _) => tests.push((&repeat.test, true)),
                (AstKind::ForOfStatement(repeat), _) => {
                    self.splices.wrap(repeat.right.span(), &format!("graft$.steerLoop({index}, "), ")");
                }
                (AstKind::SwitchCase(case), AstKind::SwitchStatement(switch)) => {
                    for value in case.test.iter().chain([&switch.discriminant]) {
                        self.splices.wrap(value.span(), &format!("graft$.steerCase({index}, ("), "))");
                    }
                }
                _ => {}
            }
            for statement in tree.statements(node).iter().take_while(|statement| statement.span().end <= goal.start) {
                if let Statement::IfStatement(choice) = statement
                    && leaves(&choice.consequent)
                {
                    tests.push((&choice.test, false));
                }
            }
        }
        for (test, wanted) in tests {
            // Code for another release of three.js is not run on this one.
            let text = tree.source(test.span()).to_lowercase();
            if !holds_goal(test.span()) && !text.contains("revision") && !text.contains("version") {
                self.splices.wrap(test.span(), &format!("graft$.steer({index}, {wanted}, ("), "))");
            }
        }
    }

    fn tell_site(&mut self, index: usize, site: &Site) {
        if let Some(owner) = site.owner
            && !self.may_pause(owner)
            && self.tree.source(owner) != "super"
        {
            self.splices.wrap(owner, &format!("graft$.owner({index}, () => "), ")");
        }
        match (site.kind, self.tree.kind(site.node), site.value) {
            (SiteKind::Chunk, kind, _) => self.splices.wrap(kind.span(), &format!("graft$.reach({index}, "), ")"),
            (SiteKind::Assignment, AstKind::ObjectProperty(property), Some(name)) if property.shorthand => {
                self.splices.wrap(name, &format!("onBeforeCompile: graft$.reach({index}, "), ")");
            }
            (_, AstKind::PropertyDefinition(_), Some(value)) => {
                self.splices.wrap(value, &format!("graft$.reach({index}, "), ", this)");
            }
            (_, _, Some(value)) => self.splices.wrap(value, &format!("graft$.reach({index}, "), ")"),
            (_, _, None) => {}
        }
    }

    fn watch(&mut self, node: Node, kind: AstKind) {
        match kind {
            AstKind::AwaitExpression(wait) if self.is_on_path(node) => {
                self.splices.wrap(wait.argument.span(), "graft$.wait(", ")");
            }
            // Inside `with`, QuickJS cannot compile an optional call of a bare name.
            AstKind::CallExpression(call) if call.optional => {
                if let Expression::Identifier(name) = call.callee.get_inner_expression() {
                    self.splices.wrap(name.span, "graft$.same(", ")");
                }
            }
            AstKind::UnaryExpression(unary) if unary.operator == UnaryOperator::Typeof => {
                if let Expression::Identifier(name) = &unary.argument {
                    self.splices.wrap(name.span, "graft$.ifDefined(", ")");
                }
            }
            _ => {}
        }
    }
}

/// Whether a statement ends in a jump.
fn leaves(statement: &Statement) -> bool {
    match statement {
        Statement::BlockStatement(block) => block.body.last().is_some_and(leaves),
        _ => statement.is_jump_statement(),
    }
}
