//! Turns written types into types: names, array sizes, structs and precision.

use std::sync::Arc;

use glsl_lang::ast;
use rustc_hash::FxHashMap;

use super::names::Wanted;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::scope::{Named, Precisions, Symbol};
use super::{Checker, Outcome};
use crate::base::diagnostic::{Code, Fix};
use crate::base::limits;
use crate::glsl::parse::{Word, word};
use crate::glsl::token::Id;
use crate::glsl::tree::{Name, TokenRange, Version};
use crate::glsl::types::{Field, Literal, Precision, Struct, Type};
use crate::glsl::webgl;

/// A type whose array size may be left to an initialiser or to the arguments of a constructor.
#[derive(Clone)]
pub(super) struct Shape {
    /// For an array of no size, its element.
    pub ty: Type,
    /// The `[]`.
    pub open: Option<TokenRange>,
}

impl Shape {
    pub fn is_array(&self) -> bool {
        self.open.is_some() || self.ty.length().is_some()
    }
}

/// What a list of fields belongs to.
#[derive(Clone, Copy)]
pub(super) enum Owner {
    Struct,
    Block { row_major: bool },
}

pub(super) fn defines_struct(specifier: &ast::TypeSpecifier) -> bool {
    matches!(specifier.ty.content, ast::TypeSpecifierNonArrayData::Struct(_))
}

