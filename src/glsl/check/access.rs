//! Indices, fields and swizzles, and which of them can be written to.

use glsl_lang::ast;

use super::{Checker, Outcome};
use crate::base::diagnostic::{Code, Fix};
use crate::base::stage::Stage;
use crate::base::suggest;
use crate::glsl::builtin::BuiltinVariable;
use crate::glsl::problem::{Advice, Detail, Place};
use crate::glsl::token::Id;
use crate::glsl::tree::*;
use crate::glsl::types::{Constant, Scalar, Type};
use crate::glsl::webgl::Extension;

impl Checker<'_> {
    pub(super) fn index(&mut self, base: &ast::Expr, index: &ast::Expr, span: TokenRange) -> Outcome<ExprId> {
        let (base, index) = (self.expression(base), self.value(index));
        let (base, index) = (base?, index?);
        let (whole, position) = (&self.body.expressions[base], &self.body.expressions[index]);
        let (element, length) = match whole.ty {
            Type::Array(ref element, length) => (Type::clone(element), length),
            Type::Matrix { columns, rows } => (Type::Vector(Scalar::Float, rows), columns.into()),
            Type::Vector(scalar, size) => (Type::Scalar(scalar), size.into()),
            ref other => return self.mismatch(span, format!("`{other}` cannot be indexed")).stop(),
        };
        if position.ty != Type::UINT {
            self.expect_type(index, &Type::INT, || "an index".into())?;
        }
        let (whole, position) = (&self.body.expressions[base], &self.body.expressions[index]);
        let Some(at) = position.constant.as_ref().map(|constant| constant[0].integer()) else {
            self.expect_free_index(base, index)?;
            return self.push(ExprKind::Index(base, index), element, None, span);
        };
        if !(0..i64::from(length)).contains(&at) {
            let (span, message) = (position.span, format!("the index {at} is out of range for `{}`", whole.ty));
            return self.mismatch(span, message).help(format!("it goes from 0 to {}", length - 1)).stop();
        }
        let is_frag_data = storage(whole) == Some(Storage::Builtin(BuiltinVariable::FragData));
        if is_frag_data && at > 0 && !self.dialect.extensions.has(Extension::DrawBuffers) {
            let message = "an index other than 0 needs `#extension GL_EXT_draw_buffers : enable`";
            return self.mismatch(position.span, message).stop();
        }
        let constant = part(whole, at as u64 * element.components(), &element);
        self.push(ExprKind::Index(base, index), element, constant, span)
    }

    /// Refuses an index that is not constant, where it has to be.
    fn expect_free_index(&mut self, base: ExprId, index: ExprId) -> Outcome<()> {
        let (whole, span) = (&self.body.expressions[base], self.body.expressions[index].span);
        if self.is_es100() {
            let exempt = self.dialect.stage == Stage::Vertex && storage(whole) == Some(Storage::Uniform);
            if exempt || self.body.facts(index).is_steady {
                return Ok(());
            }
            let help = "loop over all the elements, and compare the loop's index with this one";
            return self
                .mismatch(span, "in WebGL 1, an index may use only constants and loop indices")
                .help(help)
                .stop();
        }
        let what = match (storage(whole), &whole.ty) {
            _ if self.lacks_size(base) => return self.refuse_unsized(base),
            (Some(Storage::Block { .. }), _) => "uniform blocks",
            (Some(Storage::Output), Type::Array(..)) if self.dialect.stage == Stage::Fragment => "fragment outputs",
            (_, ty) if matches!(ty.element(), Type::Sampler(_)) => "samplers",
            _ => return Ok(()),
        };
        let help = "in GLSL ES 3.00 not even a loop's index will do: write out each case";
        self.mismatch(span, format!("an index into an array of {what} must be constant")).help(help).stop()
    }

    pub(super) fn field(&mut self, base: &ast::Expr, field: &ast::Identifier, span: TokenRange) -> Outcome<ExprId> {
        let base = self.expression(base)?;
        let (name, name_span) = (field.as_str(), self.span(field));
        let ty = &self.body.expressions[base].ty;
        let advice = match ty {
            &Type::Vector(scalar, size) => return self.swizzle(base, (scalar, size), name, name_span, span),
            Type::Struct(definition) => {
                if let Some(index) = definition.fields.iter().position(|field| field.name == name) {
                    return self.field_at(base, index as u32, span);
                }
                let names = || definition.fields.iter().map(|field| field.name.as_str());
                let advice = match suggest::Guess::new(name, names()) {
                    Some(guess) => Advice::guessing(&guess, &[self.spelled_at(name_span)]),
                    None => format!("it has {}", suggest::listed(names())).into(),
                };
                let message = format!("`{ty}` has no field `{name}`");
                let detail = Detail::NoField { structure: ty.to_string(), name: name.to_owned() };
                let problem = self.error(Code::Undeclared, name_span, message);
                problem.detail = detail;
                return problem.advise(Some(advice)).stop();
            }
            Type::Array(..) if name == "length" => {
                let fix = Fix::safe("write `.length()`").insert_after(self.spelled_at(name_span), "()");
                Some(Advice::new(fix.title.clone(), [fix]))
            }
            Type::Array(..) | Type::Matrix { .. } => Some("index it first, as with `[ 0 ]`".to_owned().into()),
            &Type::Scalar(scalar) if (2..=4).contains(&name.len()) => {
                let vector = Type::Vector(scalar, name.len() as u8);
                let (base, field) = (self.place(self.body.expressions[base].span), self.place(name_span));
                let rest = Place { stage: base.stage, range: base.range.end.min(field.range.start)..field.range.end };
                let fix = Fix::guess(format!("write `{vector}( ... )`")).insert_before(base, format!("{vector}( "));
                Some(Advice::new(format!("GLSL ES cannot swizzle a scalar: {}", fix.title), [fix.replace(rest, " )")]))
            }
            _ => None,
        };
        self.mismatch(name_span, format!("`{ty}` has no component `{name}`")).advise(advice).stop()
    }

    pub(super) fn field_at(&mut self, base: ExprId, index: u32, span: TokenRange) -> Outcome<ExprId> {
        let whole = &self.body.expressions[base];
        let Type::Struct(definition) = &whole.ty else { return self.already_reported() };
        let (before, ty) = (&definition.fields[..index as usize], definition.fields[index as usize].ty.clone());
        let offset = || before.iter().map(|field| field.ty.components()).sum();
        let constant = whole.constant.as_ref().and_then(|_| part(whole, offset(), &ty));
        self.push(ExprKind::Field(base, index), ty, constant, span)
    }

    fn swizzle(
        &mut self,
        base: ExprId,
        (scalar, size): (Scalar, u8),
        name: &str,
        at: TokenRange,
        span: TokenRange,
    ) -> Outcome<ExprId> {
        const SETS: [&[u8; 4]; 3] = [b"xyzw", b"rgba", b"stpq"];
        let set = SETS.into_iter().find(|set| set.contains(&name.as_bytes()[0])).unwrap_or(SETS[0]);
        let mut components = [0; 4];
        for (index, letter) in name.bytes().enumerate() {
            let why = match set.iter().position(|&own| own == letter).map(|position| position as u8) {
                Some(_) if index == 4 => "a swizzle has at most four letters".to_owned(),
                Some(position) if position < size => {
                    components[index] = position;
                    continue;
                }
                None if SETS.iter().any(|set| set.contains(&letter)) && set.contains(&name.as_bytes()[0]) => {
                    "a swizzle takes all its letters from one of `xyzw`, `rgba` and `stpq`".to_owned()
                }
                _ => format!("it has {}", suggest::listed(set[..size.into()].iter().map(|&letter| char::from(letter)))),
            };
            return self
                .mismatch(at, format!("`{}` has no component `{name}`", Type::Vector(scalar, size)))
                .help(why)
                .stop();
        }
        let pick = |value: &Constant| {
            components[..name.len()].iter().map(|&component| value[usize::from(component)]).collect()
        };
        let constant = self.body.expressions[base].constant.as_ref().map(pick);
        self.push(ExprKind::Swizzle(base, components), Type::vector(scalar, name.len() as u8), constant, span)
    }

    /// Requires an l-value, and notes that its variable is written.
    pub(super) fn write_to(&mut self, target: ExprId, reads: bool) -> Outcome<()> {
        let span = self.body.expressions[target].span;
        let mut root = &self.body.expressions[target];
        while let ExprKind::Index(base, _) | ExprKind::Field(base, _) | ExprKind::Swizzle(base, _) = root.kind {
            if let ExprKind::Swizzle(_, components) = &root.kind {
                let used = &components[..root.ty.components() as usize];
                if (1..used.len()).any(|index| used[..index].contains(&used[index])) {
                    return self.mismatch(span, "cannot assign to a swizzle that names a component twice").stop();
                }
            }
            root = &self.body.expressions[base];
        }
        let what = match &root.kind {
            ExprKind::Local(_) | ExprKind::Global(_) if root.constant.is_some() => "the constant",
            ExprKind::Local(local) if self.body.const_parameters.get(local.0 as usize) == Some(&true) => {
                "the `const` parameter"
            }
            ExprKind::Local(local) if self.body.loop_indices.contains(local) => "the loop index",
            ExprKind::Local(_) if root.ty.has_sampler() => {
                return self.mismatch(span, "cannot assign to a sampler, or to any part of what holds one").stop();
            }
            ExprKind::Local(_) => return Ok(()),
            ExprKind::Global(global) => match (global.storage, self.dialect.stage) {
                (Storage::Uniform | Storage::Block { .. }, _) => "the uniform",
                (Storage::Input, Stage::Vertex) => "the attribute",
                (Storage::Input, Stage::Fragment) => "the incoming varying",
                (Storage::Builtin(variable), stage) if !variable.is_output(stage) => "the built-in input",
                _ => {
                    let span = root.span;
                    if let Some(access) = self.body.accesses.iter_mut().rfind(|access| access.span == span) {
                        (access.reads, access.writes) = (reads, true);
                    }
                    return Ok(());
                }
            },
            _ => {
                return self
                    .mismatch(span, "cannot assign to this, because it is not a variable or a part of one")
                    .stop();
            }
        };
        let token = &self.tokens[(self.item.first_token + root.span.start) as usize];
        let name = self.parser.text.slice(token.spelled);
        let declared = self.scopes.get(Id::of(name)).map(|entry| self.place_of_token(entry.token));
        let problem = self.mismatch(span, format!("cannot assign to {what} `{name}`"));
        problem.labels.extend(declared.map(|place| (place, "declared here".to_owned())));
        problem.help("copy it to a variable of your own, and change that").stop()
    }
}

fn storage(expr: &Expr) -> Option<Storage> {
    if let ExprKind::Global(global) = &expr.kind { Some(global.storage) } else { None }
}

/// The value of type `ty` that starts at `offset` in a constant.
fn part(whole: &Expr, offset: u64, ty: &Type) -> Option<Constant> {
    Some(whole.constant.as_ref()?[offset as usize..][..ty.components() as usize].iter().copied().collect())
}
