//! The uniforms that a module feeds.

use super::code::Code;
use super::structs;
use super::values::{Held, Holder};
use crate::base::config::At;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::value::Value;
use crate::glsl::outline::{self, Qualifier};
use crate::graft::Graft;
use crate::library::Pass;
use crate::patch::effect::unmask;
use crate::patch::{Control, Declarations, Element, Global, Length, Type};

/// A uniform that a module feeds.
pub struct Fed {
    /// As it was written, and as JavaScript knows it.
    pub name: String,
    pub span: Span,
    /// Its names in the shaders.
    pub names: Vec<String>,
    pub ty: Type,
    pub held: Held,
    control: Control,
}

impl Fed {
    /// Whether the shaders know it by other names, which nothing else can have.
    pub fn is_private(&self) -> bool {
        self.names != [self.name.as_str()]
    }

    /// The `UniformData` of `runtime/types.d.ts`.
    pub(super) fn data(&self) -> Code {
        let mut fields =
            vec![("type", Code::text(&self.type_name())), ("initial", Code::thunk(self.held.initial.clone()))];
        if self.is_private() {
            fields.push(("names", Code::array(self.names.iter().map(|name| Code::text(name)))));
        }
        Code::object(fields)
    }

    /// Its entry in `controls`.
    pub(super) fn control(&self) -> Code {
        let mut fields = vec![("type", Code::text(&self.type_name())), ("value", self.held.plain.clone())];
        let Control { min, max, step } = self.control;
        for (key, bound) in [("min", min), ("max", max), ("step", step)] {
            fields.extend(bound.map(|bound| (key, Code::number(bound))));
        }
        Code::object(fields)
    }

    /// The type as it was written.
    pub(super) fn type_name(&self) -> String {
        unmask(&self.ty.to_string())
    }
}

/// Those that patches and effects declare, and those of own sources that three.js does not feed.
pub fn fed(grafts: &[&Graft], longest: &dyn Fn(&str) -> Option<usize>) -> Result<Vec<Fed>> {
    let oldest = grafts.iter().filter_map(|graft| graft.catalog.library.revision()).min();
    let mut feeder = Feeder {
        grafts,
        longest,
        declarations: grafts[0].material.patches.declarations.clone(),
        revision: oldest.unwrap_or(u32::MAX),
        fed: Vec::new(),
    };
    let declarations = &grafts[0].material.patches.declarations;
    for (name, uniform) in declarations.uniforms() {
        let default = uniform.default.as_ref().map(|(value, _)| value);
        let fed = feeder.add(name, &declarations.globals[name].name, uniform.ty.clone(), default)?;
        fed.control = uniform.control;
        fed.names = uniform.names.clone();
    }
    for graft in grafts {
        if graft.material.sources.is_some() && graft.subject.pass == Pass::Color {
            feeder.add_those_of_sources(graft)?;
        }
    }
    Ok(feeder.fed)
}

struct Feeder<'a> {
    grafts: &'a [&'a Graft],
    longest: &'a dyn Fn(&str) -> Option<usize>,
    /// The material's, and the structs of its GLSL that have been met.
    declarations: Declarations,
    revision: u32,
    fed: Vec<Fed>,
}

impl Feeder<'_> {
    fn add_those_of_sources(&mut self, graft: &Graft) -> Result<()> {
        for (_, body) in graft.body.iter() {
            for statement in outline::variables(body) {
                if statement.qualifier != Qualifier::Uniform || !body.is_users(statement.range.start) {
                    continue;
                }
                let span = body.origin(statement.range.clone()).expect("a declaration is not empty");
                for (name, length) in statement.names {
                    let is_known = self.fed.iter().any(|fed| fed.names.iter().any(|known| known == name));
                    if is_known || graft.catalog.library.supplies(&graft.subject, name)? {
                        continue;
                    }
                    let item = Type::new(Element::named(statement.ty), span.clone());
                    self.add(name, &span, Type { length: length.map(Length::parse), ..item }, None)?;
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, name: &str, span: &Span, ty: Type, default: Option<&Value>) -> Result<&mut Fed> {
        let is_struct_of_glsl = self.learn_struct(&ty);
        // When the patch was read, nothing was known of such a struct to hold the default to.
        let fitted = match default {
            Some(default) if is_struct_of_glsl => {
                self.declarations.fit(&ty, &At { value: default.clone(), range: 0..0 }).ok().map(|fitted| fitted.value)
            }
            _ => None,
        };
        let longest = (self.longest)(name);
        let holder = Holder { declarations: &self.declarations, revision: self.revision };
        let held = holder.hold(&ty, fitted.as_ref().or(default), longest)?;
        let (name, span) = (name.to_owned(), span.clone());
        self.fed.push(Fed { names: vec![name.clone()], name, span, ty, held, control: Control::default() });
        Ok(self.fed.last_mut().expect("one was just added"))
    }

    /// Looks in the shaders for a struct that no table declares, and for those of its fields. Says whether it is one.
    fn learn_struct(&mut self, ty: &Type) -> bool {
        let Element::Struct(name) = &ty.element else { return false };
        if self.declarations.fields(&ty.element).is_some() {
            return !self.grafts[0].material.patches.declarations.globals.contains_key(name);
        }
        let mut bodies = self.grafts.iter().flat_map(|graft| graft.body.iter());
        let Some(fields) = bodies.find_map(|(_, body)| structs::fields_in(body, name, &ty.span)) else { return false };
        if self.declarations.declare(name, ty.span.clone(), Global::Struct(fields.clone())).is_err() {
            return false;
        }
        for (_, field) in &fields {
            self.learn_struct(field);
        }
        true
    }
}
