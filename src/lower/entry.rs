//! The entry point. It copies the inputs to globals, runs the initialisers and GLSL's `main`, and returns the outputs.
//!
//! This is where WebGPU gets GL's clip space, window origin and points. `docs/reference/targets.md` has the conventions.

use naga::{BinaryOperator as Op, Binding, BuiltIn, Expression, MathFunction, Sampling, Statement};

use super::builder::Value;
use super::function::{Body, Source};
use super::globals::{Globals, Header, initial_value};
use super::interface::ENTRY_POINT;
use super::types::{Member, shape};
use super::varyings::{Part, Slot};
use super::{Platform, untranslatable};
use crate::base::stage::Stage;
use crate::glsl::{BuiltinVariable as Gl, Global, Interpolation, Scalar, Storage, Type};

/// The entry point's one argument or its result, while the members are gathered.
#[derive(Default)]
struct Ports {
    members: Vec<Member>,
    /// For the result, the value of each member.
    values: Vec<Value>,
    /// For the argument, its expression.
    argument: Option<Value>,
}

struct Entry<'a, 'g> {
    body: Body<'a, 'g>,
    inputs: Ports,
    outputs: Ports,
    /// Whether this stage may be asked to draw points as quads.
    quads: bool,
}

pub(super) fn lower(globals: &mut Globals) -> naga::EntryPoint {
    refuse_builtins(globals);
    let (stage, main) = (globals.stage(), globals.reach.shader.main());
    let quads = globals.platform == Platform::WebGpu && globals.interface.points;
    let body = Body::new(globals, Source::Function(main));
    let mut entry = Entry { body, inputs: Ports::default(), outputs: Ports::default(), quads };
    let (stage, prefix) = match stage {
        Stage::Vertex => {
            entry.vertex();
            (naga::ShaderStage::Vertex, "Vertex")
        }
        Stage::Fragment => {
            entry.fragment();
            (naga::ShaderStage::Fragment, "Fragment")
        }
    };
    naga::EntryPoint {
        name: ENTRY_POINT.to_owned(),
        stage,
        early_depth_test: None,
        workgroup_size: [0; 3],
        workgroup_size_overrides: None,
        function: entry.finish(prefix),
        mesh_info: None,
        task_payload: None,
        incoming_ray_payload: None,
    }
}

fn refuse_builtins(globals: &mut Globals) {
    for (global, place) in &globals.reach.builtins {
        let reason = match global.storage {
            Storage::Builtin(Gl::ViewId) => "WebGPU draws one view at a time",
            Storage::Builtin(Gl::CullDistance) => "WebGPU has no cull distances",
            Storage::Builtin(Gl::ClipDistance) if globals.stage() == Stage::Fragment => {
                "in WebGPU, the fragment stage cannot read clip distances"
            }
            _ => continue,
        };
        globals
            .problems
            .push(untranslatable(place.clone(), format!("`{}` cannot be translated: {reason}", global.name)));
    }
}

