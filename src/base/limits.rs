//! The limits on input. Past one, the answer is a `limit` error. `docs/reference/limits.md` lists them.

/// Bytes in a project, patch, chunk or shader file, and in an assembled shader.
pub const TEXT_SIZE: usize = 16 << 20;
/// Bytes in an image, a model or a JavaScript module.
pub const ASSET_SIZE: usize = 256 << 20;
/// Chunks or files that include others, and patches that require patches.
pub const INCLUDE_DEPTH: usize = 64;
/// Folders in folders, below a folder of chunks.
pub const FOLDER_DEPTH: usize = 16;
/// Structs in structs, as in WebGL.
pub const STRUCT_DEPTH: usize = 4;
/// Edits in the patches of one material.
pub const EDITS: usize = 4096;
/// Effects among the patches of one material.
pub const EFFECTS: usize = 64;
/// Defines, structs, uniforms, attributes and varyings in the patches of one material.
pub const DECLARATIONS: usize = 16_384;
/// Iterations of one unrolled loop.
pub const UNROLL_ITERATIONS: usize = 4096;
/// Variants in one material's `variants` table.
pub const VARIANTS: usize = 65_536;
/// Numbers in the uniforms, inputs and outputs of a stage that is translated.
pub const INTERFACE_NUMBERS: u64 = 1 << 18;
/// Operations in one translated stage.
pub const OPERATIONS: usize = 1 << 20;
/// Samplers and uniform blocks of a stage that is translated.
pub const STAGE_BINDINGS: u64 = 64;
/// Live tokens in one shader, and tokens that its macros may expand to.
pub const SHADER_TOKENS: usize = 2_000_000;
/// Tokens in one statement or declaration, not counting the blocks inside it.
pub const STATEMENT_TOKENS: usize = 100_000;
/// Operators within operators in one expression, constants included.
pub const EXPRESSION_DEPTH: u32 = 2048;
/// Macros that expand to macros, and parentheses in one `#if`.
pub const MACRO_DEPTH: usize = 1000;
/// Parameters of one macro.
pub const MACRO_PARAMETERS: usize = 256;
/// Scalars in the values of all the constant expressions of one shader.
pub const CONSTANT_COMPONENTS: usize = 16 << 20;
/// Fields of one struct or uniform block.
pub const STRUCT_FIELDS: usize = 1024;
/// Functions of one name.
pub const OVERLOADS: usize = 1024;
/// Errors reported for one shader. Checking stops there.
pub const SHADER_PROBLEMS: usize = 100;
/// Steps in following the data of one stage, with every call inlined. Past this limit and the next, the stage gets none
/// of the warnings that need its data flow.
pub const FLOW_STEPS: usize = 1 << 21;
/// Statements, operators and calls within each other there.
pub const FLOW_DEPTH: usize = 4096;
/// The stack of every thread that walks a shader. The limits on nesting fit in it.
pub const STACK_SIZE: usize = 64 << 20;
/// Lights of one kind, and clipping planes, in a variant.
pub const LIGHTS: usize = 256;
/// Programs that the proof of one base and pass compiles. Past this limit and the other `PROOF_` ones, the answer is
/// the warning `unproved`.
pub const PROOF_PROGRAMS: usize = 2048;
/// Variants whose prefix it asks the library for.
pub const PROOF_QUESTIONS: usize = 32_768;
/// How far it takes a count.
pub const PROOF_COUNT: usize = 17;
/// Conditions that one statement rests on, and values that one condition can have.
pub const PROOF_CONDITIONS: usize = 1024;
/// Tries at cutting a stage into statements, which takes several where brackets stand in different branches.
pub const PROOF_CUTS: usize = 256;
/// Nodes of all its formulas.
pub const PROOF_FORMULAS: usize = 1 << 20;
/// Restarts of its SAT solver.
pub const PROOF_RESTARTS: usize = 1000;
/// Checks in one run of `fix`, which then writes what it has and says so.
pub const FIX_CHECKS: usize = 256;
/// Bytes that one JavaScript engine may hold.
pub const SCRIPT_MEMORY: usize = 512 << 20;
/// Bytes of stack for JavaScript's calls.
pub const SCRIPT_STACK: usize = 1 << 20;
/// The time that JavaScript has for one job, such as loading three.js or recording a scene.
pub const SCRIPT_TIME: std::time::Duration = std::time::Duration::from_secs(10);
/// Pixels along a side of a scene's picture.
#[cfg(feature = "render")]
pub const PICTURE_SIDE: u32 = 4096;
/// Brackets inside one another, in a script that `import` reads.
#[cfg(all(feature = "cli", feature = "three"))]
pub const SCRIPT_NESTING: usize = 1000;
/// Pixels along a side of an image file.
#[cfg(feature = "render")]
pub const IMAGE_SIDE: u32 = 8192;
/// Bytes in the decoded images of one scene, and in the textures and shadow maps that draw it.
#[cfg(feature = "render")]
pub const TEXTURE_MEMORY: usize = 1 << 30;
/// Lights in one scene. Their loops are unrolled, and a driver's time to compile grows with the square of their number.
#[cfg(feature = "render")]
pub const SCENE_LIGHTS: usize = 128;
/// Vertices of all the geometries of one scene.
#[cfg(feature = "render")]
pub const VERTICES: usize = 4 << 20;
/// How long the adapter may take over one picture.
#[cfg(feature = "render")]
pub const DRAW_TIME: std::time::Duration = std::time::Duration::from_secs(60);
