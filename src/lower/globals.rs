//! The module of one stage, and its globals. Each is declared when a function first uses it.

use naga::{AddressSpace, GlobalVariable, Handle, ResourceBinding, Span};
use rustc_hash::FxHashMap;

use super::builder::Value;
use super::function::Body;
use super::interface::{BUFFER_GROUP, Interface, TEXTURE_GROUP};
use super::layout::Layout;
use super::reach::Reach;
use super::types::{self, Member, Ty, Types};
use super::{Platform, entry};
use crate::base::diagnostic::Code;
use crate::base::limits;
use crate::base::stage::Stage;
use crate::glsl::{BuiltinVariable, Global, Literal, Name, Problem, Sampler, Scalar, Storage, Type};

pub(super) type Variable = Handle<GlobalVariable>;

/// The first members of the uniform buffer: the fields of [`super::interface::Viewport`].
#[derive(Clone, Copy)]
pub(super) enum Header {
    PointViewport,
    Height,
    FlipY,
}

const HEADER: [(&str, u8); 3] = [("sg_pointViewport", 2), ("sg_height", 1), ("sg_flipY", 1)];

pub(super) struct Globals<'a> {
    pub reach: &'a Reach,
    pub layout: &'a Layout,
    pub interface: &'a Interface,
    pub platform: Platform,
    /// All but its types.
    pub module: naga::Module,
    pub types: Types,
    /// By the id of their signature.
    pub functions: FxHashMap<u64, Handle<naga::Function>>,
    pub problems: Vec<Problem>,
    /// How many expressions and arguments of calls its functions have so far.
    pub size: usize,
    privates: FxHashMap<Name, Variable>,
    constants: FxHashMap<Name, Option<Handle<naga::Constant>>>,
    /// By group and binding.
    resources: FxHashMap<(u32, u32), Variable>,
    /// The index and type of each member of the uniform buffer.
    loose: FxHashMap<Name, (u32, Ty)>,
}

impl<'a> Globals<'a> {
    pub fn new(reach: &'a Reach, layout: &'a Layout, interface: &'a Interface, platform: Platform) -> Self {
        Self {
            reach,
            layout,
            interface,
            platform,
            module: naga::Module::default(),
            types: Types::default(),
            functions: FxHashMap::default(),
            problems: Vec::new(),
            size: 0,
            privates: FxHashMap::default(),
            constants: FxHashMap::default(),
            resources: FxHashMap::default(),
            loose: FxHashMap::default(),
        }
    }

    pub fn lower(mut self) -> Result<naga::Module, Vec<Problem>> {
        let reach = self.reach;
        for function in reach.functions() {
            let lowered = Body::lower_function(&mut self, function);
            let name = reach.shader.place(function, function.span).range;
            let handle = self.module.functions.append(lowered, Span::from(name));
            self.functions.insert(function.signature.id, handle);
        }
        let entry_point = entry::lower(&mut self);
        if self.is_too_large() {
            let main = reach.shader.main();
            let message = format!("this stage would have more than {} operations when translated", limits::OPERATIONS);
            self.problems.push(Problem::new(Code::Limit, reach.shader.place(main, main.span), message));
        }
        if !self.problems.is_empty() {
            self.problems.sort_by_key(|problem| problem.place.range.start);
            self.problems.dedup();
            return Err(self.problems);
        }
        Ok(naga::Module { types: self.types.arena, entry_points: vec![entry_point], ..self.module })
    }

    /// Once this holds the module is refused, and whatever turns little source into much IR stops doing so.
    pub fn is_too_large(&self) -> bool {
        self.size > limits::OPERATIONS
    }

    pub fn stage(&self) -> Stage {
        self.reach.shader.stage
    }

    /// The variable for a plain global, an input, an output or a built-in. The entry point fills and reads those.
    pub fn private(&mut self, global: &Global) -> Variable {
        if let Some(&known) = self.privates.get(&global.name) {
            return known;
        }
        let init = match global.storage {
            Storage::Builtin(BuiltinVariable::DepthRange) => {
                self.constant(&global.ty, &[0.0, 1.0, 1.0].map(Literal::Float))
            }
            _ => initial_value(global).and_then(|literals| self.constant(&global.ty, literals)),
        };
        let ty = self.types.value(&global.ty);
        let variable = self.declare(global.name.to_string(), AddressSpace::Private, None, ty, init);
        self.privates.insert(global.name.clone(), variable);
        variable
    }

