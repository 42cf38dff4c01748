//! How JavaScript holds each uniform: its TypeScript type, and the expression that makes its first value.

use super::code::Code;
use crate::base::diagnostic::{self, Diagnostic, Result};
use crate::base::limits;
use crate::base::value::Value;
use crate::glsl::Scalar;
use crate::patch::{Declarations, Item, Type};

/// The first length of an array whose real one depends on the variant. three.js ignores items to spare.
const SPARE_LENGTH: usize = 16;
/// The first three.js that takes its vector classes for vectors of integers and booleans.
const INTEGER_VECTORS: u32 = 146;

#[derive(Clone)]
pub struct Held {
    pub ty: String,
    /// What else a caller may give in place of `ty`.
    pub shorthand: &'static str,
    pub initial: Code,
    /// The default with no classes, as `controls` has it, and the type of that.
    pub plain: Code,
    pub plain_ty: String,
    /// For an array of anything but plain numbers, one more item.
    pub item: Option<Code>,
    /// A matrix in it that is not square.
    pub oblong: Option<Type>,
}

pub struct Holder<'a> {
    pub declarations: &'a Declarations,
    pub revision: u32,
}

/// What JavaScript makes of one item of a type, apart from structs.
#[derive(PartialEq)]
enum Form {
    Number,
    Bool,
    Color,
    Vector(usize),
    Matrix(usize),
    /// Numbers for which three.js has no class.
    Flat,
    Texture,
}

impl Held {
    /// A value that is its own plain form.
    fn plain(ty: &str, value: Code) -> Held {
        let (ty, plain_ty) = (ty.to_owned(), ty.to_owned());
        Held { ty, shorthand: "", initial: value.clone(), plain: value, plain_ty, item: None, oblong: None }
    }
}

