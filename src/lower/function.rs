//! Lowers one function: its parameters and locals. Statements and expressions have files of their own.

use naga::{Expression, FunctionArgument, FunctionResult, Statement};
use rustc_hash::FxHashMap;

use super::builder::{Builder, Value};
use super::globals::{Globals, Header, Variable};
use super::reach::root;
use super::types::{self, Ty};
use super::{std140, untranslatable};
use crate::glsl::{Builtin, Declared, Direction, Expr, ExprId, ExprKind, Function, Global, LocalId, Parameter, Type};

/// A function that is being lowered, or the entry point.
pub(super) struct Body<'a, 'g> {
    pub globals: &'g mut Globals<'a>,
    pub ir: Builder,
    pub source: Source<'a>,
    pub locals: Vec<LocalState>,
    /// How many loops surround the statement in hand.
    pub loops: u32,
    /// The value of each index that is not constant, into an array that holds samplers.
    pub sampler_indices: FxHashMap<ExprId, Value>,
    /// The expression for each global variable, by its handle.
    global_expressions: Vec<Option<Value>>,
}

/// The declaration whose expressions are being lowered.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Function(&'a Declared<Function>),
    Initializer(&'a Declared<Global>),
}

#[derive(Clone, Copy, Default)]
pub(super) struct LocalState {
    pub home: Option<Home>,
    /// Whether anything but its declaration writes it.
    pub assigned: bool,
    /// For a parameter that holds samplers, the argument that is its first texture.
    pub first_texture: u32,
}

/// Where a local is. One that never changes is just a value, which makes the module smaller and easier to read.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Value(Value),
    Pointer(Value),
}

impl<'a, 'g> Body<'a, 'g> {
    pub fn new(globals: &'g mut Globals<'a>, source: Source<'a>) -> Self {
        Self {
            globals,
            ir: Builder::default(),
            source,
            locals: Vec::new(),
            loops: 0,
            sampler_indices: FxHashMap::default(),
            global_expressions: Vec::new(),
        }
    }

    pub fn lower_function(globals: &'g mut Globals<'a>, function: &'a Declared<Function>) -> naga::Function {
        let signature = &function.signature;
        let mut body = Self::new(globals, Source::Function(function));
        // The entry point takes the name `main`.
        body.ir.function.name =
            Some(types::identifier(if signature.name == "main" { "glsl_main" } else { &signature.name }));
        if std140::has_data(&signature.result) {
            let ty = body.globals.types.value(&signature.result);
            body.ir.function.result = Some(FunctionResult { ty, binding: None });
        }
        body.locals = locals_of(function);
        for (index, parameter) in signature.parameters.iter().enumerate() {
            body.parameter(index, parameter);
        }
        if !body.statements(&function.body) && body.ir.function.result.is_some() {
            body.return_zero();
        }
        body.finish()
    }

