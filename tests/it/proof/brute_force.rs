//! Sets the proof against trying every variant, on a library that is small enough for that, with random patches.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::Value;

use crate::support::{Folder, edit};

const MANIFEST: &str = "format = 1
prefix = { vertex = 'prefix.vert', fragment = 'prefix.frag' }
[programs]
tiny = { vertex = 'tiny_vert', fragment = 'tiny_frag' }
[features]
a.defines = ['A']
b.defines = ['A', 'B']
c.defines = ['C']
side.values = { Front = [], Back = ['BACK'], Both = ['BOTH'] }
lights.count = 'NUM_LIGHTS'
";
const EVERY_VARIANT: &str = "variants = { a = [false, true], b = [false, true], c = [false, true], \
                             side = ['Front', 'Back', 'Both'], lights = [0, 1, 2, 3, 4, 5] }";

const VERTEX: &str = "#ifdef A
out vec2 vA;
#endif
uniform float shared;
void main() {
    #ifdef A
    vA = vec2( shared );
    #endif
    gl_Position = vec4( 0.0 );
}";

const FRAGMENT: &str = "out vec4 color;
#ifdef A
in vec2 vA;
#endif
#define HALF( x ) ( 0.5 * x )
struct Light {
    vec3 tint;
    #ifdef C
    float range;
    #endif
};
#if NUM_LIGHTS > 0
uniform Light lights[ NUM_LIGHTS ];
#endif
void main() {
    float sum = 0.0;
    #ifdef B
    float spare = vA.x;
    #endif
    Light light;
    #if NUM_LIGHTS > 0
    #pragma unroll_loop_start
    for ( int i = 0; i < NUM_LIGHTS; i ++ ) {
        light = lights[ i ];
    }
    #pragma unroll_loop_end
    #endif
    #if defined( B ) && defined( BACK )
    sum += HALF( spare );
    #endif
    color = vec4( sum );
}";

