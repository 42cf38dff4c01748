//! Prototypes and definitions of functions.

use std::sync::Arc;

use glsl_lang::ast::{self, StorageQualifierData as Keyword};

use super::expression::Body;
use super::qualifier::Kind;
use super::scope::{Named, Symbol};
use super::specifier::defines_struct;
use super::{Checker, Effect, Outcome};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::glsl::builtin;
use crate::glsl::cache::digest;
use crate::glsl::tree::*;
use crate::glsl::types::{Precision, Type};
use crate::glsl::webgl;

/// GLSL ES 3.00 keeps the names of all built-in functions. Chromium lets a shader take these.
const OVERLOADABLE: [&str; 6] = ["mix", "texture", "textureLod", "textureGrad", "textureSize", "texelFetch"];

/// The head of a function, with what only its definition needs.
struct Heading {
    signature: Arc<Signature>,
    /// That of the result.
    precision: Option<Precision>,
    parameters: Vec<Local>,
}

impl Checker<'_> {
    pub(super) fn prototype(&mut self, prototype: &ast::FunctionPrototype) -> Outcome<()> {
        let Heading { signature, .. } = self.heading(prototype)?;
        self.announce(self.named(&prototype.name), &signature, false)
    }

    pub(super) fn function(&mut self, definition: &ast::FunctionDefinition) {
        let named = self.named(&definition.prototype.name);
        let Ok(Heading { signature, precision, parameters }) = self.heading(&definition.prototype) else { return };
        let announced = self.announce(named, &signature, true);
        self.body = Body::of_function(&signature, (self.piece.end - self.piece.start) as usize);
        let body = self.scoped(|checker| {
            for (parameter, local) in signature.parameters.iter().zip(parameters) {
                if parameter.name.is_empty() {
                    checker.body.locals.push(local);
                } else {
                    let _ = checker.add_local(checker.named_at(&parameter.name, local.span), local);
                }
            }
            checker.block(checker.span(&definition.statement))
        });

        let mut finished = std::mem::take(&mut self.body);
        // Another error may be a misspelt `return`.
        if signature.result != Type::Void && !finished.returns && !self.item.spoiled {
            let message = format!("`{}` must return `{}`, but has no `return`", named.name, signature.result);
            self.mismatch(named.span, message);
        }
        if announced.is_ok() {
            let (expressions, accesses) = finished.take_expressions();
            let Body { locals, calls, suspect_loops, .. } = finished;
            let span = named.span;
            let function =
                Function { signature, precision, locals, expressions, body, accesses, calls, suspect_loops, span };
            self.emit(Effect::Function(Arc::new(function)));
        }
    }

    fn heading(&mut self, prototype: &ast::FunctionPrototype) -> Outcome<Heading> {
        let named = self.named(&prototype.name);
        self.refuse_reserved(named);
        let result = self.result_type(&prototype.ty);
        let is_void = |written: &ast::FunctionParameterDeclaration| {
            matches!(&written.content, ast::FunctionParameterDeclarationData::Unnamed(_, ty)
                if ty.ty.content == ast::TypeSpecifierNonArrayData::Void)
        };
        let written = match &prototype.parameters[..] {
            [only] if is_void(only) => &[],
            all => all,
        };
        let parameters: Vec<_> =
            written.iter().map(|parameter| self.aside(|checker| checker.parameter(parameter))).collect();
        let parameters = parameters.into_iter().collect::<Outcome<(Vec<_>, _)>>();
        let (Ok((result, precision)), Ok((parameters, locals))) = (result, parameters) else {
            self.excused.insert(named.id);
            return self.already_reported();
        };
        if parameters.len() > webgl::PARAMETERS {
            let message =
                format!("`{}` has more than the {} parameters that WebGL allows", named.name, webgl::PARAMETERS);
            return self.error(Code::Limit, named.span, message).stop();
        }
        if named.name == "main" && (result != Type::Void || !parameters.is_empty()) {
            self.mismatch(named.span, "`main` must be declared as `void main()`");
        }
        let id = digest((named.name, parameters.iter().map(|parameter| &parameter.ty).collect::<Vec<_>>()));
        let passing: Vec<_> = parameters.iter().map(|parameter| (parameter.direction, parameter.is_const)).collect();
        let contract = digest((id, &result, passing));
        let meaning = digest((contract, parameters.iter().map(|parameter| &parameter.name).collect::<Vec<_>>()));
        let signature = Arc::new(Signature { id, contract, meaning, name: named.name.clone(), parameters, result });
        Ok(Heading { signature, precision, parameters: locals })
    }

    fn result_type(&mut self, written: &ast::FullySpecifiedType) -> Outcome<(Type, Option<Precision>)> {
        let (qualifiers, span) = (self.qualifiers(written.qualifier.as_ref()), self.span(&written.ty));
        self.allow_only(&qualifiers, &[Kind::Precision], &[], "the result of a function");
        let shape = self.specifier(&written.ty)?;
        let ty = self.sized(shape)?;
        let precision = self.precision_of(&qualifiers, &ty, span);
        if ty.has_sampler() || ty.has_array() && (self.is_es100() || *ty.element() == Type::Void) {
            return self.mismatch(span, format!("a function cannot return `{ty}` in {}", self.dialect.version)).stop();
        }
        self.expect_small(span, &ty, webgl::PRIVATE_COMPONENTS).map(|()| (ty, precision))
    }

    fn parameter(&mut self, written: &ast::FunctionParameterDeclaration) -> Outcome<(Parameter, Local)> {
        let (qualifiers, specifier, name) = match &written.content {
            ast::FunctionParameterDeclarationData::Named(qualifiers, named) => {
                (qualifiers, &named.ty, Some(&named.ident))
            }
            ast::FunctionParameterDeclarationData::Unnamed(qualifiers, specifier) => (qualifiers, specifier, None),
        };
        let (qualifiers, type_span) = (self.qualifiers(qualifiers.as_ref()), self.span(specifier));
        let direction = match qualifiers.storage {
            Some(Keyword::Out) => Direction::Out,
            Some(Keyword::InOut) => Direction::InOut,
            _ => Direction::In,
        };
        let (kinds, subject): (&[Kind], _) = match qualifiers.storage {
            None | Some(Keyword::In) => (&[Kind::Const, Kind::Storage, Kind::Precision], "a parameter"),
            Some(Keyword::Out | Keyword::InOut) => (&[Kind::Storage, Kind::Precision], "an `out` or `inout` parameter"),
            Some(_) => (&[Kind::Const, Kind::Precision], "a parameter"),
        };
        self.allow_only(&qualifiers, kinds, &[], subject);
        if defines_struct(specifier) {
            return self.misplaced(type_span, "a struct cannot be defined in a parameter").stop();
        }
        let shape = self.specifier(specifier)?;
        let precision = self.precision_of(&qualifiers, &shape.ty, type_span);
        let shape = self.arrayed(&shape, name.and_then(|name| name.array_spec.as_ref()))?;
        let ty = self.sized(shape)?;
        let named = name.map(|name| self.named(&name.ident));
        named.inspect(|&named| self.refuse_reserved(named));
        if *ty.element() == Type::Void {
            return self.mismatch(type_span, "a parameter cannot be `void`").stop();
        }
        if direction != Direction::In && matches!(ty.element(), Type::Sampler(_)) {
            return self.mismatch(type_span, "a sampler cannot be an `out` or `inout` parameter").stop();
        }
        self.expect_small(type_span, &ty, webgl::PRIVATE_COMPONENTS)?;
        let (name, span) = named.map_or((Name::default(), type_span), |named| (named.name.clone(), named.span));
        let local = Local { name: name.clone(), ty: ty.clone(), precision, constant: None, span };
        Ok((Parameter { name, ty, direction, is_const: qualifiers.has(Kind::Const) }, local))
    }

    /// Makes a function callable, unless it clashes with something of its name.
    fn announce(&mut self, named: Named, signature: &Arc<Signature>, defines: bool) -> Outcome<()> {
        let outcome =
            self.refuse_builtin_name(named, signature).and_then(|()| self.refuse_clash(named, signature, defines));
        match outcome {
            Ok(()) => self.emit(Effect::Head { signature: Arc::clone(signature), token: named.span.start, defines }),
            Err(_) => drop(self.excused.insert(named.id)),
        }
        outcome
    }

    fn refuse_builtin_name(&mut self, named: Named, signature: &Signature) -> Outcome<()> {
        let Some(family) = builtin::family(named.id) else { return Ok(()) };
        let taken = if self.is_es100() {
            let types = || signature.parameters.iter().map(|parameter| &parameter.ty);
            let same = |overload: &builtin::Overload| overload.parameters.iter().eq(types());
            family.overloads().iter().any(|overload| overload.availability.could_allow(self.dialect) && same(overload))
        } else {
            family.exists(self.dialect) && !OVERLOADABLE.contains(&named.name.as_str())
        };
        if taken {
            let message = format!("`{}` is a built-in function of {}", named.name, self.dialect.version);
            return self
                .error(Code::Redefinition, named.span, message)
                .help("use the built-in one, or choose another name")
                .stop();
        }
        Ok(())
    }

    fn refuse_clash(&mut self, named: Named, signature: &Signature, defines: bool) -> Outcome<()> {
        let Some(entry) = self.scopes.get(named.id) else { return Ok(()) };
        let name = named.name;
        let overloads = match &entry.symbol {
            Symbol::Functions(overloads) => overloads,
            Symbol::Spoiled => return self.already_reported(),
            _ => {
                return self.redefinition(
                    named,
                    entry.token,
                    format!("`{name}` is already declared, and not as a function"),
                );
            }
        };
        let Some(earlier) = overloads.iter().find(|earlier| earlier.signature.id == signature.id) else {
            if overloads.len() == limits::OVERLOADS {
                let message = format!("`{name}` has more than {} overloads", limits::OVERLOADS);
                return self.error(Code::Limit, named.span, message).stop();
            }
            return Ok(());
        };
        let message = if defines && earlier.defined {
            format!("the function `{name}` is already defined with these parameters")
        } else if earlier.signature.contract != signature.contract {
            format!("`{signature}` does not match the earlier `{}`", earlier.signature)
        } else if !defines && earlier.has_prototype && self.is_es100() {
            format!("`{name}` already has a prototype, and GLSL ES 1.00 allows only one")
        } else {
            return Ok(());
        };
        self.redefinition(named, earlier.token, message)
    }
}

/// Writes it as a prototype, with the names of its parameters.
impl std::fmt::Display for Signature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parameters = self.parameters.iter().map(|Parameter { name, ty, direction, is_const }| {
            let qualifier = match direction {
                Direction::In if *is_const => "const ",
                Direction::In => "",
                Direction::Out => "out ",
                Direction::InOut => "inout ",
            };
            format!("{qualifier}{ty} {name}").trim_end().to_owned()
        });
        write!(f, "{} {}({})", self.result, self.name, parameters.collect::<Vec<_>>().join(", "))
    }
}