    pub fn expr(&self, id: ExprId) -> &'a Expr {
        &self.expressions()[id]
    }

    pub fn expressions(&self) -> &'a crate::glsl::Expressions {
        match self.source {
            Source::Function(function) => &function.expressions,
            Source::Initializer(global) => &global.initializer.as_ref().expect("it is being lowered").expressions,
        }
    }

    pub fn local(&self, id: LocalId) -> &'a crate::glsl::Local {
        let Source::Function(function) = self.source else { unreachable!("an initialiser has no locals") };
        &function.locals[id.0 as usize]
    }

    /// Where a local is. A jump may have skipped its declaration, and then it becomes a variable here.
    pub fn home(&mut self, id: LocalId) -> Home {
        if let Some(home) = self.locals[id.0 as usize].home {
            return home;
        }
        Home::Pointer(self.local_variable(id, None))
    }

    pub fn local_variable(&mut self, id: LocalId, initial: Option<Value>) -> Value {
        let local = self.local(id);
        let ty = self.globals.types.value(&local.ty);
        let pointer = self.variable(&local.name, ty, initial);
        self.locals[id.0 as usize].home = Some(Home::Pointer(pointer));
        pointer
    }

    /// A pointer to a variable that GLSL does not have.
    pub fn temporary(&mut self, name: &str, ty: &Type) -> Value {
        let ty = self.globals.types.value(ty);
        self.variable(name, ty, None)
    }

    pub fn global(&mut self, variable: Variable) -> Value {
        if self.global_expressions.len() <= variable.index() {
            self.global_expressions.resize(self.globals.module.global_variables.len(), None);
        }
        let known = self.global_expressions[variable.index()];
        let value = known.unwrap_or_else(|| self.leaf(Expression::GlobalVariable(variable)));
        self.global_expressions[variable.index()] = Some(value);
        value
    }

    /// A pointer to a plain global, an input, an output or a built-in variable.
    pub fn private(&mut self, global: &Global) -> Value {
        let variable = self.globals.private(global);
        self.global(variable)
    }

    pub fn header(&mut self, field: Header) -> Value {
        let buffer = self.globals.uniform_buffer();
        let buffer = self.global(buffer);
        let field = self.part(buffer, field as u32);
        self.load(field)
    }

    /// Returns from a path on which GLSL gives no value.
    pub fn return_zero(&mut self) {
        let ty = self.ir.function.result.as_ref().map(|result| result.ty);
        let value = ty.map(|ty| self.leaf(Expression::ZeroValue(ty)));
        self.push(Statement::Return { value });
    }

    /// Records that no target can express `expr`, and gives a value to go on with.
    pub fn refuse(&mut self, expr: &Expr, message: &str, help: &str) -> Value {
        let shader = &self.globals.reach.shader;
        let place = match self.source {
            Source::Function(function) => shader.place(function, expr.span),
            Source::Initializer(global) => shader.place(global, expr.span),
        };
        let mut problem = untranslatable(place, message);
        problem.help(help);
        self.globals.problems.push(problem);
        self.zero(&expr.ty)
    }

    /// Adds an argument, and gives its index.
    fn argument(&mut self, name: &str, ty: Ty) -> u32 {
        let arguments = &mut self.ir.function.arguments;
        arguments.push(FunctionArgument { name: Some(types::identifier(name)), ty, binding: None });
        arguments.len() as u32 - 1
    }

    /// Adds the arguments for a parameter: its data, then a texture and a sampler for each of its samplers.
    fn parameter(&mut self, index: usize, parameter: &Parameter) {
        let name = if parameter.name.is_empty() { "unused" } else { &parameter.name };
        if std140::has_data(&parameter.ty) {
            let mut ty = self.globals.types.value(&parameter.ty);
            if parameter.direction != Direction::In {
                ty = self.globals.types.pointer(ty);
            }
            let argument = self.argument(name, ty);
            let argument = self.leaf(Expression::FunctionArgument(argument));
            self.locals[index].home = Some(match parameter.direction {
                Direction::In if !self.locals[index].assigned => Home::Value(argument),
                Direction::In => {
                    let copy = self.variable(name, ty, None);
                    self.store(copy, argument);
                    Home::Pointer(copy)
                }
                Direction::Out => {
                    let zero = self.zero(&parameter.ty);
                    self.store(argument, zero);
                    Home::Pointer(argument)
                }
                Direction::InOut => Home::Pointer(argument),
            });
        }
        self.locals[index].first_texture = self.ir.function.arguments.len() as u32;
        types::for_each_sampler(name, &parameter.ty, &mut |name, ty| {
            let (texture, sampler) = (self.globals.types.texture(ty), self.globals.types.sampler(ty));
            self.argument(name, texture);
            self.argument(&format!("{name}_sampler"), sampler);
        });
    }
}

fn locals_of(function: &Function) -> Vec<LocalState> {
    let mut locals = vec![LocalState::default(); function.locals.len()];
    let mut written = |target| {
        if let ExprKind::Local(id) = root(&function.expressions, target) {
            locals[id.0 as usize].assigned = true;
        }
    };
    for expr in function.expressions.iter() {
        match &expr.kind {
            ExprKind::Assign { target, .. } | ExprKind::Step { target, .. } => written(*target),
            ExprKind::Builtin(Builtin::Modf, arguments) => written(arguments[1]),
            ExprKind::Call(signature, arguments) => {
                let pairs = signature.parameters.iter().zip(arguments);
                pairs.filter(|(parameter, _)| parameter.direction != Direction::In).for_each(|(_, &it)| written(it));
            }
            _ => {}
        }
    }
    locals
}