/// Each fails for some `HAVE` and `USE`, and most of them just where the second holds and the first does not.
/// The parts go ahead of the fragment stage's `main`, into it, and ahead of the vertex stage's.
const SCENARIOS: &[[&str; 3]] = &[
    ["", "#if HAVE|float g = 1.0;|#endif|#if USE|sum += g;|#endif", ""],
    ["", "#if ! HAVE|float g = 1.0;|#endif|#if USE|float g = 2.0;|#endif", ""],
    ["#if HAVE|#define T float|#else|#define T vec2|#endif", "T g = T( 1.0 );|#if USE|sum += g;|#endif", ""],
    ["#if HAVE|#define F( x ) x|#else|#define F( x ) 1|#endif", "#if USE|sum += F( F( 1.0 ) );|#endif", ""],
    ["#if HAVE|#define N 1|#endif", "#if USE && N > 0|sum += 1.0;|#endif", ""],
    ["#if HAVE|#define N 1|#else|#define N 2 - 2|#endif", "#if USE && 3 * N != 3|broken;|#endif", ""],
    ["#if ! HAVE|#define M 1|#endif|#if USE|#define M 2|#endif", "", ""],
    ["", "#if USE|if ( sum > 0.0 ) {|#endif|sum += 1.0;|#if USE && HAVE|}|#endif", ""],
    ["", "#if ! HAVE|{|#endif|float g = 1.0;|#if ! HAVE|}|#endif|#if USE|sum += g;|#endif", ""],
    ["", "#if HAVE|if ( sum > 0.0 )|#endif|sum += 1.0;|#if USE|else sum = 0.0;|#endif", ""],
    ["", "if ( sum > 0.0 ) sum = 1.0;|#if ! HAVE|sum += 1.0;|#endif|#if USE|else sum = 0.0;|#endif", ""],
    ["", "sum = max( sum|#if HAVE|, 1.0|#endif|#if ! USE && ! HAVE|, 2.0|#endif|);", ""],
    ["", "float g =|#if HAVE|1.0;|#elif USE|1;|#else|2.0;|#endif", ""],
    ["#if USE|float f() {|#if HAVE|return 1.0;|#endif|}|#endif", "", ""],
    ["float f();|#if HAVE|float f() { return 1.0; }|#endif", "#if USE|sum += f();|#endif", ""],
    ["void f();|void g() {|#if USE|f();|#endif|}|void f() {|#if ! HAVE|g();|#endif|}", "", ""],
    ["#if HAVE|float f( int n ) { return 1.0; }|#endif|float f( float x ) { return x; }", "#if USE|f( 1 );|#endif", ""],
    ["struct S { float x;|#if HAVE|float y;|#endif|};|S s;", "#if USE|sum += s.y;|#endif", ""],
    ["struct S { float x;|#if HAVE|float y;|#endif|};", "#if USE|S s = S( 1.0, 2.0 );|#endif", ""],
    ["#if HAVE|const int n = 3;|#else|const int n = 1;|#endif|float g[ n ];", "#if USE|sum += g[ 2 ];|#endif", ""],
    ["", "#if USE|for ( ; ; ) {|#if HAVE|break;|#endif|}|#endif", ""],
    ["", "switch ( 1 ) {|#if ! HAVE|case 1:|#endif|default: sum = 1.0;|#if USE|case 1: sum = 2.0;|#endif|}", ""],
    ["in float vG;", "#if USE|sum += vG;|#endif", "#if HAVE|out float vG;|#endif"],
    ["#if USE|uniform vec2 g;|#endif", "", "#if HAVE|uniform vec2 g;|#else|uniform float g;|#endif"],
    ["#if USE && ! HAVE|out vec4 second;|#endif", "", ""],
    ["#if HAVE|precision highp sampler3D;|#endif|#if USE|uniform sampler3D g;|#endif", "", ""],
    ["", "float g[] = float[]( 1.0|#if HAVE|, 2.0|#endif|);|#if USE|sum += g[ 1 ];|#endif", ""],
    [
        "const struct S { int n; } s = S(|#if HAVE|2|#else|1|#endif|);",
        "#if USE|sum += vec2( 1.0 )[ 3 - s.n ];|#endif",
        "",
    ],
    ["#if HAVE|#define F( x )|#else|#define F( x, y )|#endif", "#if USE|F( 1 )|#endif", ""],
    ["#if HAVE|#define F( x )|#endif|#define G F", "#if USE|G( sum );|#endif", ""],
    ["", "#if USE|for ( ; ; ) if ( sum > 0.0 ) { } else {|#if HAVE|break;|#endif|}|#endif", ""],
    [
        "",
        "#if HAVE|for ( int k = 0; k < 2; k ++ )|#endif|if ( true ) { } else {|#if USE|sum += float( k );|#endif|}",
        "",
    ],
    ["", "#if USE|do { sum += 1.0; }|#endif|#if USE && ! HAVE|;|#endif|#if USE|while ( sum < 2.0 );|#endif", ""],
    ["const bool k =|#if HAVE|false|#else|true|#endif|;", "bool go = k;|#if USE|while ( ( go ) ) { }|#endif", ""],
    ["", "bool go = true;|#if USE|while ( go ) { }|#endif|#if HAVE|go = false;|#endif", ""],
    [
        "void f( int n );|void f( float x ) { }|void g() {|f( 1|#if ! USE|* 0 > 0 ? 1.0 : 2.0|#endif|);|}\
         |#if HAVE|void f( int n ) { }|#endif",
        "g();",
        "",
    ],
    ["float f( float x ) {|#if USE && ! HAVE|x = f( x );|#endif|return x; }", "", ""],
    ["void f(|#if ! HAVE|out|#endif|float x ) { }", "#if USE|f( 1.0 );|#endif", ""],
    ["", "#if ! HAVE|float max = 1.0;|#endif|#if USE|sum = max( sum, 1.0 );|#endif", ""],
    ["", "#if USE|#if 4 / HAVE|#endif|#endif", ""],
    ["", "#if USE|switch ( 1 ) { case 2:|#if ! HAVE|case NUM_LIGHTS:|#endif|sum = 1.0; }|#endif", ""],
    ["#if HAVE|#define N NUM_LIGHTS|#else|#define N 1.0|#endif", "#if USE|int g = 1 + N;|#endif", ""],
    ["#if USE && ! HAVE|#error no|#endif", "", ""],
    ["", "#if USE|float g[ NUM_LIGHTS|#if HAVE|+ 1|#endif|];|#endif", ""],
    ["#if ! HAVE|flat|#endif|in float vG;", "#if USE|sum += vG;|#endif", "out float vG;"],
    ["in float vG;", "#if HAVE|float vG = 1.0;|#endif|#if USE|sum += vG;|#endif", ""],
    [
        "#if ! HAVE|precision mediump float;|#endif|uniform float g;",
        "sum += g;",
        "uniform float g;|#if USE|float f() { return g; }|#endif",
    ],
    [
        "struct S { float x;|#if ! HAVE|float y;|#endif|};|uniform S g;",
        "",
        "struct S { float x; };|#if USE|uniform S g;|#endif",
    ],
    ["uniform G { float x; }|#if ! HAVE|g|#endif|;", "", "#if USE|uniform G { float x; };|#endif"],
    [
        "#if ! HAVE|layout( row_major ) uniform;|#endif|uniform G { mat4 x; };",
        "",
        "#if USE|uniform G { mat4 x; };|#endif",
    ],
    ["", "", "#if USE|layout( location = 1 ) in float g;|#endif|#if ! HAVE|layout( location = 0 ) in mat2 h;|#endif"],
    // These rest on the library's own text.
    ["", "#if USE|sum += vA.y;|#endif", ""],
    ["", "#if USE|sum += light.range;|#endif", ""],
    ["", "#if USE|sum += lights[ 1 ].tint.x;|#endif", ""],
    ["", "#if USE|float spare = 1.0;|#endif", ""],
    ["#if USE|#undef HALF|#endif", "", ""],
    ["#if USE|#define spare sum|#endif", "", ""],
    ["#if USE|#undef A|#endif", "", "#if ! HAVE|#define A|#endif"],
    ["#if USE && ! HAVE|#define B|#endif", "", ""],
    ["#if USE && ! HAVE|#define tint range|#endif", "", ""],
    ["", "#if USE && ! HAVE|int lights;|#endif", ""],
];

