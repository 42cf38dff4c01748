//! What a shader shows to the outside: uniforms and their blocks, inputs and outputs.

use std::sync::Arc;

use glsl_lang::ast::{self, StorageQualifierData as Keyword};

use super::declaration::Head;
use super::names::Wanted;
use super::qualifier::{Kind, Layout, Qualifiers};
use super::scope::{Named, Symbol};
use super::specifier::{Owner, Shape};
use super::{Checker, Effect, Outcome};
use crate::base::diagnostic::{Code, Fix};
use crate::base::stage::Stage;
use crate::glsl::builtin::{self, BuiltinVariable, Predeclared};
use crate::glsl::problem::Advice;
use crate::glsl::tree::{Global, Interpolation, Storage, TokenRange};
use crate::glsl::types::{Scalar, Type};
use crate::glsl::webgl::{self, Extension};

impl Checker<'_> {
    /// The storage that `keyword` gives a global, whose other qualifiers must suit it.
    pub(super) fn interface_storage(&mut self, qualifiers: &Qualifiers, keyword: TokenRange) -> Outcome<Storage> {
        let (stage, es100) = (self.dialect.stage, self.is_es100());
        let storage = match (qualifiers.storage, stage) {
            (Some(Keyword::Uniform), _) => Storage::Uniform,
            (Some(Keyword::Attribute), Stage::Vertex) | (Some(Keyword::Varying), Stage::Fragment) => Storage::Input,
            (Some(Keyword::Varying), Stage::Vertex) => Storage::Output,
            (Some(Keyword::In), _) if !es100 => Storage::Input,
            (Some(Keyword::Out), _) if !es100 => Storage::Output,
            (Some(Keyword::Attribute), Stage::Fragment) => {
                let help = "read it in the vertex shader, and pass it on in a varying";
                return self.misplaced(keyword, "only the vertex shader has attributes").help(help).stop();
            }
            _ => {
                let older = match (qualifiers.storage, stage) {
                    (Some(Keyword::In), Stage::Vertex) => Some("attribute"),
                    (Some(Keyword::In), Stage::Fragment) | (Some(Keyword::Out), Stage::Vertex) => Some("varying"),
                    _ => None,
                };
                // The slip may as well be a missing `#version`.
                let fix = older.map(|older| Fix::writing(older, &[self.spelled_at(keyword)]).into_guess());
                let advice = es100.then(|| Advice::new("GLSL ES 1.00 has `attribute` and `varying`", fix));
                let message = format!("`{}` can be used only on a parameter", self.keyword(keyword));
                return self.misplaced(keyword, message).advise(advice).stop();
            }
        };
        use Kind::{Centroid, Interpolation, Invariant, Precision, Storage as Stored};
        let (kinds, layouts, subject): (&[Kind], &[Layout], _) = match (storage, stage) {
            (Storage::Uniform, _) => (&[Stored, Precision], &[], "a uniform"),
            (Storage::Input, Stage::Vertex) => (&[Stored, Precision], &[Layout::Location], "an attribute"),
            (Storage::Input, _) if !es100 => (&[Stored, Precision, Interpolation, Centroid], &[], "a fragment input"),
            (Storage::Output, Stage::Fragment) => {
                (&[Stored, Precision, Invariant], &[Layout::Location], "a fragment output")
            }
            _ => (&[Stored, Precision, Interpolation, Centroid, Invariant], &[], "a varying"),
        };
        self.allow_only(qualifiers, kinds, layouts, subject);
        Ok(storage)
    }

    pub(super) fn expect_interface_type(&mut self, head: &Head, named: Named, ty: &Type) {
        let (subject, is_varying) = match (head.storage, self.dialect.stage) {
            (Storage::Input, Stage::Vertex) => ("an attribute", false),
            (Storage::Output, Stage::Fragment) => ("a fragment output", false),
            (Storage::Input | Storage::Output, _) => ("a varying", true),
            _ => return,
        };
        let element = ty.element();
        let leaves: Vec<&Type> = match element {
            Type::Struct(definition) => definition.fields.iter().map(|field| &field.ty).collect(),
            other => vec![other],
        };
        let is_struct = matches!(element, Type::Struct(_));
        let is_attribute = !is_varying && head.storage == Storage::Input;
        let has_integers = leaves.iter().any(|leaf| matches!(leaf.scalar(), Some(Scalar::Int | Scalar::Uint)));
        let allowed = leaves.iter().all(|leaf| leaf.scalar().is_some_and(|scalar| scalar != Scalar::Bool))
            && !(self.is_es100() && (has_integers || is_struct))
            && !(is_struct && (!is_varying || ty.length().is_some()))
            && !(is_attribute && ty.length().is_some())
            && !(!is_varying && !is_attribute && matches!(element, Type::Matrix { .. }));
        if !allowed {
            self.mismatch(named.span, format!("{subject} cannot be of type `{ty}` in {}", self.dialect.version));
        } else if is_varying && has_integers && !head.qualifiers.flat {
            let message = format!("the varying `{}` holds integers, which cannot be interpolated", named.name);
            let words = self.tokens[self.item.first_token as usize..].iter().take(named.span.start as usize);
            let keyword = words.filter(|token| ["centroid", "in", "out"].iter().any(|word| token.is(word))).take(1);
            let fixes = keyword
                .map(|token| Fix::safe("declare it `flat`").insert_before(self.parser.text.place(&[*token]), "flat "));
            let advice = Advice::new("declare it `flat` in both stages", fixes);
            self.mismatch(named.span, message).advise(Some(advice));
        }
        if is_attribute && let Some((webgl::VERTEX_ATTRIBUTES.., span)) = head.qualifiers.location {
            self.error(Code::Limit, span, format!("attributes have locations below {}", webgl::VERTEX_ATTRIBUTES));
        }
    }

    /// The storage of `gl_ClipDistance` or `gl_CullDistance`, if this declares one of them again to give it a size.
    pub(super) fn resized_builtin(&self, named: Named, storage: Storage, ty: &Type) -> Option<Storage> {
        let Ok(Predeclared::Variable(original)) = builtin::predeclared(named.name, self.dialect) else { return None };

        let direction = if self.dialect.stage == Stage::Vertex { Storage::Output } else { Storage::Input };
        let fits = *ty.element() == Type::FLOAT && ty.length().is_some_and(|length| length <= webgl::CLIP_DISTANCES);
        (original.is_resizable() && storage == direction && fits).then_some(original.storage)
    }

    pub(super) fn make_invariant(&mut self, named: Named) -> Outcome<()> {
        let storage = match self.scopes.get(named.id).map(|entry| &entry.symbol) {
            Some(Symbol::Global(global)) => global.storage,
            Some(Symbol::Spoiled) => return self.already_reported(),
            Some(_) => Storage::Private,
            None => match builtin::predeclared(named.name, self.dialect) {
                Ok(Predeclared::Variable(global)) => global.storage,
                Ok(Predeclared::Constant(_)) => Storage::Const,
                Err(reason) => return self.undeclared(named, Wanted::Variable, reason),
            },
        };
        let allowed = match storage {
            Storage::Output => true,
            Storage::Input => self.is_es100() && self.dialect.stage == Stage::Fragment,
            Storage::Builtin(BuiltinVariable::FragCoord | BuiltinVariable::PointCoord) => self.is_es100(),
            Storage::Builtin(variable) => variable.is_output(self.dialect.stage),
            _ => false,
        };
        if !allowed {
            return self
                .misplaced(named.span, format!("`{}` is not an output, and cannot be invariant", named.name))
                .stop();
        }
        self.emit(Effect::Invariant(named.name.clone()));
        Ok(())
    }

    /// `layout( ) uniform;` or `layout( num_views = 2 ) in;`.
    pub(super) fn default_layout(&mut self, written: &ast::TypeQualifier) -> Outcome<()> {
        let (qualifiers, span) = (self.qualifiers(Some(written)), self.span(written));
        match (qualifiers.has(Kind::Layout), qualifiers.storage, qualifiers.views) {
            (true, Some(Keyword::Uniform), _) => {
                self.allow_block_qualifiers(&qualifiers);
                self.emit(Effect::RowMajor(qualifiers.row_major.map_or(self.row_major, |(own, _)| own)));
            }
            (true, Some(Keyword::In), Some((views, span))) => {
                if !self.dialect.extensions.has(Extension::Multiview) || self.dialect.stage != Stage::Vertex {
                    let message = "`num_views` needs the vertex shader, and `#extension GL_OVR_multiview2 : require`";
                    return self.misplaced(span, message).stop();
                }
                if !(1..=webgl::VIEWS).contains(&views) || self.shader.views.is_some_and(|earlier| earlier != views) {
                    return self
                        .mismatch(span, format!("a shader has one number of views, from 1 to {}", webgl::VIEWS))
                        .stop();
                }
                self.allow_only(&qualifiers, &[Kind::Storage], &[Layout::Views], "`num_views`");
                self.emit(Effect::Views(views));
            }
            _ => return self.misplaced(span, "expected a type and a name after these qualifiers").stop(),
        }
        Ok(())
    }

    fn allow_block_qualifiers(&mut self, qualifiers: &Qualifiers) {
        let layouts = [Layout::Matrices, Layout::Std140];
        self.allow_only(qualifiers, &[Kind::Storage, Kind::Precision], &layouts, "a uniform block");
    }

    pub(super) fn uniform_block(&mut self, block: &ast::Block) -> Outcome<()> {
        let outcome = self.declare_block(block);
        if outcome.is_err() {
            self.excuse(self.piece.start..self.piece.end);
        }
        outcome
    }

    fn declare_block(&mut self, block: &ast::Block) -> Outcome<()> {
        let (qualifiers, block_name) = (self.qualifiers(Some(&block.qualifier)), self.named(&block.name));
        if self.is_es100() || qualifiers.storage != Some(&Keyword::Uniform) {
            return self.misplaced(block_name.span, "only uniforms can be in a block, and only in GLSL ES 3.00").stop();
        }
        self.allow_block_qualifiers(&qualifiers);
        self.refuse_reserved(block_name);
        let row_major = qualifiers.row_major.map_or(self.row_major, |(own, _)| own);
        let members =
            self.structure(block_name.name.clone(), &block.fields, Owner::Block { row_major }, block_name.span)?;
        self.declare(block_name, Symbol::Block)?;

        let instance = block.identifier.as_ref().map(|instance| self.named(&instance.ident));
        let brackets = block.identifier.as_ref().and_then(|instance| instance.array_spec.as_ref());
        let shape = self.arrayed(&Shape { ty: Type::Struct(Arc::clone(&members)), open: None }, brackets)?;
        let (ty, named) = (self.sized(shape)?, instance.unwrap_or(block_name));
        self.expect_small(named.span, &ty, webgl::COMPONENTS)?;
        let global = Arc::new(Global {
            name: named.name.clone(),
            ty,
            storage: Storage::Block { named: instance.is_some(), row_major },
            precision: None,
            interpolation: Interpolation::Smooth,
            location: None,
            initializer: None,
            span: named.span,
        });
        if let Some(instance) = instance {
            self.refuse_reserved(instance);
            self.declare(instance, Symbol::Global(Arc::clone(&global)))?;
        } else {
            for (index, member) in (0..).zip(&members.fields) {
                self.declare(self.named_at(&member.name, member.span), Symbol::Member(Arc::clone(&global), index))?;
            }
        }
        self.emit(Effect::Global(global));
        Ok(())
    }
}
