//! One call to the stand-in for the WebGL context, with its arguments in Rust's types.

use std::sync::Arc;

use rquickjs::{Ctx, FromJs, Value};
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::render::frame::Rect;

/// The names of WebGL's constants, by value. 0 is `ZERO` and 1 is `ONE`.
pub type Names = FxHashMap<u32, String>;

/// An object that the context has made. Zero is `null`.
pub type Handle = u32;

pub struct Call<'a> {
    pub method: &'a str,
    pub arguments: &'a [Argument],
    pub names: &'a Names,
}

/// An argument as `js/recorder.js` passes it.
pub enum Argument {
    Null,
    Number(f64),
    /// A uniform's name, or a constant that has no value in `js/constants.js`.
    Text(String),
    Numbers(Arc<[f64]>),
    Bytes(Arc<[u8]>),
}

impl<'js> FromJs<'js> for Argument {
    fn from_js(_: &Ctx<'js>, value: Value<'js>) -> rquickjs::Result<Self> {
        if let Some(number) = value.as_number().or(value.as_bool().map(f64::from)) {
            return Ok(Argument::Number(number));
        }
        if let Some(text) = value.as_string() {
            return text.to_string().map(Argument::Text);
        }
        let Some(object) = value.as_object() else { return Ok(Argument::Null) };
        // SAFETY: the slices are copied at once, and no script runs meanwhile that could resize their buffers.
        Ok(match (object.as_typed_array::<f64>(), object.as_typed_array::<u8>()) {
            (Some(numbers), _) => Argument::Numbers(unsafe { numbers.as_slice() }.into()),
            (_, Some(bytes)) => Argument::Bytes(unsafe { bytes.as_slice() }.into()),
            _ => Argument::Null,
        })
    }
}

impl Call<'_> {
    /// Zero if the argument is not a number, as in WebGL.
    pub fn number(&self, index: usize) -> f64 {
        match self.arguments.get(index) {
            Some(Argument::Number(number)) => *number,
            _ => 0.0,
        }
    }

    /// A size, a mask or a [`Handle`].
    pub fn whole(&self, index: usize) -> u32 {
        // Going through `i64` wraps as JavaScript does.
        self.number(index) as i64 as u32
    }

    pub fn flag(&self, index: usize) -> bool {
        self.number(index) != 0.0
    }

    pub fn numbers(&self, index: usize) -> Arc<[f64]> {
        match self.arguments.get(index) {
            Some(Argument::Numbers(numbers)) => numbers.clone(),
            _ => Arc::default(),
        }
    }

    /// The four arguments from `first` on.
    pub fn rect(&self, first: usize) -> Rect {
        let [x, y] = [first, first + 1].map(|index| self.number(index) as i32);
        Rect { x, y, width: self.whole(first + 2), height: self.whole(first + 3) }
    }

    /// The name of a constant or a uniform. It is empty for a value that has none.
    pub fn name(&self, index: usize) -> &str {
        match self.arguments.get(index) {
            Some(Argument::Text(name)) => name,
            _ => self.name_of(self.whole(index)),
        }
    }

    pub fn name_of(&self, value: u32) -> &str {
        self.names.get(&value).map_or("", String::as_str)
    }

    /// What a constant means.
    pub fn choose<T: Copy>(&self, index: usize, meanings: &[(&str, T)]) -> Result<T> {
        let meaning = meanings.iter().find(|(name, _)| *name == self.name(index));
        meaning.map(|(_, meaning)| *meaning).ok_or_else(|| self.refuse_argument(index))
    }

    pub fn refuse_argument(&self, index: usize) -> Error {
        match self.name(index) {
            "" => self.refuse(&format!(" with {:#x}", self.whole(index))),
            name => self.refuse(&format!(" with `{name}`")),
        }
    }

    /// The error for a call that has no place in a frame. `how` is empty or starts with a space.
    pub fn refuse(&self, how: &str) -> Error {
        let message = format!("three.js calls `gl.{}`{how}, which cannot be replayed", self.method);
        Diagnostic::new(Code::Render, message).into()
    }
}
