//! Turns JSX into calls of `graft$.element(tag, type, props, ...children)`. Text between tags is dropped.

use oxc_ast::AstKind;
use oxc_ast::ast::{JSXAttribute, JSXAttributeValue, JSXChild, JSXElement, JSXElementName, JSXExpression};
use oxc_span::{GetSpan, Span};

use super::splice::Splices;
use super::tree::{Tree, quoted};

pub fn lower(tree: &Tree, splices: &mut Splices) {
    for (_, kind) in tree.nodes() {
        match kind {
            AstKind::JSXElement(element) => lower_element(element, tree, splices),
            AstKind::JSXFragment(fragment) => {
                splices.replace(fragment.opening_fragment.span, " graft$.element('', '', {}");
                separate(&fragment.children, splices);
                splices.replace(fragment.closing_fragment.span, ")");
            }
            AstKind::JSXAttribute(attribute) => lower_attribute(attribute, tree, splices),
            AstKind::JSXText(text) => splices.erase(text.span),
            AstKind::JSXSpreadAttribute(_) | AstKind::JSXSpreadChild(_) => replace_braces(kind.span(), "", "", splices),
            AstKind::JSXExpressionContainer(container) => match container.expression {
                JSXExpression::EmptyExpression(_) => splices.replace(container.span, "null"),
                _ => replace_braces(container.span, "(", ")", splices),
            },
            _ => {}
        }
    }
}

fn lower_element(element: &JSXElement, tree: &Tree, splices: &mut Splices) {
    let opening = &element.opening_element;
    let tag = tree.source(opening.name.span());
    let ty = match opening.name {
        JSXElementName::Identifier(_) | JSXElementName::NamespacedName(_) => quoted(tag),
        _ => tag.to_owned(),
    };
    let head = Span::new(opening.span.start, opening.name.span().end);
    splices.replace(head, format!(" graft$.element({}, {ty}, {{", quoted(tag)));
    for attribute in opening.attributes.iter().skip(1) {
        splices.insert(attribute.span().start, ",");
    }
    let last = opening.attributes.last().map_or(head, GetSpan::span);
    let tail = Span::new(last.end, opening.span.end);
    match &element.closing_element {
        Some(closing) => {
            splices.replace(tail, "}");
            separate(&element.children, splices);
            splices.replace(closing.span, ")");
        }
        None => splices.replace(tail, "})"),
    }
}

fn lower_attribute(attribute: &JSXAttribute, tree: &Tree, splices: &mut Splices) {
    let key = quoted(tree.source(attribute.name.span()));
    match &attribute.value {
        None => splices.replace(attribute.span, format!("{key}: true")),
        Some(JSXAttributeValue::StringLiteral(text)) => {
            splices.replace(attribute.span, format!("{key}: {}", quoted(&text.value)));
        }
        Some(value) => splices.replace(Span::new(attribute.span.start, value.span().start), format!("{key}:")),
    }
}

fn separate(children: &[JSXChild], splices: &mut Splices) {
    for child in children.iter().filter(|child| !matches!(child, JSXChild::Text(_))) {
        splices.insert(child.span().start, ",");
    }
}

fn replace_braces(span: Span, open: &str, close: &str, splices: &mut Splices) {
    splices.replace(Span::sized(span.start, 1), open);
    splices.replace(Span::sized(span.end - 1, 1), close);
}
