//! A syntax tree as a flat list, so that each pass over it is a plain loop.

use oxc_ast::AstKind;
use oxc_ast::ast::{Program, Statement};
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

/// The index of a node. A parent's is lower than its children's, and the program's is 0.
pub type Node = usize;

pub struct Tree<'a> {
    pub text: &'a str,
    kinds: Vec<AstKind<'a>>,
    parents: Vec<Option<Node>>,
    open: Option<Node>,
}

impl<'a> Visit<'a> for Tree<'a> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.parents.push(self.open);
        self.open = Some(self.kinds.len());
        self.kinds.push(kind);
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.open = self.open.and_then(|node| self.parents[node]);
    }
}

impl<'a> Tree<'a> {
    pub fn of(program: &Program<'a>) -> Tree<'a> {
        let mut tree = Tree { text: program.source_text, kinds: Vec::new(), parents: Vec::new(), open: None };
        tree.visit_program(program);
        tree
    }

    pub fn nodes(&self) -> impl Iterator<Item = (Node, AstKind<'a>)> {
        self.kinds.iter().copied().enumerate()
    }

    pub fn kind(&self, node: Node) -> AstKind<'a> {
        self.kinds[node]
    }

    /// The program is its own parent.
    pub fn parent(&self, node: Node) -> Node {
        self.parents[node].unwrap_or(0)
    }

    /// The innermost first, without the node itself.
    pub fn ancestors(&self, node: Node) -> impl Iterator<Item = Node> {
        std::iter::successors(self.parents[node], |node| self.parents[*node])
    }

    pub fn span(&self, node: Node) -> Span {
        self.kinds[node].span()
    }

    pub fn source(&self, span: Span) -> &'a str {
        span.source_text(self.text)
    }

    /// The statements of a program, a block, a `case` or a function's body in braces.
    pub fn statements(&self, node: Node) -> &'a [Statement<'a>] {
        match (self.kind(node), self.kind(self.parent(node))) {
            (AstKind::FunctionBody(_), AstKind::ArrowFunctionExpression(arrow)) if arrow.expression => &[],
            (AstKind::FunctionBody(body), _) => &body.statements,
            (AstKind::Program(program), _) => &program.body,
            (AstKind::BlockStatement(block), _) => &block.body,
            (AstKind::SwitchCase(case), _) => &case.consequent,
            _ => &[],
        }
    }
}

/// A text as a string of JavaScript.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
