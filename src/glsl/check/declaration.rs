//! Declarations of variables, inside and outside functions, and `precision` statements.

use std::sync::Arc;

use glsl_lang::ast;

use super::qualifier::{self, Kind, Qualifiers};
use super::scope::{Named, Symbol};
use super::specifier::Shape;
use super::{Checker, Effect, Outcome};
use crate::glsl::builtin::Builtin;
use crate::glsl::tree::*;
use crate::glsl::types::{Precision, Type};
use crate::glsl::webgl;

/// What the names of one declaration have in common.
pub(super) struct Head<'a> {
    pub qualifiers: Qualifiers<'a>,
    pub shape: Shape,
    pub storage: Storage,
    precision: Option<Precision>,
}

/// One name of a declaration.
pub(super) struct Declarator<'a> {
    pub name: &'a ast::Identifier,
    pub brackets: Option<&'a ast::ArraySpecifier>,
    pub initializer: Option<&'a ast::Initializer>,
}

impl Checker<'_> {
    /// `block` takes the statements of a declaration inside a function.
    pub(super) fn declaration(&mut self, declaration: &ast::Declaration, block: Option<&mut Block>) {
        let span = self.span(declaration);
        let _ = match (&declaration.content, block) {
            (ast::DeclarationData::InitDeclaratorList(list), block) => {
                let first = list.head.name.as_ref().map(|name| Declarator {
                    name,
                    brackets: list.head.array_specifier.as_ref(),
                    initializer: list.head.initializer.as_ref(),
                });
                let others = list.tail.iter().map(|other| Declarator {
                    name: &other.ident.ident,
                    brackets: other.ident.array_spec.as_ref(),
                    initializer: other.initializer.as_ref(),
                });
                self.variables(&list.head.ty, first.into_iter().chain(others), block)
            }
            (ast::DeclarationData::Precision(precision, ty), _) => self.default_precision(precision, ty),
            (ast::DeclarationData::FunctionPrototype(prototype), Some(_)) => {
                self.excused.insert(self.named(&prototype.name).id);
                self.misplaced(span, "a function cannot be declared inside another function").stop()
            }
            (_, Some(_)) => {
                self.excuse(self.piece.start..self.piece.end);
                self.misplaced(span, "this can be declared only outside functions").stop()
            }
            (ast::DeclarationData::FunctionPrototype(prototype), None) => self.prototype(prototype),
            (ast::DeclarationData::Block(block), None) => self.uniform_block(block),
            (ast::DeclarationData::Invariant(name), None) => self.make_invariant(self.named(name)),
            (ast::DeclarationData::TypeOnly(qualifiers), None) => self.default_layout(qualifiers),
        };
    }

    fn default_precision(&mut self, precision: &ast::PrecisionQualifier, written: &ast::TypeSpecifier) -> Outcome<()> {
        let shape = self.specifier(written)?;
        if shape.is_array() || !matches!(shape.ty, Type::FLOAT | Type::INT | Type::Sampler(_)) {
            let message = "a default precision can be set only for `float`, `int` and samplers";
            return self.mismatch(self.span(written), message).stop();
        }
        self.scopes.precisions.set(&shape.ty, qualifier::precision(precision));
        if self.body.result.is_none() {
            self.emit(Effect::Precisions(self.scopes.precisions));
        }
        Ok(())
    }

    pub(super) fn variables<'d>(
        &mut self,
        written: &ast::FullySpecifiedType,
        declarators: impl Iterator<Item = Declarator<'d>>,
        mut block: Option<&mut Block>,
    ) -> Outcome<()> {
        let head = self.head(written, block.is_some());
        let mut outcome = Ok(());
        let mut count = 0;
        for declarator in declarators {
            count += 1;
            let declared = match (&head, &mut block) {
                (Ok(head), Some(block)) => self.local(head, &declarator, block),
                (Ok(head), None) => self.aside(|checker| checker.global(head, &declarator)),
                (Err(_), _) => self.already_reported(),
            };
            if declared.is_err() {
                self.declare_spoiled(self.named(declarator.name));
            }
            outcome = outcome.and(declared);
        }
        let head = head?;
        match head.qualifiers.location {
            Some((_, span)) if count > 1 => self.misplaced(span, "a location can be given to only one variable").stop(),
            _ if count == 0 => self.sized(head.shape).map(drop),
            _ => outcome,
        }
    }

    fn head<'q>(&mut self, written: &'q ast::FullySpecifiedType, local: bool) -> Outcome<Head<'q>> {
        let (qualifiers, span) = (self.qualifiers(written.qualifier.as_ref()), self.span(&written.ty));
        let shape = self.specifier(&written.ty)?;
        self.refuse_array_type_in_es100(&shape, span)?;
        let precision = self.precision_of(&qualifiers, &shape.ty, span);
        let storage = match qualifiers.find(Kind::Storage) {
            Some(keyword) if local => {
                let message = format!("`{}` can be used only outside functions", self.keyword(keyword));
                return self.misplaced(keyword, message).help("move the declaration to a place outside `main`").stop();
            }
            Some(keyword) => self.interface_storage(&qualifiers, keyword)?,
            None => {
                self.allow_only(&qualifiers, &[Kind::Const, Kind::Precision], &[], "a plain variable");
                if qualifiers.has(Kind::Const) { Storage::Const } else { Storage::Private }
            }
        };
        Ok(Head { qualifiers, shape, storage, precision })
    }

    pub(super) fn refuse_array_type_in_es100(&mut self, shape: &Shape, span: TokenRange) -> Outcome<()> {
        if self.is_es100() && shape.is_array() {
            let help = "declare an array as in `float a[2];`, and set its elements one by one";
            return self.misplaced(span, "an array type cannot be used here in GLSL ES 1.00").help(help).stop();
        }
        Ok(())
    }

    /// The type of a variable, and its initialiser unless that has an error.
    fn variable(&mut self, head: &Head, declarator: &Declarator) -> Outcome<(Type, Option<ExprId>)> {
        let named = self.named(declarator.name);
        let shape = self.arrayed(&head.shape, declarator.brackets)?;
        let is_plain = matches!(head.storage, Storage::Const | Storage::Private);
        let value = match declarator.initializer {
            None => None,
            Some(initializer) if !is_plain => {
                let message = "a uniform, an input or an output cannot have an initialiser";
                Some(self.misplaced(self.span(initializer), message).stop())
            }
            Some(initializer) => Some(self.initializer(initializer)),
        };
        let ty = match (shape.open, &value) {
            (Some(_), Some(Err(_))) => return self.already_reported(),
            (Some(_), &Some(Ok(value))) => {
                Type::Array(Arc::new(shape.ty), self.body.expressions[value].ty.length().unwrap_or(1))
            }
            _ => self.sized(shape)?,
        };
        self.expect_storable(named, &ty, if is_plain { webgl::PRIVATE_COMPONENTS } else { webgl::COMPONENTS })?;
        if ty.has_sampler() && head.storage != Storage::Uniform {
            return self.mismatch(named.span, "a sampler can only be a uniform or a parameter").stop();
        }
        let value = value.map(|value| {
            let value = value?;
            self.expect_type(value, &ty, || format!("`{}`", named.name))?;
            self.expect_copyable(value).map(|()| value)
        });
        if head.storage != Storage::Const {
            return Ok((ty, value.and_then(Result::ok)));
        }
        let Some(value) = value.transpose()? else {
            return self.misplaced(named.span, format!("the constant `{}` needs a value", named.name)).stop();
        };
        if self.body.expressions[value].constant.is_none() {
            let message = format!("the value of the constant `{}` is not a constant expression", named.name);
            let help = "it may use only literals, other constants, constructors and built-in functions";
            return self.mismatch(self.body.expressions[value].span, message).help(help).stop();
        }
        Ok((ty, Some(value)))
    }

    fn initializer(&mut self, initializer: &ast::Initializer) -> Outcome<ExprId> {
        match &initializer.content {
            ast::InitializerData::Simple(value) => self.value(value),
            ast::InitializerData::List(_) => {
                let help = "use a constructor, as in `vec2( 0.0, 1.0 )` or `float[]( 0.0, 1.0 )`";
                self.misplaced(self.span(initializer), "GLSL ES has no lists in braces").help(help).stop()
            }
        }
    }

    fn local(&mut self, head: &Head, declarator: &Declarator, block: &mut Block) -> Outcome<()> {
        let named = self.named(declarator.name);
        self.refuse_reserved(named);
        let (ty, value) = self.variable(head, declarator)?;
        let constant = match value {
            Some(value) if head.storage == Storage::Const => self.body.expressions[value].constant.clone(),
            _ => None,
        };
        let local = Local { name: named.name.clone(), ty, precision: head.precision, constant, span: named.span };
        let id = self.add_local(named, local)?;
        if let Some(value) = value {
            self.expect_shallow(value, 2)?;
        }
        block.push(Statement::Declare(id, value));
        Ok(())
    }

    pub(super) fn add_local(&mut self, named: Named, local: Local) -> Outcome<LocalId> {
        let id = LocalId(self.body.locals.len() as u32);
        self.body.locals.push(local);
        self.declare(named, Symbol::Local(id)).map(|()| id)
    }

    fn global(&mut self, head: &Head, declarator: &Declarator) -> Outcome<()> {
        let named = self.named(declarator.name);
        let (ty, value) = self.variable(head, declarator)?;
        let storage = match self.resized_builtin(named, head.storage, &ty) {
            Some(builtin) => builtin,
            None => {
                self.refuse_reserved(named);
                self.expect_interface_type(head, named, &ty);
                head.storage
            }
        };
        let initializer = value.map(|value| {
            self.expect_global_initializer(value);
            let (expressions, accesses) = self.body.take_expressions();
            Initializer { expressions, value, accesses }
        });
        let interpolation = match (head.qualifiers.flat, head.qualifiers.has(Kind::Centroid)) {
            (true, _) => Interpolation::Flat,
            (false, true) => Interpolation::Centroid,
            (false, false) => Interpolation::Smooth,
        };
        let (name, location) = (named.name.clone(), head.qualifiers.location.map(|(location, _)| location));
        let global = Arc::new(Global {
            name,
            ty,
            storage,
            precision: head.precision,
            interpolation,
            location,
            initializer,
            span: named.span,
        });
        self.declare(named, Symbol::Global(Arc::clone(&global)))?;
        if head.qualifiers.has(Kind::Invariant) {
            self.emit(Effect::Invariant(named.name.clone()));
        }
        self.emit(Effect::Global(global));
        Ok(())
    }

    /// For the sake of old shaders, GLSL ES 1.00 in WebGL also takes uniforms and other globals here.
    fn expect_global_initializer(&mut self, value: ExprId) {
        let forbidden = |expr: &Expr| match &expr.kind {
            ExprKind::Global(global) => !matches!(global.storage, Storage::Const | Storage::Private | Storage::Uniform),
            ExprKind::Builtin(builtin, _) => matches!(builtin, Builtin::Texture(_)),
            kind => matches!(kind, ExprKind::Call(..) | ExprKind::Assign { .. } | ExprKind::Step { .. }),
        };
        let Expr { constant, span, .. } = &self.body.expressions[value];
        if constant.is_none() && (!self.is_es100() || self.body.expressions.iter().any(forbidden)) {
            let message = "the initialiser of a global must be a constant expression";
            self.mismatch(*span, message).help("declare it without a value, and set it in `main`");
        } else {
            let _ = self.expect_shallow(value, 2);
        }
    }
}
