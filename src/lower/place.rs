//! Finds what a variable and its indices, fields and swizzles refer to, once, and reads or writes that.

use naga::{Expression, MathFunction, TypeInner};

use super::builder::{UNROLLED_ELEMENTS, Value};
use super::function::{Body, Home};
use super::types::{self, Ty, shape};
use super::{constant, std140};
use crate::glsl::{BuiltinVariable, ExprId, ExprKind, Global, Scalar, Storage, Type};

/// Where the data of an expression is.
#[derive(Clone, Copy)]
pub(super) enum Residence {
    Value(Value),
    Pointer(Value),
    /// Several components of the vector behind a pointer.
    Swizzled {
        vector: Value,
        components: [u8; 4],
        size: u8,
    },
    /// In a uniform buffer, in a form other than its own.
    Stored {
        pointer: Value,
        form: Ty,
        row_major: bool,
    },
}

impl Body<'_, '_> {
    /// Evaluates an expression as far as its place. Samplers have none.
    pub(super) fn place(&mut self, id: ExprId) -> Option<Residence> {
        let expr = self.expr(id);
        let has_data = std140::has_data(&expr.ty);
        match expr.kind {
            _ if expr.constant.is_some() => Some(Residence::Value(self.value(id))),
            ExprKind::Local(local) => has_data.then(|| match self.home(local) {
                Home::Value(value) => Residence::Value(value),
                Home::Pointer(pointer) => Residence::Pointer(pointer),
            }),
            ExprKind::Global(ref global) => has_data.then(|| self.global_place(global, None)),
            ExprKind::Index(base, index) => match &self.expr(base).kind {
                ExprKind::Global(global) if matches!(global.storage, Storage::Block { .. }) => {
                    Some(self.global_place(global, constant::index(self.expr(index))))
                }
                _ => {
                    let place = self.place(base);
                    self.element(place, &self.expr(base).ty, index)
                }
            },
            ExprKind::Field(base, field) => {
                let place = self.place(base)?;
                has_data.then(|| self.field(place, &self.expr(base).ty, field))
            }
            ExprKind::Swizzle(base, components) => {
                let place = self.place(base)?;
                Some(self.components(place, &self.expr(base).ty, &components[..usize::from(shape(&expr.ty).2)]))
            }
            _ => self.evaluate(id).map(Residence::Value),
        }
    }

    pub(super) fn read(&mut self, place: Residence, ty: &Type) -> Value {
        match place {
            Residence::Value(value) => value,
            Residence::Pointer(pointer) => self.load(pointer),
            Residence::Swizzled { vector, components, size } => {
                let vector = self.load(vector);
                self.swizzle(vector, &components[..usize::from(size)])
            }
            Residence::Stored { pointer, form, row_major } => self.unpack(place, pointer, form, row_major, ty),
        }
    }

    pub(super) fn write(&mut self, place: Residence, value: Value) {
        match place {
            Residence::Pointer(pointer) => self.store(pointer, value),
            Residence::Swizzled { vector, components, size } => {
                for index in 0..size {
                    let target = self.part(vector, components[usize::from(index)].into());
                    let component = self.swizzle(value, &[index]);
                    self.store(target, component);
                }
            }
            Residence::Value(_) | Residence::Stored { .. } => unreachable!("only an l-value is written"),
        }
    }

    /// An index that is not constant, as an `int` below `length`. WebGL clamps it too.
    fn clamped_index(&mut self, index: ExprId, length: u32) -> Value {
        let scalar = shape(&self.expr(index).ty).0;
        let index = self.value(index);
        if scalar == Scalar::Uint {
            let last = self.uint(length - 1);
            let index = self.math(MathFunction::Min, &[index, last]);
            return self.convert(index, scalar, Scalar::Int);
        }
        let (first, last) = (self.int(0), self.int(length as i32 - 1));
        self.math(MathFunction::Clamp, &[index, first, last])
    }

    fn global_place(&mut self, global: &Global, element: Option<u32>) -> Residence {
        match global.storage {
            Storage::Uniform | Storage::Builtin(BuiltinVariable::DrawId) => {
                let (buffer, index, form) = self.globals.loose_uniform(&global.name);
                let buffer = self.global(buffer);
                let pointer = self.part(buffer, index);
                self.stored(pointer, form, false, &global.ty)
            }
            Storage::Block { .. } => {
                let (buffer, form) = self.globals.block(global, element);
                let pointer = self.global(buffer);
                self.stored(pointer, form, false, global.ty.element())
            }
            _ => Residence::Pointer(self.private(global)),
        }
    }

    /// The place of a value of type `ty` that a buffer holds as `form`.
    fn stored(&self, pointer: Value, form: Ty, row_major: bool, ty: &Type) -> Residence {
        let is_widened = ty.scalar().is_some() && self.rows_of(form) != shape(ty).2;
        if std140::is_native(ty, row_major) && !is_widened {
            return Residence::Pointer(pointer);
        }
        Residence::Stored { pointer, form, row_major }
    }