    /// The constant of the module for a `const` global, if its value can be written as one.
    pub fn global_constant(&mut self, global: &Global, literals: &[Literal]) -> Option<Handle<naga::Constant>> {
        if let Some(&known) = self.constants.get(&global.name) {
            return known;
        }
        let constant = self.named_constant(&global.name, &global.ty, literals);
        self.constants.insert(global.name.clone(), constant);
        constant
    }

    pub fn named_constant(&mut self, name: &str, ty: &Type, literals: &[Literal]) -> Option<Handle<naga::Constant>> {
        let init = self.constant(ty, literals)?;
        let constant = naga::Constant { name: Some(types::identifier(name)), ty: self.types.value(ty), init };
        Some(self.module.constants.append(constant, Span::UNDEFINED))
    }

    pub fn uniform_buffer(&mut self) -> Variable {
        self.resource(BUFFER_GROUP, 0, AddressSpace::Uniform, |this| {
            let loose = this.layout.loose(this.stage());
            let mut members =
                Vec::from(HEADER.map(|(name, size)| Member::new(name, this.types.vector(Scalar::Float, size))));
            members.extend(loose.iter().map(|(global, offset)| Member {
                least_offset: *offset,
                ..Member::new(&global.name, this.types.stored(&global.ty, false))
            }));
            // wgpu derives a layout from the stages only if they agree on the size.
            let ty = this.types.structure("Uniforms", members, this.interface.uniform_buffer.size);
            let names = loose.iter().map(|(global, _)| global.name.clone());
            this.loose = names.zip(this.types.members(ty).skip(HEADER.len())).collect();
            ("uniforms".to_owned(), ty)
        })
    }

    /// The uniform buffer, and the index and type of a uniform in it.
    pub fn loose_uniform(&mut self, name: &Name) -> (Variable, u32, Ty) {
        let buffer = self.uniform_buffer();
        let (index, ty) = self.loose[name];
        (buffer, index, ty)
    }

    /// The buffer of a uniform block, or of one in an array of them, with its type.
    pub fn block(&mut self, global: &Global, element: Option<u32>) -> (Variable, Ty) {
        let ty @ Type::Struct(block) = global.ty.element() else { unreachable!("a block is a struct") };
        let index = self.layout.blocks[&block.name] + element.unwrap_or(0) as usize;
        let binding = self.interface.uniform_blocks[index].buffer.binding;
        let variable = self.resource(BUFFER_GROUP, binding, AddressSpace::Uniform, |this| {
            let name = element.map_or_else(|| global.name.to_string(), |element| format!("{}_{element}", global.name));
            (name, this.types.stored(ty, false))
        });
        (variable, self.module.global_variables[variable].ty)
    }

    /// One of the interface's textures.
    pub fn texture(&mut self, index: usize, ty: Sampler) -> Variable {
        let texture = &self.interface.textures[index];
        self.resource(TEXTURE_GROUP, texture.binding, AddressSpace::Handle, |this| {
            (texture.name.clone(), this.types.texture(ty))
        })
    }

    /// The sampler of one of the interface's textures.
    pub fn sampler(&mut self, index: usize, ty: Sampler) -> Variable {
        let texture = &self.interface.textures[index];
        let sampler = texture.sampler.expect("a texture that is sampled has a sampler");
        self.resource(TEXTURE_GROUP, sampler.binding, AddressSpace::Handle, |this| {
            (format!("{}_sampler", texture.name), this.types.sampler(ty))
        })
    }

    fn resource(
        &mut self,
        group: u32,
        binding: u32,
        space: AddressSpace,
        describe: impl FnOnce(&mut Self) -> (String, Ty),
    ) -> Variable {
        if let Some(&known) = self.resources.get(&(group, binding)) {
            return known;
        }
        let (name, ty) = describe(self);
        let variable = self.declare(name, space, Some(ResourceBinding { group, binding }), ty, None);
        self.resources.insert((group, binding), variable);
        variable
    }

    fn declare(
        &mut self,
        name: String,
        space: AddressSpace,
        binding: Option<ResourceBinding>,
        ty: Ty,
        init: Option<Value>,
    ) -> Variable {
        let memory_decorations = naga::MemoryDecorations::empty();
        let variable =
            GlobalVariable { name: Some(types::identifier(&name)), space, binding, ty, init, memory_decorations };
        self.module.global_variables.append(variable, Span::UNDEFINED)
    }
}

/// The value with which a global is declared, if the module can hold it. Any other is set by the entry point.
pub(super) fn initial_value(global: &Global) -> Option<&[Literal]> {
    let initializer = global.initializer.as_ref()?;
    initializer.expressions[initializer.value].constant.as_deref().filter(|it| super::constant::are_spellable(it))
}
