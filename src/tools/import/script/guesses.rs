//! Adds the calls that tell when a value which only the running app has decides what GLSL there is.
//!
//! Inside a hook, every such choice counts. Elsewhere, one counts if the hook names a variable that it puts GLSL into.

use std::sync::LazyLock;

use oxc_ast::AstKind;
use oxc_ast::ast::{CallExpression, ComputedMemberExpression, ConditionalExpression, Expression, LogicalOperator};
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
            AstKind::LogicalExpression(both) if both.operator == LogicalOperator::And => {
                if watcher.is_glsl(&both.right) {
                    watcher.operands(&both.left, "decides", &watcher.receiver(node));
                }
            }
            AstKind::ForStatement(repeat) => {
                if let Some(test) = &repeat.test {
                    watcher.splices.wrap(test.span(), "graft$.turn() && (", ")");
                    watcher.repetition(test, repeat.body.span());
                }
            }
            AstKind::ForOfStatement(repeat) => watcher.repetition(&repeat.right, repeat.body.span()),
            AstKind::ForInStatement(repeat) => watcher.repetition(&repeat.right, repeat.body.span()),
            AstKind::CallExpression(call) => watcher.for_each(call),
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