    fn element(&mut self, base: Option<Residence>, ty: &Type, id: ExprId) -> Option<Residence> {
        if let Some(index) = constant::index(self.expr(id)) {
            return Some(match ty {
                Type::Vector(..) => self.components(base?, ty, &[index as u8]),
                _ => self.select_element(base?, ty, |this, base| this.part(base, index)),
            });
        }
        let length = match *ty {
            Type::Array(_, length) => length,
            Type::Matrix { columns: length, .. } | Type::Vector(_, length) => length.into(),
            _ => unreachable!("`{ty}` has no elements"),
        };
        let index = self.clamped_index(id, length);
        if ty.has_sampler() {
            self.sampler_indices.insert(id, index);
        }
        Some(self.select_element(base?, ty, |this, base| this.emit(Expression::Access { base, index })))
    }

    /// The element that `access` picks from an array, a matrix or a vector, or from a pointer to one.
    fn select_element(
        &mut self,
        base: Residence,
        ty: &Type,
        access: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Residence {
        match (base, ty) {
            (Residence::Pointer(pointer), _) => Residence::Pointer(access(self, pointer)),
            (Residence::Swizzled { vector, components, size }, _) => {
                let components = components[..usize::from(size)].iter();
                let components = self.literals(components.map(|&it| crate::glsl::Literal::Int(it.into())));
                let index = access(self, components);
                Residence::Pointer(self.emit(Expression::Access { base: vector, index }))
            }
            (Residence::Stored { pointer, form, row_major }, Type::Array(element, _)) => {
                let pointer = access(self, pointer);
                self.stored(pointer, self.globals.types.element(form), row_major, element)
            }
            (Residence::Value(_) | Residence::Stored { .. }, _) => {
                let value = self.read(base, ty);
                Residence::Value(access(self, value))
            }
        }
    }

    fn field(&mut self, base: Residence, ty: &Type, field: u32) -> Residence {
        let Type::Struct(definition) = ty else { unreachable!("`{ty}` has no fields") };
        let index = if ty.has_sampler() { types::member_index(definition, field) } else { field };
        match base {
            Residence::Value(value) => Residence::Value(self.part(value, index)),
            Residence::Pointer(pointer) => Residence::Pointer(self.part(pointer, index)),
            Residence::Stored { pointer, form, row_major } => {
                let field = &definition.fields[field as usize];
                let (index, form) = self.globals.types.members(form).nth(index as usize).expect("it has data");
                let pointer = self.part(pointer, index);
                self.stored(pointer, form, row_major || field.row_major, &field.ty)
            }
            Residence::Swizzled { .. } => unreachable!("a vector has no fields"),
        }
    }

    fn components(&mut self, base: Residence, ty: &Type, chosen: &[u8]) -> Residence {
        let (vector, all) = match base {
            Residence::Pointer(vector) => (vector, [0, 1, 2, 3]),
            Residence::Swizzled { vector, components, .. } => (vector, components),
            Residence::Value(_) | Residence::Stored { .. } => {
                let vector = self.read(base, ty);
                return Residence::Value(self.swizzle(vector, chosen));
            }
        };
        let components = std::array::from_fn(|i| chosen.get(i).map_or(0, |&it| all[usize::from(it)]));
        match chosen.len() {
            1 => Residence::Pointer(self.part(vector, components[0].into())),
            size => Residence::Swizzled { vector, components, size: size as u8 },
        }
    }

    /// Rebuilds a value from the form in which it is stored.
    fn unpack(&mut self, place: Residence, pointer: Value, form: Ty, row_major: bool, ty: &Type) -> Value {
        let components = match ty {
            _ if self.globals.is_too_large() => return self.zero(ty),
            Type::Array(element, length) if *length > UNROLLED_ELEMENTS => {
                let copy = self.temporary("unpacked", ty);
                self.count_to(*length, |this, index| {
                    let place =
                        this.select_element(place, ty, |this, base| this.emit(Expression::Access { base, index }));
                    let (value, target) =
                        (this.read(place, element), this.emit(Expression::Access { base: copy, index }));
                    this.store(target, value);
                });
                return self.load(copy);
            }
            Type::Array(element, length) => (0..*length)
                .map(|index| {
                    let place = self.select_element(place, ty, |this, base| this.part(base, index));
                    self.read(place, element)
                })
                .collect(),
            Type::Struct(definition) => (0..)
                .zip(&definition.fields)
                .filter(|(_, field)| std140::has_data(&field.ty))
                .map(|(index, field)| {
                    let place = self.field(place, ty, index);
                    self.read(place, &field.ty)
                })
                .collect(),
            &Type::Matrix { columns, rows } => {
                let (vectors, size) = if row_major { (rows, columns) } else { (columns, rows) };
                let matrix = self.matrix(vectors, size, |this, index| {
                    let vector = this.part(pointer, index);
                    let vector = this.load(vector);
                    this.first(vector, size, this.rows_of(form))
                });
                return if row_major { self.math(MathFunction::Transpose, &[matrix]) } else { matrix };
            }
            _ => {
                let (scalar, _, size) = shape(ty);
                let vector = self.load(pointer);
                let vector = self.first(vector, size, self.rows_of(form));
                return if scalar == Scalar::Bool { self.convert(vector, Scalar::Uint, scalar) } else { vector };
            }
        };
        let ty = self.globals.types.value(ty);
        self.emit(Expression::Compose { ty, components })
    }

    fn rows_of(&self, form: Ty) -> u8 {
        match self.globals.types.arena[form].inner {
            TypeInner::Vector { size: rows, .. } | TypeInner::Matrix { rows, .. } => rows as u8,
            _ => 1,
        }
    }
}
