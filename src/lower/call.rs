//! Lowers calls of the shader's own functions.
//!
//! GLSL copies arguments in and out, where naga passes pointers. So an `out` or `inout` argument goes through a
//! variable of its own, unless nothing could tell the difference.

use naga::{Expression, Statement};

use super::builder::Value;
use super::expression::may_write;
use super::function::Body;
use super::place::Residence;
use super::reach::root;
use super::types;
use crate::glsl::{Direction, ExprId, ExprKind, Signature};

impl Body<'_, '_> {
    pub(super) fn call(&mut self, signature: &Signature, arguments: &[ExprId]) -> Option<Value> {
        let mut data = Vec::with_capacity(arguments.len());
        let mut samplers = Vec::new();
        let mut copied_out = Vec::new();
        for (parameter, &argument) in signature.parameters.iter().zip(arguments) {
            data.push(match parameter.direction {
                Direction::In => self.evaluate(argument),
                Direction::Out | Direction::InOut => self.place(argument).map(|place| match place {
                    Residence::Pointer(pointer) if self.is_unshared(argument, signature, arguments) => pointer,
                    _ => {
                        let copy = self.temporary("argument", &parameter.ty);
                        if parameter.direction == Direction::InOut {
                            let value = self.read(place, &parameter.ty);
                            self.store(copy, value);
                        }
                        copied_out.push((place, copy));
                        copy
                    }
                }),
            });
            if parameter.ty.has_sampler() {
                samplers.push(self.samplers(argument));
            }
        }

        let function = self.globals.functions[&signature.id];
        let result = self.with_samplers(&samplers, &signature.result, &mut |this, chosen| {
            let mut chosen = chosen.iter();
            let mut arguments = Vec::with_capacity(data.len());
            for (parameter, &data) in signature.parameters.iter().zip(&data) {
                arguments.extend(data);
                if parameter.ty.has_sampler() {
                    let mut next = *chosen.next().expect("one for each such parameter");
                    types::for_each_sampler("", &parameter.ty, &mut |_, ty| {
                        arguments.extend([this.texture_of(next, ty), this.sampler_of(next, ty)]);
                        next = next.after(1);
                    });
                }
            }
            let returns = this.globals.module.functions[function].result.is_some();
            let result = returns.then(|| this.leaf(Expression::CallResult(function)));
            this.globals.size += arguments.len();
            this.push(Statement::Call { function, arguments, result });
            result
        });

        for (place, copy) in copied_out {
            let value = self.load(copy);
            self.write(place, value);
        }
        result
    }

    /// Whether an argument is a whole local that no other argument can change.
    fn is_unshared(&self, argument: ExprId, signature: &Signature, arguments: &[ExprId]) -> bool {
        let ExprKind::Local(local) = self.expr(argument).kind else { return false };
        signature.parameters.iter().zip(arguments).filter(|&(_, &other)| other != argument).all(
            |(parameter, &other)| {
                let is_same = matches!(root(self.expressions(), other), ExprKind::Local(id) if *id == local);
                !(is_same && parameter.direction != Direction::In)
                    && self.all_parts(other, &mut |kind| !may_write(kind))
            },
        )
    }
}
