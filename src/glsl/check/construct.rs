//! Constructors of scalars, vectors, matrices, structs and arrays.

use std::sync::Arc;

use super::specifier::Shape;
use super::{Checker, Outcome};
use crate::glsl::tree::{ExprId, ExprKind, TokenRange};
use crate::glsl::types::Type;
use crate::glsl::{counted, fold, webgl};

impl Checker<'_> {
    pub(super) fn construct(&mut self, shape: Shape, arguments: Vec<ExprId>, span: TokenRange) -> Outcome<ExprId> {
        let name = TokenRange { start: span.start, end: span.start + 1 };
        self.refuse_array_type_in_es100(&shape, span)?;
        let ty = match shape.open {
            Some(_) => Type::Array(Arc::new(shape.ty), arguments.len().max(1) as u32),
            None => shape.ty,
        };
        if ty.has_sampler() || *ty.element() == Type::Void {
            return self.mismatch(name, format!("`{ty}` has no constructor")).stop();
        }
        self.expect_small(span, &ty, webgl::PRIVATE_COMPONENTS)?;
        match &ty {
            Type::Array(element, length) => {
                self.expect_count(&ty, *length as usize, arguments.len(), name)?;
                for &argument in &arguments {
                    self.expect_type(argument, element, || format!("an element of `{ty}`"))?;
                }
            }
            Type::Struct(definition) => {
                self.expect_count(&ty, definition.fields.len(), arguments.len(), name)?;
                for (&argument, field) in arguments.iter().zip(&definition.fields) {
                    self.expect_type(argument, &field.ty, || format!("the field `{}`", field.name))?;
                }
            }
            _ => self.expect_components(&ty, &arguments, name)?,
        }
        let constant = self.operands(&arguments).map(|values| fold::construct(&ty, &values));
        self.push(ExprKind::Construct(arguments), ty, constant, span)
    }

    fn expect_count(&mut self, ty: &Type, needed: usize, given: usize, at: TokenRange) -> Outcome<()> {
        if needed != given {
            return self
                .mismatch(at, format!("`{ty}` takes {}, but is given {given}", counted(needed, "argument")))
                .stop();
        }
        Ok(())
    }

    /// One scalar fills anything, and one matrix any matrix. Otherwise each argument must be needed, at least in part.
    fn expect_components(&mut self, ty: &Type, arguments: &[ExprId], at: TokenRange) -> Outcome<()> {
        let (needed, mut given, mut before_last) = (ty.components(), 0, 0);
        for argument in arguments.iter().map(|&argument| &self.body.expressions[argument]) {
            if argument.ty.scalar().is_none() {
                return self.mismatch(argument.span, format!("`{ty}` cannot be made from `{}`", argument.ty)).stop();
            }
            if let (Type::Matrix { .. }, Type::Matrix { .. }) = (ty, &argument.ty) {
                if arguments.len() == 1 {
                    return Ok(());
                }
                return self
                    .mismatch(argument.span, "a matrix that is made from a matrix takes no other argument")
                    .stop();
            }
            (before_last, given) = (given, given + argument.ty.components());
        }
        if given == 1 || before_last < needed && given >= needed {
            return Ok(());
        }
        let types: Vec<_> = arguments.iter().map(|&argument| self.body.expressions[argument].ty.to_string()).collect();
        let takes = counted(needed as usize, "component");
        self.mismatch(at, format!("`{ty}` takes {takes}, but is given {given} in `({})`", types.join(", "))).stop()
    }
}
