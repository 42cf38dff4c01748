//! Adds the calls that tell when a value which only the running app has decides what GLSL there is.
//!
//! Inside a hook, every such choice counts. Elsewhere, one counts if the hook names a variable that it puts GLSL into.

use std::sync::LazyLock;

use oxc_ast::AstKind;
use oxc_ast::ast::{
    ArrayExpressionElement, CallExpression, ComputedMemberExpression, ConditionalExpression, Expression,
    LogicalOperator, VariableDeclarator,
};
use oxc_span::{GetSpan, Span};
use regex::Regex;

use super::sites::Sites;
use super::splice::Splices;
use super::tree::{Node, Tree, quoted};

/// The start of a string that has a statement or a directive in it.
const GLSL: &str = r#"(?:/\*.*?\*/\s*|glsl)?(?:`[^`]*|'[^'\n]*|"[^"\n]*)(?:;|#define|#if|#include)"#;
const GLSL_NAME: &str = r"[\w$.]*(?i:glsl|shader|frag|vert\b|vert_|vertex|chunk)[\w$.]*";

pub fn add(tree: &Tree, sites: &Sites, splices: &mut Splices) {
    let mut watcher = Watcher { tree, sites, splices };
    for (node, kind) in tree.nodes() {
        match kind {
            AstKind::IfStatement(choice) => watcher.branch(&choice.test, choice.span),
            AstKind::SwitchStatement(switch) => watcher.branch(&switch.discriminant, switch.span),
            AstKind::ConditionalExpression(choice) => watcher.conditional(node, choice),
            AstKind::LogicalExpression(both)
                if both.operator == LogicalOperator::And && watcher.is_glsl(&both.right) =>
            {
                watcher.operands(&both.left, "decides", &watcher.receiver(node));
            }
            AstKind::ForStatement(repeat) => {
                if let Some(test) = &repeat.test {
                    watcher.splices.wrap(test.span(), "graft$.turn() && (", ")");
                    watcher.repetition(test, repeat.body.span());
                }
            }
            AstKind::ForOfStatement(repeat) => watcher.repetition(&repeat.right, repeat.body.span()),
            AstKind::ForInStatement(repeat) => watcher.repetition(&repeat.right, repeat.body.span()),
            AstKind::CallExpression(call) => {
                watcher.for_each(call);
                watcher.joined(node, call);
            }
            AstKind::VariableDeclarator(variable) => {
                watcher.flag(variable);
                watcher.filled_later(variable);
            }
            AstKind::ComputedMemberExpression(member) => watcher.look_up(node, member),
            _ => {}
        }
    }
}

struct Watcher<'t, 'a> {
    tree: &'t Tree<'a>,
    sites: &'t Sites,
    splices: &'t mut Splices,
}