impl<'a> Entry<'a, '_> {
    fn vertex(&mut self) {
        let (reach, layout) = (self.body.globals.reach, self.body.globals.layout);
        let attributes = reach.globals().filter(|global| global.storage == Storage::Input);
        for (global, attribute) in attributes.zip(&self.body.globals.interface.attributes) {
            let (scalar, columns, rows) = shape(&global.ty);
            let pointer = self.body.private(global);
            for column in 0..u32::from(columns) {
                let name = if columns > 1 { format!("{}_{column}", global.name) } else { global.name.to_string() };
                let value = self.input(&name, &Type::vector(scalar, rows), location(attribute.location + column, None));
                let target = if columns > 1 { self.body.part(pointer, column) } else { pointer };
                self.body.store(target, value);
            }
        }
        let corner = self.indices();
        self.run();

        let mut position = self.read(Gl::Position).unwrap_or_else(|| self.body.zero(&VEC4));
        let point_size = self.read(Gl::PointSize);
        if self.body.globals.platform == Platform::WebGpu {
            position = self.clip_position(position, corner, point_size);
        } else if let Some(size) = point_size {
            self.output("pointSize", &Type::FLOAT, Binding::BuiltIn(BuiltIn::PointSize), size);
        }
        let invariant = reach.shader.invariant.iter().any(|name| name == "gl_Position");
        self.output("position", &VEC4, Binding::BuiltIn(BuiltIn::Position { invariant }), position);
        if let Some(global) = self.builtin(Gl::ClipDistance) {
            let distances = self.read(Gl::ClipDistance).expect("it is used");
            self.output("clipDistances", &global.ty, Binding::BuiltIn(BuiltIn::ClipDistances), distances);
        }
        for (index, slot) in (0..).zip(&layout.varyings.slots) {
            let parts = slot.parts.iter().map(|part| {
                let pointer = self.varying(part);
                self.body.load(pointer)
            });
            let parts = parts.collect();
            let value = self.body.vector(slot.scalar, slot.size(), parts);
            self.output(&slot.name, &slot_type(slot), location(index, Some(slot.interpolation)), value);
        }
        if let Some((index, corner)) = layout.varyings.point_coord.zip(corner) {
            // `gl_PointCoord` starts at the top.
            let (s, up, one) = (self.body.part(corner, 0), self.body.part(corner, 1), self.body.float(1.0));
            let t = self.body.subtract(one, up);
            let coordinate = self.body.vector(Scalar::Float, 2, vec![s, t]);
            self.output("pointCoord", &VEC2, location(index, Some(Interpolation::Smooth)), coordinate);
        }
    }

    fn fragment(&mut self) {
        let (layout, interface) = (self.body.globals.layout, self.body.globals.interface);
        for (index, slot) in (0..).zip(&layout.varyings.slots) {
            let value = self.input(&slot.name, &slot_type(slot), location(index, Some(slot.interpolation)));
            let mut components = &[0, 1, 2, 3][..];
            for part in &slot.parts {
                let own;
                (own, components) = components.split_at(part.size.into());
                let value = if slot.parts.len() > 1 { self.body.swizzle(value, own) } else { value };
                let pointer = self.varying(part);
                self.body.store(pointer, value);
            }
        }
        self.fill(Gl::FragCoord, Self::frag_coord);
        self.fill(Gl::FrontFacing, |this| {
            this.input("frontFacing", &Type::BOOL, Binding::BuiltIn(BuiltIn::FrontFacing))
        });
        self.fill(Gl::PointCoord, |this| {
            let binding = match layout.varyings.point_coord {
                Some(index) if this.quads => location(index, Some(Interpolation::Smooth)),
                _ => Binding::BuiltIn(BuiltIn::PointCoord),
            };
            this.input("pointCoord", &VEC2, binding)
        });
        self.run();

        for ((global, element), output) in layout.outputs.iter().zip(&interface.outputs) {
            let (scalar, _, size) = shape(global.ty.element());
            let pointer = self.body.private(global);
            let pointer = element.map_or(pointer, |index| self.body.part(pointer, index));
            // WebGPU wants a component for every channel of the target.
            let mut components = vec![self.body.load(pointer)];
            for channel in size..4 {
                let filler = self.body.int(i32::from(channel == 3));
                components.push(self.body.convert(filler, Scalar::Int, scalar));
            }
            let value = self.body.vector(scalar, 4, components);
            self.output(&output.name, &Type::Vector(scalar, 4), location(output.location, None), value);
        }
        if let Some(depth) = self.read(Gl::FragDepth) {
            self.output("depth", &Type::FLOAT, Binding::BuiltIn(BuiltIn::FragDepth), depth);
        }
    }

    /// Sets `gl_VertexID` and `gl_InstanceID`. Where points are quads, gives the corner, from (0, 0) to (1, 1).
    fn indices(&mut self) -> Option<Value> {
        let vertex_index = |this: &mut Self| this.index("vertexIndex", BuiltIn::VertexIndex);
        let instance_index = |this: &mut Self| this.index("instanceIndex", BuiltIn::InstanceIndex);
        if !self.quads {
            self.fill(Gl::VertexId, vertex_index);
            self.fill(Gl::InstanceId, instance_index);
            return None;
        }
        let vertex = vertex_index(self);
        if self.builtin(Gl::VertexId).or(self.builtin(Gl::InstanceId)).is_some() {
            let (instance, is_point, four) = (instance_index(self), self.is_point(), self.body.int(4));
            self.fill(Gl::VertexId, |this| this.body.select(is_point, instance, vertex));
            self.fill(Gl::InstanceId, |this| {
                let strip = this.body.divide(vertex, four);
                this.body.select(is_point, strip, instance)
            });
        }
        let body = &mut self.body;
        let [right, up] = [1, 2].map(|bit| {
            let bit = body.int(bit);
            let bit = body.binary(Op::And, vertex, bit);
            body.convert(bit, Scalar::Int, Scalar::Bool)
        });
        let corner = body.vector(Scalar::Bool, 2, vec![right, up]);
        let corner = body.convert(corner, Scalar::Bool, Scalar::Float);
        body.name(corner, "corner");
        Some(corner)
    }

    fn index(&mut self, name: &str, builtin: BuiltIn) -> Value {
        let index = self.input(name, &Type::UINT, Binding::BuiltIn(builtin));
        self.body.convert(index, Scalar::Uint, Scalar::Int)
    }

    fn is_point(&mut self) -> Value {
        let viewport = self.body.header(Header::PointViewport);
        let width = self.body.part(viewport, 0);
        self.body.convert(width, Scalar::Float, Scalar::Bool)
    }

    /// Moves a position from GL's clip space to WebGPU's, and for a point to the corner of its quad.
    fn clip_position(&mut self, position: Value, corner: Option<Value>, point_size: Option<Value>) -> Value {
        let is_point = corner.map(|_| self.is_point());
        let body = &mut self.body;
        let (mut xy, z, w) = (body.first(position, 2, 4), body.part(position, 2), body.part(position, 3));
        let (half, one) = (body.float(0.5), body.float(1.0));
        if let Some((corner, is_point)) = corner.zip(is_point) {
            let size = point_size.map_or(one, |size| body.math(MathFunction::Max, &[size, one]));
            let (doubled, ones) = (body.add(corner, corner), body.splat(one, 2));
            let (direction, reach) = (body.subtract(doubled, ones), body.multiply(size, w));
            let (offset, viewport) = (body.multiply(direction, reach), body.header(Header::PointViewport));
            let offset = body.divide(offset, viewport);
            let moved = body.add(xy, offset);
            xy = body.select(is_point, moved, xy);
        }
        let flip = body.if_flipped(-1.0, 1.0);
        let flip = body.vector(Scalar::Float, 2, vec![one, flip]);
        let (xy, z) = (body.multiply(xy, flip), body.add(z, w));
        let z = body.multiply(z, half);
        let position = body.vector(Scalar::Float, 4, vec![xy, z, w]);
        body.name(position, "clipPosition");
        position
    }

    fn frag_coord(&mut self) -> Value {
        let position = self.input("position", &VEC4, Binding::BuiltIn(BuiltIn::Position { invariant: false }));
        let body = &mut self.body;
        if body.globals.platform == Platform::OpenGl {
            return position;
        }
        let (x, row, zw) = (body.part(position, 0), body.part(position, 1), body.swizzle(position, &[2, 3]));
        let (height, is_flipped) = (body.header(Header::Height), body.is_flipped());
        let from_bottom = body.subtract(height, row);
        let y = body.select(is_flipped, row, from_bottom);
        body.vector(Scalar::Float, 4, vec![x, y, zw])
    }

    /// Runs the initialisers that the module cannot hold, and then `main`.
    fn run(&mut self) {
        let reach = self.body.globals.reach;
        for global in reach.globals().filter(|it| it.storage == Storage::Private && initial_value(it).is_none()) {
            if let Some(initializer) = &global.initializer {
                self.body.source = Source::Initializer(global);
                let (value, pointer) = (self.body.value(initializer.value), self.body.private(global));
                self.body.store(pointer, value);
            }
        }
        let function = self.body.globals.functions[&reach.shader.main().signature.id];
        self.body.push(Statement::Call { function, arguments: Vec::new(), result: None });
    }

    fn finish(mut self, prefix: &str) -> naga::Function {
        let body = &mut self.body;
        if self.inputs.argument.is_some() {
            let ty = body.globals.types.structure(&format!("{prefix}Input"), self.inputs.members, 0);
            body.ir.function.arguments.push(naga::FunctionArgument { name: Some("in".to_owned()), ty, binding: None });
        }
        if !self.outputs.values.is_empty() {
            let ty = body.globals.types.structure(&format!("{prefix}Output"), self.outputs.members, 0);
            body.ir.function.result = Some(naga::FunctionResult { ty, binding: None });
            let value = Some(body.emit(Expression::Compose { ty, components: self.outputs.values }));
            body.push(Statement::Return { value });
        }
        self.body.finish()
    }

    fn input(&mut self, name: &str, ty: &Type, binding: Binding) -> Value {
        let ty = self.body.globals.types.value(ty);
        self.inputs.members.push(Member { binding: Some(binding), ..Member::new(name, ty) });
        let argument = *self.inputs.argument.get_or_insert_with(|| self.body.leaf(Expression::FunctionArgument(0)));
        self.body.part(argument, self.inputs.members.len() as u32 - 1)
    }

    fn output(&mut self, name: &str, ty: &Type, binding: Binding, value: Value) {
        let ty = self.body.globals.types.value(ty);
        self.outputs.members.push(Member { binding: Some(binding), ..Member::new(name, ty) });
        self.outputs.values.push(value);
    }

    fn builtin(&self, variable: Gl) -> Option<&'a Global> {
        self.body.globals.reach.builtin(variable).map(|global| &**global)
    }

    /// Sets a built-in variable, if the stage uses it.
    fn fill(&mut self, variable: Gl, value: impl FnOnce(&mut Self) -> Value) {
        if let Some(global) = self.builtin(variable) {
            let (value, pointer) = (value(self), self.body.private(global));
            self.body.store(pointer, value);
        }
    }

    /// Reads a built-in variable, if the stage uses it.
    fn read(&mut self, variable: Gl) -> Option<Value> {
        let pointer = self.body.private(self.builtin(variable)?);
        Some(self.body.load(pointer))
    }

    /// A pointer to part of a varying.
    fn varying(&mut self, part: &Part) -> Value {
        let global = self.body.globals.reach.shader.global(&part.varying).expect("both stages declare it");
        let pointer = self.body.private(global);
        part.path.iter().fold(pointer, |pointer, &index| self.body.part(pointer, index))
    }
}

const VEC2: Type = Type::Vector(Scalar::Float, 2);
const VEC4: Type = Type::Vector(Scalar::Float, 4);

fn slot_type(slot: &Slot) -> Type {
    Type::vector(slot.scalar, slot.size())
}

/// Only a varying has an interpolation.
fn location(location: u32, interpolation: Option<Interpolation>) -> Binding {
    let (interpolation, sampling) = match interpolation {
        None => (None, None),
        Some(Interpolation::Smooth) => (Some(naga::Interpolation::Perspective), Some(Sampling::Center)),
        Some(Interpolation::Centroid) => (Some(naga::Interpolation::Perspective), Some(Sampling::Centroid)),
        Some(Interpolation::Flat) => (Some(naga::Interpolation::Flat), None),
    };
    Binding::Location { location, interpolation, sampling, blend_src: None, per_primitive: false }
}