/// Edits that change the library's own lines, with the GLSL to put there.
const REPLACEMENTS: &[[&str; 2]] = &[
    ["float spare = vA.x;", "|#if HAVE|float spare = 1.0;|#endif|"],
    ["in vec2 vA;", "|#if HAVE|in vec2 vA;|#else|in vec3 vA;|#endif|"],
    ["color = vec4( sum );", "|#if USE && ! HAVE|}|#endif|"],
    ["vec3 tint;", "|#if HAVE|vec3 tint;|#endif|"],
    ["light = lights[ i ];", "|#if USE|sum += vec2( 1.0 )[ i ];|#endif|"],
    ["light = lights[ i ];", "|#if USE && UNROLLED_LOOP_INDEX == 3|float g;|#endif|#if HAVE|g = 1.0;|#endif|"],
];

fn condition(random: &mut Rng, depth: u32) -> String {
    const TESTS: [&str; 8] = [
        "defined( A )",
        "defined( B )",
        "defined( C )",
        "defined( BACK )",
        "defined( BOTH )",
        "NUM_LIGHTS > 0",
        "NUM_LIGHTS > 1",
        "NUM_LIGHTS == 3",
    ];
    match random.u8(..if depth == 0 { 2 } else { 6 }) {
        0 => format!("( {} )", random.choice(TESTS).unwrap()),
        1 => format!("( {}( {} ) )", random.choice(["", "! "]).unwrap(), random.choice(TESTS).unwrap()),
        kind => {
            let operator = if kind < 4 { "||" } else { "&&" };
            format!("( {} {operator} {} )", condition(random, depth - 1), condition(random, depth - 1))
        }
    }
}

fn patch(number: usize, random: &mut Rng) -> String {
    let have = condition(random, 2);
    // A use that is narrower than what provides for it, or that misses being so in few variants.
    let used = match random.u8(..3) {
        0 => format!("( {have} && {} )", condition(random, 1)),
        1 => format!("( {have} || {} && {} )", condition(random, 1), condition(random, 1)),
        _ => format!("( {} && {} )", condition(random, 1), condition(random, 1)),
    };
    let glsl =
        |lines: &str| format!("'''\n{}'''", lines.replace('|', "\n").replace("HAVE", &have).replace("USE", &used));
    let number = number % (SCENARIOS.len() + REPLACEMENTS.len());
    let Some([ahead, inside, vertex]) = SCENARIOS.get(number) else {
        let [text, lines] = REPLACEMENTS[number - SCENARIOS.len()];
        return edit("fragment", &format!("text = '{text}'"), &format!("replace = {}", glsl(lines)));
    };
    edit("fragment", "function = 'main'", &format!("before = {}", glsl(ahead)))
        + &edit("fragment", "text = 'Light light;'", &format!("after = {}", glsl(&format!("|{inside}|"))))
        + &edit("vertex", "function = 'main'", &format!("before = {}", glsl(vertex)))
}

