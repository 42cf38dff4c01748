//! Calls: finding the function that the arguments select, or saying why there is none.

use std::sync::Arc;

use glsl_lang::ast;

use super::names::Wanted;
use super::scope::{Named, Symbol};
use super::specifier::{Shape, defines_struct};
use super::{Checker, Outcome};
use crate::base::diagnostic::Fix;
use crate::glsl::builtin::{self, Builtin, Family, Level};
use crate::glsl::problem::{Advice, Detail, Place};
use crate::glsl::tree::*;
use crate::glsl::types::{Constant, Literal, Type};
use crate::glsl::{fold, webgl};

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::FunIdentifier,
        arguments: &[ast::Expr],
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let callee_span = self.span(callee);
        let callee = match &callee.content {
            ast::FunIdentifierData::TypeSpecifier(specifier) if defines_struct(specifier) => {
                return self.misplaced(callee_span, "a struct cannot be defined in a constructor").stop();
            }
            ast::FunIdentifierData::TypeSpecifier(specifier) => {
                let (shape, arguments) = (self.specifier(specifier), self.arguments(arguments));
                return self.construct(shape?, arguments?, span);
            }
            ast::FunIdentifierData::Expr(callee) => callee,
        };
        match &callee.content {
            ast::ExprData::Variable(name) if self.span(name) == callee_span => {
                let arguments = self.arguments(arguments);
                self.call_by_name(self.named(name), arguments, span)
            }
            ast::ExprData::Dot(base, method) => self.method(base, method, arguments.len(), span),
            _ => self
                .misplaced(callee_span, "only a function or a type can be called")
                .help("is an operator missing?")
                .stop(),
        }
    }

    fn arguments(&mut self, written: &[ast::Expr]) -> Outcome<Vec<ExprId>> {
        let mut arguments = Vec::with_capacity(written.len());
        written.iter().for_each(|argument| arguments.extend(self.value(argument)));
        if arguments.len() == written.len() { Ok(arguments) } else { self.already_reported() }
    }

    fn method(
        &mut self,
        base: &ast::Expr,
        method: &ast::Identifier,
        arguments: usize,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        let base = self.expression(base)?;
        let (ty, name) = (&self.body.expressions[base].ty, method.as_str());
        let asks_length = name == "length" && arguments == 0 && !self.is_es100();
        let (Some(length), true) = (ty.length(), asks_length) else {
            let advice = match builtin::family(self.named(method).id) {
                Some(_) if ty.length().is_none() => {
                    let receiver = self.quote(self.body.expressions[base].span).filter(|_| arguments == 0);
                    let call = receiver.map(|receiver| format!("{name}( {receiver} )"));
                    let fix = call.map(|call| Fix::writing(&call, &[self.place(span)]).into_guess());
                    Advice::new(format!("write `{name}( ... )`"), fix)
                }
                _ => Advice::new("the only method is `.length()` of an array, in GLSL ES 3.00", []),
            };
            return self
                .mismatch(self.span(method), format!("`{ty}` has no method `{name}`"))
                .advise(Some(advice))
                .stop();
        };
        if self.lacks_size(base) {
            return self.refuse_unsized(base);
        }
        let constant = (!self.body.facts(base).has_effects).then_some(Constant::One(Literal::Int(length as i32)));
        self.push(ExprKind::Length(base), Type::INT, constant, span)
    }

    fn call_by_name(&mut self, named: Named, arguments: Outcome<Vec<ExprId>>, span: TokenRange) -> Outcome<ExprId> {
        let family = builtin::family(named.id);
        let own = match self.scopes.get(named.id).map(|entry| (&entry.symbol, entry.token)) {
            Some((Symbol::Functions(overloads), _)) => &overloads[..],
            Some((Symbol::Struct(definition), _)) => {
                return self.construct(
                    Shape { ty: Type::Struct(Arc::clone(definition)), open: None },
                    arguments?,
                    span,
                );
            }
            Some((Symbol::Spoiled, _)) => return self.already_reported(),
            Some((_, token)) => {
                let declared = self.place_of_token(token);
                let help =
                    family.map(|_| "it hides the built-in function of its name, so rename the variable".to_owned());
                let problem = self.mismatch(named.span, format!("`{}` is a variable, not a function", named.name));
                return problem.label(declared, "declared here").maybe_help(help).stop();
            }
            None if family.is_some_and(|family| family.exists(self.dialect)) => &[],
            None => {
                let reason = family.and_then(|family| family.explain_absence(self.dialect));
                return self.undeclared(named, Wanted::Function, reason.or_else(|| self.newer_word(named)));
            }
        };
        let arguments = arguments?;
        let types = || arguments.iter().map(|&argument| &self.body.expressions[argument].ty);
        let takes = |signature: &Signature| signature.parameters.iter().map(|parameter| &parameter.ty).eq(types());
        if let Some(overload) = own.iter().find(|overload| takes(&overload.signature)) {
            return self.call_own(Arc::clone(&overload.signature), arguments, span);
        }
        let fits = |overload: &&builtin::Overload| {
            overload.parameters.len() == arguments.len()
                && overload.parameters.iter().eq(types())
                && overload.availability.allows(self.dialect)
        };
        match family.and_then(|family| family.overloads().iter().find(fits)) {
            Some(overload) => self.call_builtin(overload, arguments, span),
            None => self.no_overload(named, family, &arguments),
        }
    }

    fn call_own(&mut self, signature: Arc<Signature>, arguments: Vec<ExprId>, span: TokenRange) -> Outcome<ExprId> {
        for (parameter, &argument) in signature.parameters.iter().zip(&arguments) {
            if parameter.direction != Direction::In
                && self.write_to(argument, parameter.direction == Direction::InOut).is_err()
            {
                if let Some(refusal) = self.problems.last_mut() {
                    refusal.message += &format!(", as `{signature}` would");
                }
                return self.already_reported();
            }
        }
        self.body.calls.push((Arc::clone(&signature), span));
        let ty = signature.result.clone();
        self.push(ExprKind::Call(signature, arguments), ty, None, span)
    }

    fn call_builtin(
        &mut self,
        overload: &builtin::Overload,
        arguments: Vec<ExprId>,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        match overload.builtin {
            Builtin::Modf => self.write_to(arguments[1], false)?,
            Builtin::Texture(lookup) if lookup.offset => {
                let offset = &self.body.expressions
                    [arguments[if lookup.level == Level::Implicit { 2 } else { arguments.len() - 1 }]];
                let in_range = |component: &Literal| webgl::TEXEL_OFFSETS.contains(&(component.integer() as i32));
                if !offset.constant.as_ref().is_some_and(|offset| offset.iter().all(in_range)) {
                    let (least, most) = webgl::TEXEL_OFFSETS.into_inner();
                    return self
                        .mismatch(offset.span, format!("a texel offset must be a constant from {least} to {most}"))
                        .stop();
                }
            }
            _ => {}
        }
        let constant =
            self.operands(&arguments).and_then(|values| fold::call(overload.builtin, &values, &overload.result));
        self.push(ExprKind::Builtin(overload.builtin, arguments), overload.result.clone(), constant, span)
    }

    /// The values of these expressions, if all are constant.
    pub(super) fn operands(&self, ids: &[ExprId]) -> Option<Vec<fold::Operand<'_>>> {
        let all_constant = ids.iter().all(|&id| self.body.expressions[id].constant.is_some());
        all_constant.then(|| ids.iter().filter_map(|&id| self.operand(id)).collect())
    }

    fn no_overload<T>(&mut self, named: Named, family: Option<&Family>, arguments: &[ExprId]) -> Outcome<T> {
        if self.excused.contains(&named.id) && family.is_none() {
            return self.already_reported();
        }
        let own = match self.scopes.get(named.id).map(|entry| &entry.symbol) {
            Some(Symbol::Functions(overloads)) => &overloads[..],
            _ => &[],
        };
        let ty = |argument: ExprId| &self.body.expressions[argument].ty;
        let types: Vec<_> = arguments.iter().map(|&argument| ty(argument).to_string()).collect();
        let message = format!("`{}` cannot be called with `({})`", named.name, types.join(", "));

        let built_in =
            family.iter().flat_map(|family| family.overloads()).filter(|one| one.availability.allows(self.dialect));
        let candidates = own
            .iter()
            .map(|overload| overload.signature.parameters.iter().map(|parameter| &parameter.ty).collect::<Vec<_>>())
            .chain(built_in.map(|overload| overload.parameters.iter().collect()));
        // The nearest signature needs the fewest changes of size, and then the fewest of any kind.
        let changes = |parameters: Vec<&'_ Type>| -> Vec<(ExprId, Type)> {
            let wrong = arguments.iter().zip(parameters).filter(|(argument, parameter)| ty(**argument) != *parameter);
            wrong.map(|(argument, parameter)| (*argument, parameter.clone())).collect()
        };
        let cost = |changes: &Vec<(ExprId, Type)>| {
            let count =
                |counts: &dyn Fn(ExprId, &Type) -> bool| changes.iter().filter(|(id, to)| counts(*id, to)).count();
            let resized = count(&|id, to| ty(id).components() != to.components() || to.scalar().is_none());
            let narrowed = count(&|id, to| ty(id).components() > to.components());
            (resized, narrowed, count(&|id, _| self.body.expressions[id].constant.is_none()), changes.len())
        };
        let nearest = candidates.filter(|parameters| parameters.len() == arguments.len()).map(changes).min_by_key(cost);
        let conversions: Vec<_> =
            nearest.iter().flatten().map(|(argument, to)| self.conversion(*argument, to)).collect();

        let signatures = own.iter().map(|overload| overload.signature.to_string());
        let signatures: Vec<_> = signatures
            .chain(family.iter().flat_map(|family| family.signatures(self.dialect)).map(Into::into))
            .collect();
        let own_signatures = signatures[..own.len()].to_vec();
        let first = conversions.first().and_then(Option::as_ref);
        let mut help = first.map(|advice| format!("{}\n", advice.help)).unwrap_or_default();
        help += &match &signatures[..] {
            [only] => format!("it is declared as `{only}`"),
            several => format!("it is declared as:\n  {}", several.join("\n  ")),
        };
        if signatures.iter().any(|signature| signature.contains("genType")) {
            help += "\nwhere `genType` is one of `float`, `vec2`, `vec3` and `vec4` throughout";
        }
        let labels: Vec<_> =
            own.iter().map(|overload| (self.place_of_token(overload.token), "declared here".to_owned())).collect();
        let problem = self.mismatch(named.span, message);
        problem.labels.extend(labels);
        problem.detail =
            Detail::NoOverload { name: named.name.to_string(), arguments: types, signatures: own_signatures };
        problem.fixes.extend(joined(conversions));
        problem.help(help).stop()
    }
}

/// One fix for all of a call's arguments, since it fails until each fits.
fn joined(conversions: Vec<Option<Advice>>) -> Option<Fix<Place>> {
    let mut fixes = conversions.into_iter().map(|advice| advice?.fixes.into_iter().next());
    let mut all = fixes.next()??;
    for fix in fixes {
        let fix = fix?;
        all.title = format!("{}, {}", all.title, fix.title);
        all.safe &= fix.safe;
        all.changes.extend(fix.changes);
    }
    Some(all)
}