impl Holder<'_> {
    /// `default` is in the form that [`Declarations::fit`] gives. An array gets at least `longest` items, since
    /// three.js throws on one that is shorter than the shader's.
    pub fn hold(&self, ty: &Type, default: Option<&Value>, longest: Option<usize>) -> Result<Held> {
        self.whole(ty, default, longest.unwrap_or(0), 0)
    }

    fn whole(&self, ty: &Type, given: Option<&Value>, least: usize, depth: usize) -> Result<Held> {
        if ty.length.is_none() {
            return self.one(ty, given, depth);
        }
        let blank = self.one(ty, None, depth)?;
        let given = if let Some(Value::List(items)) = given { &items[..] } else { &[] };
        let items = given.iter().map(|item| self.one(ty, Some(item), depth)).collect::<Result<Vec<_>>>()?;
        let length = self.declarations.fixed_length(ty).unwrap_or(SPARE_LENGTH).max(least);
        let rest = length.saturating_sub(items.len());
        let initial = padded(items.iter().map(|item| item.initial.clone()).collect(), &blank.initial, rest);
        let plain = padded(items.iter().map(|item| item.plain.clone()).collect(), &blank.plain, rest);

        let form = ty.element.item().map(|item| self.form(item));
        if form == Some(Form::Flat) {
            let flat = |list| Code::around("", list, ".flat()");
            return Ok(Held { initial: flat(initial), plain: flat(plain), ..blank });
        }
        let list_of = |ty: &str| if form == Some(Form::Texture) { format!("({ty})[]") } else { format!("{ty}[]") };
        let (ty, plain_ty) = (list_of(&blank.ty), list_of(&blank.plain_ty));
        Ok(Held { ty, shorthand: "", initial, plain, plain_ty, item: Some(blank.initial), oblong: blank.oblong })
    }

    fn one(&self, ty: &Type, given: Option<&Value>, depth: usize) -> Result<Held> {
        if let Some(fields) = self.declarations.fields(&ty.element) {
            return self.structure(ty, fields, given, depth);
        }
        // No shader declares this struct, so none uses the uniform.
        let Some(item) = ty.element.item() else { return Ok(Held::plain("unknown", Code::raw("null"))) };
        let color = given.and_then(Value::color);
        let numbers = given.and_then(Value::numbers).unwrap_or_else(|| vec![0.0; item.width()]);
        let list = Code::array(numbers.iter().copied().map(Code::number));
        let arguments = numbers.iter().map(|number| Code::number(*number).write(0)).collect::<Vec<_>>().join(", ");
        let of_class = |class: String, made: String, plain: Code| Held {
            initial: Code::Raw(format!("new {class}{made}")),
            ty: class,
            shorthand: " | readonly number[]",
            ..Held::plain("number[]", plain)
        };
        Ok(match (self.form(item), color) {
            (Form::Number, _) => Held::plain("number", Code::Raw(arguments)),
            (Form::Bool, _) => Held::plain("boolean", Code::raw(numbers[0] != 0.0)),
            (Form::Color, color) => {
                let made = color.as_ref().map_or(format!("({arguments})"), |color| format!("('{color}')"));
                let plain = Code::text(&color.map_or_else(|| hex_of_linear(&numbers), |color| color.to_string()));
                let (shorthand, plain_ty) = (" | string | number | readonly number[]", "string".to_owned());
                Held { shorthand, plain_ty, ..of_class("Color".into(), made, plain) }
            }
            (Form::Vector(size), Some(color)) => {
                let numbers = format!("new Color('{color}').toArray()");
                of_class(format!("Vector{size}"), format!("(...{numbers})"), Code::Raw(numbers))
            }
            (Form::Vector(size), None) => of_class(format!("Vector{size}"), format!("({arguments})"), list),
            (Form::Matrix(size), _) => of_class(format!("Matrix{size}"), format!("().fromArray([{arguments}])"), list),
            (Form::Flat, _) => {
                let is_oblong = matches!(item, Item::Numbers { columns, rows, .. } if columns > 1 && columns != rows);
                Held { oblong: is_oblong.then(|| ty.clone()), ..Held::plain("number[]", list) }
            }
            // A module loads no files, so a texture's default is for scenes alone.
            (Form::Texture, _) => Held::plain("Texture | null", Code::raw("null")),
        })
    }

    fn structure(&self, ty: &Type, fields: &[(String, Type)], given: Option<&Value>, depth: usize) -> Result<Held> {
        if depth >= limits::STRUCT_DEPTH {
            let message = format!("structs nest deeper than the limit of {}", limits::STRUCT_DEPTH);
            return Err(Diagnostic::new(diagnostic::Code::Limit, message).at(ty.span.clone()).into());
        }
        let mut members = Vec::new();
        for (name, ty) in fields {
            let value = if let Some(Value::Table(table)) = given { table.get(name.as_str()) } else { None };
            members.push((name, self.whole(ty, value.map(|value| &value.value), 0, depth + 1)?));
        }
        let type_of = |ty: fn(&Held) -> &str| {
            let members: Vec<_> = members.iter().map(|(name, held)| format!("{name}: {}", ty(held))).collect();
            format!("{{ {} }}", members.join("; "))
        };
        Ok(Held {
            ty: type_of(|held| &held.ty),
            shorthand: "",
            initial: Code::object(members.iter().map(|(name, held)| (name, held.initial.clone()))),
            plain: Code::object(members.iter().map(|(name, held)| (name, held.plain.clone()))),
            plain_ty: type_of(|held| &held.plain_ty),
            item: None,
            oblong: members.iter().find_map(|(_, held)| held.oblong.clone()),
        })
    }

    fn form(&self, item: Item) -> Form {
        match item {
            Item::Color => Form::Color,
            Item::Texture => Form::Texture,
            Item::Numbers { scalar: Scalar::Bool, rows: 1, .. } => Form::Bool,
            Item::Numbers { rows: 1, .. } => Form::Number,
            Item::Numbers { scalar, columns: 1, rows }
                if scalar == Scalar::Float || self.revision >= INTEGER_VECTORS =>
            {
                Form::Vector(rows)
            }
            Item::Numbers { columns: side @ 3.., rows, .. } if rows == side => Form::Matrix(side),
            Item::Numbers { .. } => Form::Flat,
        }
    }
}

/// The classes of three.js that a uniform's type or value mentions.
pub fn classes_in(code: &str) -> Vec<&'static str> {
    let classes = ["Color", "Matrix3", "Matrix4", "Texture", "Vector2", "Vector3", "Vector4"];
    let is_mentioned =
        |class: &&str| code.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).any(|word| word == *class);
    classes.into_iter().filter(is_mentioned).collect()
}

/// An array of the items, and then of `rest` blanks.
fn padded(mut items: Vec<Code>, blank: &Code, rest: usize) -> Code {
    let blanks = Code::around(format!("Array.from({{ length: {rest} }}, "), Code::thunk(blank.clone()), ")");
    if items.is_empty() {
        return blanks;
    }
    if rest > 0 {
        items.push(Code::around("...", blanks, ""));
    }
    Code::Array(items)
}

/// The colour as a colour picker shows it.
fn hex_of_linear(channels: &[f64]) -> String {
    let mut hex = String::from("#");
    for linear in channels.iter().map(|channel| channel.clamp(0.0, 1.0)) {
        let encoded = if linear < 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
        hex += &format!("{:02x}", (encoded * 255.0).round() as u8);
    }
    hex
}