impl Checker<'_> {
    pub(super) fn specifier(&mut self, specifier: &ast::TypeSpecifier) -> Outcome<Shape> {
        let ty = match &specifier.ty.content {
            ast::TypeSpecifierNonArrayData::TypeName(name) => {
                self.type_named(self.named_at(&name.0, self.span(name)))?
            }
            ast::TypeSpecifierNonArrayData::Struct(definition) => self.define_struct(definition)?,
            _ => Type::Void,
        };
        self.arrayed(&Shape { ty, open: None }, specifier.array_specifier.as_ref())
    }

    fn type_named(&mut self, named: Named) -> Outcome<Type> {
        if let Some(Word::Type(ty)) = word(named.id, self.dialect.version) {
            return Ok(ty.clone());
        }
        match self.scopes.get(named.id).map(|entry| (&entry.symbol, entry.token)) {
            Some((Symbol::Struct(definition), _)) => Ok(Type::Struct(Arc::clone(definition))),
            Some((Symbol::Spoiled, _)) => self.already_reported(),
            Some((_, token)) => {
                let declared = self.place_of_token(token);
                self.mismatch(named.span, format!("`{}` is not a type", named.name))
                    .label(declared, "declared here")
                    .stop()
            }
            None => self.undeclared(named, Wanted::Type, self.newer_word(named)),
        }
    }

    /// Help for a word that only GLSL ES 3.00 knows.
    pub(super) fn newer_word(&self, named: Named) -> Option<String> {
        let known = word(named.id, Version::Es300).is_some_and(|word| !matches!(word, Word::Reserved));
        known.then(|| format!("`{}` belongs to GLSL ES 3.00, and this shader is GLSL ES 1.00", named.name))
    }

    /// `shape` with the brackets, if any, that follow it.
    pub(super) fn arrayed(&mut self, shape: &Shape, brackets: Option<&ast::ArraySpecifier>) -> Outcome<Shape> {
        let Some(brackets) = brackets else { return Ok(shape.clone()) };
        let span = self.span(brackets);
        let ([dimension], false) = (&brackets.dimensions[..], shape.is_array()) else {
            return self.misplaced(span, "WebGL has no arrays of arrays").stop();
        };
        let ast::ArraySpecifierDimensionData::ExplicitlySized(size) = &dimension.content else {
            if self.is_es100() {
                return self.misplaced(span, "in GLSL ES 1.00, an array needs a size").stop();
            }
            return Ok(Shape { ty: shape.ty.clone(), open: Some(span) });
        };
        let size = self.aside(|checker| {
            let size = checker.value(size)?;
            let size = &checker.body.expressions[size];
            match (size.constant.as_deref(), size.span) {
                (Some([size @ (Literal::Int(1..) | Literal::Uint(1..))]), _) => Ok(size.integer() as u32),
                (Some([size @ (Literal::Int(_) | Literal::Uint(_))]), span) => checker
                    .mismatch(span, format!("an array needs a size of at least 1, not {}", size.integer()))
                    .stop(),
                (_, span) => checker.mismatch(span, "the size of an array must be a constant integer").stop(),
            }
        })?;
        Ok(Shape { ty: Type::Array(Arc::new(shape.ty.clone()), size), open: None })
    }

    pub(super) fn sized(&mut self, shape: Shape) -> Outcome<Type> {
        match shape.open {
            Some(span) => self.misplaced(span, "this array needs a size").stop(),
            None => Ok(shape.ty),
        }
    }

    /// The precision of something declared with this type: its own, or the default.
    pub(super) fn precision_of(&mut self, qualifiers: &Qualifiers, ty: &Type, span: TokenRange) -> Option<Precision> {
        if !Precisions::apply_to(ty) {
            if let Some(written) = qualifiers.find(Kind::Precision) {
                self.refuse_qualifier(written, &format!("`{ty}`"));
            }
            return None;
        }
        let precision = qualifiers.precision.or(self.scopes.precisions.get(ty));
        if precision.is_none() {
            let base = ty.element().scalar().map_or(ty.element().clone(), Type::Scalar);
            // One statement is missing, however many declarations need it.
            if self.excused.insert(Id::of(&format!("precision {base}"))) {
                let help = format!("put `precision highp {base};` before it");
                let statement = format!("precision highp {base};");
                let item = self.place_of_token(self.item.first_token);
                let fix = Fix::safe(format!("add `{statement}`")).insert_before(item, statement + "\n");
                self.mismatch(span, format!("`{base}` has no default precision in this shader")).help(help).fix(fix);
            }
            self.item.spoiled = true;
        }
        precision
    }

    /// Refuses what no variable, parameter or field can be.
    pub(super) fn expect_storable(&mut self, named: Named, ty: &Type, most: u64) -> Outcome<()> {
        if *ty.element() == Type::Void {
            return self.mismatch(named.span, format!("`{}` cannot be `void`", named.name)).stop();
        }
        self.expect_small(named.span, ty, most)
    }

    pub(super) fn expect_small(&mut self, span: TokenRange, ty: &Type, most: u64) -> Outcome<()> {
        if ty.components() > most {
            let message = format!("`{ty}` is too large: here WebGL allows {most} numbers in one value");
            return self.error(Code::Limit, span, message).stop();
        }
        Ok(())
    }

    fn define_struct(&mut self, definition: &ast::StructSpecifier) -> Outcome<Type> {
        let named = definition.name.as_ref().map(|name| self.named_at(&name.0, self.span(name)));
        let name = named.map(|named| named.name.clone()).unwrap_or_default();
        let made = self.structure(name, &definition.fields, Owner::Struct, self.span(definition));
        match (named, &made) {
            (Some(named), Ok(made)) => {
                self.refuse_reserved(named);
                self.declare(named, Symbol::Struct(Arc::clone(made)))?;
            }
            (Some(named), Err(_)) => self.declare_spoiled(named),
            (None, _) => {}
        }
        made.map(Type::Struct)
    }

    pub(super) fn structure(
        &mut self,
        name: Name,
        written: &[ast::StructFieldSpecifier],
        owner: Owner,
        span: TokenRange,
    ) -> Outcome<Arc<Struct>> {
        if written.is_empty() {
            return self.misplaced(span, "there must be at least one field between the braces").stop();
        }
        let (mut fields, mut seen) = (Vec::new(), FxHashMap::default());
        let mut outcome = Ok(());
        for line in written {
            outcome = self.fields(line, owner, &mut fields).and(outcome);
        }
        outcome?;
        if fields.len() > limits::STRUCT_FIELDS {
            return self
                .error(Code::Limit, span, format!("there are more than {} fields", limits::STRUCT_FIELDS))
                .stop();
        }
        for field in &fields {
            let named = self.named_at(&field.name, field.span);
            if let Some(earlier) = seen.insert(named.id, self.item.first_token + field.span.start) {
                return self.redefinition(named, earlier, format!("there is already a field `{}`", field.name));
            }
        }
        let made = Struct::new(self.item.key.wrapping_add(span.start.into()), name, fields);
        if made.depth > webgl::STRUCT_DEPTH {
            let message = format!("structs are nested more than the {} deep that WebGL allows", webgl::STRUCT_DEPTH);
            return self.error(Code::Limit, span, message).stop();
        }
        Ok(Arc::new(made))
    }

    fn fields(&mut self, line: &ast::StructFieldSpecifier, owner: Owner, fields: &mut Vec<Field>) -> Outcome<()> {
        let (qualifiers, type_span) = (self.qualifiers(line.qualifier.as_ref()), self.span(&line.ty));
        let uniform = qualifiers.storage == Some(&ast::StorageQualifierData::Uniform);
        let row_major = match owner {
            Owner::Struct => {
                self.allow_only(&qualifiers, &[Kind::Precision], &[], "a field");
                false
            }
            Owner::Block { row_major } => {
                let kinds = [Kind::Precision, if uniform { Kind::Storage } else { Kind::Precision }];
                self.allow_only(&qualifiers, &kinds, &[Layout::Matrices], "a member of a uniform block");
                qualifiers.row_major.map_or(row_major, |(own, _)| own)
            }
        };
        if defines_struct(&line.ty) {
            return self
                .misplaced(type_span, "a struct cannot be defined here")
                .help("define it first, on its own")
                .stop();
        }
        if line.identifiers.first().is_none_or(|first| self.span(first).start != type_span.end) {
            return self.misplaced(type_span, "expected the name of a field after this type").stop();
        }
        let shape = self.specifier(&line.ty)?;
        let precision = self.precision_of(&qualifiers, &shape.ty, type_span);
        for field in &line.identifiers {
            let named = self.named(&field.ident);
            self.refuse_reserved(named);
            let shape = self.arrayed(&shape, field.array_spec.as_ref())?;
            let ty = self.sized(shape)?;
            self.expect_storable(named, &ty, u64::MAX)?;
            if matches!(owner, Owner::Block { .. }) && ty.has_sampler() {
                return self.mismatch(type_span, "a uniform block cannot hold a sampler").stop();
            }
            fields.push(Field { name: named.name.clone(), ty, precision, row_major, span: named.span });
        }
        Ok(())
    }
}