/// Checks one material for each patch, with what `settings` gives for its number.
fn check(patches: &[String], settings: impl Fn(usize) -> String) -> Value {
    let prefix = "#version 300 es\nprecision highp float;\n";
    let folder = Folder::with(&[
        ("tiny/library.toml", MANIFEST),
        ("tiny/prefix.vert", prefix),
        ("tiny/prefix.frag", prefix),
        ("tiny/tiny_vert.glsl", VERTEX),
        ("tiny/tiny_frag.glsl", FRAGMENT),
    ]);
    let mut project = "library = 'tiny'\ntargets = ['glsl']\n".to_owned();
    for (number, patch) in patches.iter().enumerate() {
        folder.write(&format!("{number}.toml"), patch);
        project += &format!("[materials.{number}]\nbase = 'tiny'\npatches = ['{number}.toml']\n{}\n", settings(number));
    }
    folder.write("shadergraft.toml", project);
    folder.run(["check", "--format", "json"]).json()
}

fn errors(report: &Value) -> impl Iterator<Item = (usize, &Value)> {
    let errors = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    errors.map(|found| (found["material"].as_str().unwrap().parse().unwrap(), found))
}

fn failing(report: &Value) -> BTreeSet<usize> {
    errors(report).map(|(number, _)| number).collect()
}

/// `PROOF_SEED` and `PROOF_ROUNDS` search further.
#[test]
fn a_patch_is_proved_just_when_no_variant_fails() {
    let number = |name: &str, usual: usize| std::env::var(name).map_or(usual, |value| value.parse().unwrap());
    let random = &mut Rng::with_seed(number("PROOF_SEED", 1) as u64);
    let count = number("PROOF_ROUNDS", 3) * (SCENARIOS.len() + REPLACEMENTS.len());
    let patches: Vec<_> = (0..count).map(|number| patch(number, random)).collect();

    let (proof, truth) = (check(&patches, |_| String::new()), failing(&check(&patches, |_| EVERY_VARIANT.into())));
    assert!((count / 4..count * 3 / 4).contains(&truth.len()), "{} of {count} patches fail", truth.len());
    let found = failing(&proof);
    for (number, coverage) in proof["coverage"].as_array().unwrap().iter().enumerate() {
        let (fails, patch) = (truth.contains(&number), &patches[number]);
        assert_eq!((found.contains(&number), coverage["proved"] == true), (fails, !fails), "{coverage}\n{patch}");
    }

    // Each error is there in the variant that it names, and gone if any of its features is turned off.
    let mut trials = Vec::new();
    for (number, error) in errors(&proof) {
        let variant = error["variant"].as_object().unwrap();
        for dropped in variant.keys().map(Some).chain([None]) {
            let kept = variant.iter().filter(|(key, _)| Some(*key) != dropped);
            let table: Vec<_> = kept.map(|(key, value)| format!("{key} = {value}")).collect();
            trials.push((patches[number].clone(), table.join(", "), error, dropped.is_none()));
        }
    }
    let patches: Vec<_> = trials.iter().map(|(patch, ..)| patch.clone()).collect();
    let listed = check(&patches, |number| format!("variants = {{ {} }}", trials[number].1));
    for (number, (patch, table, error, is_whole)) in trials.iter().enumerate() {
        let is_same = |other: &Value| ["code", "line", "column", "message"].iter().all(|key| other[key] == error[key]);
        let is_there = errors(&listed).any(|(other, found)| other == number && is_same(found));
        assert!(is_there == *is_whole || (is_there && error["code"] == "syntax"), "{error}\n{table}\n{patch}");
    }
}
