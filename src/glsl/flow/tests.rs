//! The graph, held against shaders that are really run.

use super::*;
use crate::base::stage::Stage;
use crate::glsl::Compiler;

fn with_flow<T>(body: &str, ask: impl FnOnce(&Flow) -> T) -> T {
    let text = format!(
        "#version 300 es\nprecision highp float;\nuniform float a, b, c, d;\nuniform int k;\nout vec4 color;\n{body}"
    );
    let compiled = Compiler::default().compile(Stage::Fragment, &text);
    let shader = compiled.shader.unwrap_or_else(|| panic!("{text}\n{:?}", compiled.problems));
    ask(&Flow::of(&shader).unwrap())
}

/// The names of the uniforms that reach an output.
fn live_inputs(body: &str) -> String {
    with_flow(body, |flow| {
        let live = flow.live();
        let inputs = flow.nodes().filter(|&(node, _)| live[node]).filter_map(|(node, _)| flow.input(node));
        let names: std::collections::BTreeSet<_> = inputs.map(|(global, _)| global.name.as_str()).collect();
        names.into_iter().collect()
    })
}

#[test]
fn values_are_followed_by_field_and_component() {
    let main = |body: &str| live_inputs(&format!("struct S {{ float x; vec2 y[ 2 ]; }};\nvoid main() {{ {body} }}"));
    assert_eq!(main("vec4 v = vec4( a, b, c, d ); color = vec4( v.wzy.yx[ 1 ] );"), "d");
    assert_eq!(main("S s = S( a, vec2[]( vec2( b ), vec2( c, d ) ) ); color = vec4( s.y[ 1 ].x );"), "c");
    assert_eq!(main("S s = S( a, vec2[]( vec2( b, a ), vec2( c, d ) ) ); color = vec4( s.y[ k ].x );"), "bck");
    assert_eq!(main("color = vec4( ( mat2( a, b, c, d ) * vec2( 1.0 ) ).y );"), "bd");
    assert_eq!(main("color = vec4( ( vec2( 1.0 ) * mat2( a, b, c, d ) ).y );"), "cd");
    assert_eq!(main("color = vec4( mat3( mat2( a, b, c, d ) )[ 1 ].xzz, 1.0 );"), "c");
    assert_eq!(main("color = vec4( a ); color.xy = vec2( b ); color.zw = vec2( c );"), "bc");
}

/// A statement over the variables `v0` to `v2`, and what running it does.
enum Step {
    Add { to: usize, from: usize, uniform: usize },
    Set { to: usize, uniform: usize },
    If { on: usize, accept: Vec<Step>, reject: Vec<Step> },
    Twice(Vec<Step>),
    Jump(&'static str),
}

fn random_block(random: &mut fastrand::Rng, depth: usize, in_loop: bool) -> Vec<Step> {
    let mut step = || match random.usize(..if depth < 3 { 8 } else { 5 }) {
        0 | 1 => Step::Add { to: random.usize(..3), from: random.usize(..3), uniform: random.usize(..4) },
        2 | 3 => Step::Set { to: random.usize(..3), uniform: random.usize(..4) },
        4 => Step::Jump(["return", "break", "continue"][random.usize(..if in_loop { 3 } else { 1 })]),
        5 => Step::Twice(random_block(random, depth + 1, true)),
        _ => Step::If {
            on: random.usize(..3),
            accept: random_block(random, depth + 1, in_loop),
            reject: random_block(random, depth + 1, in_loop),
        },
    };
    vec![step(), step()]
}

fn spell(block: &[Step]) -> String {
    let names = ["a", "b", "c", "d"];
    let statement = |step: &Step| match step {
        Step::Add { to, from, uniform } => format!("v{to} = v{from} + {};", names[*uniform]),
        Step::Set { to, uniform } => format!("v{to} = {};", names[*uniform]),
        Step::If { on, accept, reject } => format!("if ( v{on} > 0.0 ) {} else {}", spell(accept), spell(reject)),
        Step::Twice(body) => format!("for ( int i = 0; i < 2; i ++ ) {}", spell(body)),
        Step::Jump(jump) => format!("{jump};"),
    };
    format!("{{ {} }}", block.iter().map(statement).collect::<String>())
}

/// Gives the jump by which the block is left.
fn run(block: &[Step], variables: &mut [i32; 3], uniforms: [i32; 4]) -> Result<(), &'static str> {
    for step in block {
        match step {
            Step::Add { to, from, uniform } => variables[*to] = variables[*from] + uniforms[*uniform],
            Step::Set { to, uniform } => variables[*to] = uniforms[*uniform],
            Step::If { on, accept, reject } => {
                run(if variables[*on] > 0 { accept } else { reject }, variables, uniforms)?;
            }
            Step::Twice(body) => {
                for _ in 0..2 {
                    match run(body, variables, uniforms) {
                        Err("break") => break,
                        Err("return") => return Err("return"),
                        _ => {}
                    }
                }
            }
            Step::Jump(jump) => return Err(jump),
        }
    }
    Ok(())
}

#[test]
fn what_is_not_live_never_changes_the_output() {
    let mut random = fastrand::Rng::with_seed(15);
    let mut dead = 0;
    for _ in 0..400 {
        let block: Vec<_> = (0..2).flat_map(|_| random_block(&mut random, 0, false)).collect();
        let text = format!(
            "void f( inout float v0, float v1, float v2 ) {}\nvoid main() {{ color = vec4( 0.0 ); f( color.x, b, a ); }}",
            spell(&block)
        );
        let live = live_inputs(&text);
        let output = |uniforms: [i32; 4]| {
            let mut variables = [0, uniforms[1], uniforms[0]];
            let _ = run(&block, &mut variables, uniforms);
            variables[0]
        };
        for (index, _) in "abcd".char_indices().filter(|&(_, name)| !live.contains(name)) {
            dead += 1;
            for _ in 0..30 {
                let uniforms = [(); 4].map(|()| random.i32(-3..=3));
                let mut changed = uniforms;
                changed[index] = random.i32(-3..=3);
                assert_eq!(output(uniforms), output(changed), "{text}");
            }
        }
    }
    assert!(dead > 200, "{dead}");
}

#[test]
fn ranges_are_reached_only_by_independent_parts() {
    let range = |value: &str| {
        with_flow(&format!("void main() {{ color = vec4( {value} ); }}"), |flow| {
            let output = flow.outputs[0].1;
            flow.range(output, output, &|_| Interval::ANY).unwrap()
        })
    };
    assert_eq!(range("sin( a ) + 2.0 * cos( b )"), Interval::reaching(-3.0, 3.0));
    assert_eq!(range("sin( a ) + 2.0 * cos( a )"), Interval::within(-3.0, 3.0));
    assert_eq!(range("sin( a ) * sin( a ) - 0.25"), Interval::reaching(-0.25, 0.75));
    assert_eq!(range("mix( 4.0, 2.0, fract( a ) )"), Interval::reaching(2.0, 4.0));
    assert_eq!(range("clamp( a, 0.0, 1.0 ) - 0.5"), Interval::within(-0.5, 0.5));
}