impl Watcher<'_, '_> {
    fn branch(&mut self, test: &Expression, whole: Span) {
        static MAY_WRITE_GLSL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"(vertex|fragment)Shader|\bshader\b[,)]|defines|\breturn\b|[`'"]"#).unwrap());
        let branches = Span::new(test.span().end, whole.end);
        if MAY_WRITE_GLSL.is_match(self.tree.source(branches)) {
            self.operands(test, "decides", &self.filled_in(branches));
        }
    }

    fn conditional(&mut self, node: Node, choice: &ConditionalExpression) {
        if self.is_glsl(&choice.consequent) || self.is_glsl(&choice.alternate) {
            self.operands(&choice.test, "decides", &self.receiver(node));
        } else {
            self.branch(&choice.test, choice.span);
        }
    }

    /// `items` is a list, or the test of a `for`.
    fn repetition(&mut self, items: &Expression, body: Span) {
        static EDITS: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(vertex|fragment)Shader\s*\+?=[^=]|\.replace(All)?\(|\(\s*shader\s*[,)]").unwrap()
        });
        let filled = self.filled_in(body);
        if filled.is_empty() && !EDITS.is_match(self.tree.source(body)) {
            return;
        }
        let items = match items.get_inner_expression() {
            Expression::CallExpression(call) if self.tree.source(call.callee.span()).starts_with("Object.") => {
                call.arguments.first().and_then(|table| table.as_expression()).unwrap_or(items)
            }
            _ => items,
        };
        self.operands(items, "repeats", &filled);
    }

    fn for_each(&mut self, call: &CallExpression) {
        if let Expression::StaticMemberExpression(method) = &call.callee
            && method.property.name == "forEach"
            && let Some(callback) = call.arguments.first()
            && !matches!(method.object, Expression::Super(_))
            && !self.tree.source(method.object.span()).contains("?.")
        {
            self.repetition(&method.object, callback.span());
        }
    }

    /// `Object.values`, `Array.from` and a spread make a real list of a stand-in, so its `join` leaves no mark.
    fn joined(&mut self, node: Node, call: &CallExpression) {
        if let Expression::StaticMemberExpression(method) = &call.callee
            && method.property.name == "join"
            && !self.tree.source(method.object.span()).contains("?.")
            && let Some(items) = self.listed(&method.object)
        {
            self.operands(items, "repeats", &self.receiver(node));
        }
    }

    /// What a list was made of, or what gave its length, at the start of a chain of calls.
    fn listed<'e, 'a>(&self, list: &'e Expression<'a>) -> Option<&'e Expression<'a>> {
        let (callee, arguments) = match list.get_inner_expression() {
            Expression::ArrayExpression(array) => {
                let [ArrayExpressionElement::SpreadElement(spread)] = array.elements.as_slice() else { return None };
                return self.listed(&spread.argument).or(Some(&spread.argument));
            }
            Expression::CallExpression(call) => (&call.callee, &call.arguments),
            Expression::NewExpression(call) => (&call.callee, &call.arguments),
            _ => return None,
        };
        let name = self.tree.source(callee.span());
        if !matches!(name, "Array" | "Array.from" | "Object.keys" | "Object.values" | "Object.entries") {
            let Expression::StaticMemberExpression(method) = callee else { return None };
            return self.listed(&method.object);
        }
        match arguments.first()?.as_expression()? {
            Expression::ObjectExpression(shape) if name == "Array.from" => {
                shape.properties.first()?.as_property().filter(|length| !length.shorthand).map(|length| &length.value)
            }
            source => Some(source),
        }
    }

    /// A comparison makes a real boolean of a stand-in, which a test further on would take for a fact.
    fn flag(&mut self, variable: &VariableDeclarator) {
        let (Some(name), Some(value)) = (variable.id.get_identifier_name(), &variable.init) else { return };
        let is_flag = match value.get_inner_expression() {
            Expression::BinaryExpression(both) => both.operator.is_equality() || both.operator.is_compare(),
            Expression::UnaryExpression(unary) => unary.operator.is_not(),
            Expression::CallExpression(call) => sought(call).is_some(),
            _ => false,
        };
        let is_tested = || {
            let name = regex::escape(&name);
            let test = Regex::new(&format!(r"if\s*\(\s*!?\s*{name}\b|\b{name}\s*(\?[^.?]|&&)")).expect("it is valid");
            test.is_match(self.tree.text)
        };
        if is_flag && is_tested() {
            self.operands(value, "decides", &quoted(&name));
        }
    }

    /// An empty text that a download or a state's setter fills is no value to make GLSL of.
    fn filled_later(&mut self, variable: &VariableDeclarator) {
        let Some(value) = &variable.init else { return };
        let Some(name) = variable.id.get_binding_identifiers().first().map(|first| first.name.as_str()) else { return };
        let is_empty = |text: &Expression| matches!(self.tree.source(text.span()), "''" | "\"\"" | "``");
        let empty = match value {
            Expression::CallExpression(call) if self.tree.source(call.callee.span()).ends_with("useState") => {
                call.arguments.first().and_then(|first| first.as_expression()).filter(|first| is_empty(first))
            }
            _ if is_empty(value) && self.is_set_on_arrival(name) => Some(value),
            _ => None,
        };
        if let Some(empty) = empty {
            self.splices.wrap(empty.span(), "(", &format!(", graft$.later({}))", quoted(name)));
        }
    }

    /// Whether a variable is assigned in the callback of a `then` or a `load`, and no hook is set there.
    fn is_set_on_arrival(&self, name: &str) -> bool {
        let waits = |node: Node| {
            let AstKind::CallExpression(call) = self.tree.kind(node) else { return false };
            let has_site = self.sites.sites.iter().any(|site| call.span.contains_inclusive(self.tree.span(site.node)));
            matches!(call.callee_name(), Some("then" | "load")) && !has_site
        };
        self.tree.nodes().any(|(node, kind)| {
            let AstKind::AssignmentExpression(assignment) = kind else { return false };
            self.tree.source(assignment.left.span()) == name && self.tree.ancestors(node).any(waits)
        })
    }

    /// A table of GLSL, as in `SNIPPETS[kind]`, gives `undefined` for a key that has no real value.
    fn look_up(&mut self, node: Node, member: &ComputedMemberExpression) {
        static TABLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!(r"^([A-Z_]{{3,}}|{GLSL_NAME})$")).unwrap());
        let table = self.tree.source(member.object.span());
        if TABLE.is_match(table) && !member.expression.is_literal() {
            let after = format!("), {table}, [{}])", self.receiver(node));
            self.splices.wrap(member.expression.span(), "graft$.picks((", &after);
        }
    }

    /// Hands each value on which a test depends to `probe`, with the variables that the test bears on.
    fn operands(&mut self, test: &Expression, probe: &str, variables: &str) {
        match test.get_inner_expression() {
            Expression::LogicalExpression(both) => {
                self.operands(&both.left, probe, variables);
                self.operands(&both.right, probe, variables);
            }
            Expression::BinaryExpression(both) => {
                self.operands(&both.left, probe, variables);
                self.operands(&both.right, probe, variables);
            }
            Expression::UnaryExpression(unary) if unary.operator.is_not() => {
                self.operands(&unary.argument, probe, variables);
            }
            operand if operand.is_literal() => {}
            operand => {
                self.splices.wrap(operand.span(), &format!("graft$.{probe}(("), &format!("), [{variables}])"));
                if let Expression::CallExpression(call) = operand
                    && let Some(sought) = sought(call)
                {
                    self.operands(sought, probe, variables);
                }
                if let Expression::StaticMemberExpression(member) = operand
                    && !matches!(member.object, Expression::Super(_))
                {
                    let key = quoted(&member.property.name);
                    self.splices.wrap(member.object.span(), "graft$.asks(", &format!(", {key})"));
                }
            }
        }
    }

    fn is_glsl(&self, value: &Expression) -> bool {
        static VALUE: LazyLock<Regex> = LazyLock::new(|| Regex::new(&format!("^(?:{GLSL}|{GLSL_NAME}$)")).unwrap());
        VALUE.is_match(self.tree.source(value.get_inner_expression().span()))
    }

    /// The variables that some code puts GLSL into, as a list of strings. Code around a hook only decides if it is set.
    fn filled_in(&self, code: Span) -> String {
        static FILLS: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!(r"([\w$]+)\s*(?:\+?=|\.push\()\s*{GLSL}")).unwrap());
        if self.sites.sites.iter().any(|site| code.contains_inclusive(self.tree.span(site.node))) {
            return String::new();
        }
        let names = FILLS.captures_iter(self.tree.source(code)).map(|found| quoted(&found[1]));
        names.collect::<Vec<_>>().join(", ")
    }

    /// The variable whose value an expression is a part of, as such a list.
    fn receiver(&self, node: Node) -> String {
        let name = self.tree.ancestors(node).find_map(|node| match self.tree.kind(node) {
            AstKind::VariableDeclarator(variable) => Some(variable.id.get_identifier_name().map(String::from)),
            AstKind::AssignmentExpression(assignment) => {
                Some(self.tree.source(assignment.left.span()).rsplit('.').next().map(String::from))
            }
            AstKind::FunctionBody(_) | AstKind::NewExpression(_) => Some(None),
            _ => None,
        });
        name.flatten().map(|name| quoted(&name)).unwrap_or_default()
    }
}

/// The argument of a search such as `MODES.includes(mode)` or `/iPad/.test(agent)`.
fn sought<'e, 'a>(call: &'e CallExpression<'a>) -> Option<&'e Expression<'a>> {
    if !matches!(call.callee_name(), Some("includes" | "test" | "has")) {
        return None;
    }
    call.arguments.first()?.as_expression()
}
