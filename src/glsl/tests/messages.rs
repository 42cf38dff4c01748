//! What the compiler says about everyday slips, and where it points.

use std::fmt::Write;

use crate::base::stage::{Stage, Stages};
use crate::glsl::{Compiler, Place, link};

/// Each problem of a program, with the line and the code of its places. An empty stage is left out.
fn report(vertex: &str, fragment: &str) -> String {
    let texts = Stages { vertex, fragment };
    let compiled = Stages::from_fn(|stage| Compiler::default().compile(stage, texts[stage]));
    let problems = match (&compiled.vertex.shader, &compiled.fragment.shader) {
        (Some(vertex), Some(fragment)) => {
            link(crate::base::stage::Stages { vertex, fragment }.map(|shader| Some(shader.clone())))
                .err()
                .unwrap_or_default()
        }
        _ => compiled[if vertex.is_empty() { Stage::Fragment } else { Stage::Vertex }].problems.clone(),
    };
    let at = |Place { stage, range }: &Place| {
        let text = texts[*stage];
        let line = text[..range.start].matches('\n').count() + 1;
        format!("{}:{line} «{}»", stage.extension(), &text[range.clone()])
    };
    let mut out = String::new();
    for problem in &problems {
        writeln!(out, "{} {}: {}", at(&problem.place), problem.code.name(), problem.message).unwrap();
        problem.labels.iter().for_each(|(place, text)| writeln!(out, "    {}: {text}", at(place)).unwrap());
        problem.help.iter().flat_map(|help| help.lines()).for_each(|line| writeln!(out, "    = {line}").unwrap());
    }
    out
}

#[test]
fn independent_type_errors_are_all_reported_once() {
    insta::assert_snapshot!(report(
        "#version 300 es
        struct Lamp { vec3 color; float reach; };
        uniform Lamp lamp; uniform mat4 model; in vec3 position; uniform sampler2D maps[ 2 ];
        float fade( float distance, out float rest ) { return rest = distance; }
        void main() {
            float scale = 2;
            vec4 world = model * position;
            vec3 tint = world * scale + lamp.colour;
            float amount = pow( scale, 2 ) + fade( scale );
            position.y += lerp( postion.x, postion.y, amount );
            if ( amount = 1.0 ) gl_FragCoord;
            for ( int i = 0; i < 2; i ++ ) { float inner = texture( maps[ i ], tint.xy ).r; }
            inner += amount % 2.0 + later;
            vec2 scale = vec3( tint.xy );
            scale.x = fade( 1.0, lamp.reach );
            float later;
        }",
        ""
    ));
}

#[test]
fn a_syntax_error_spoils_only_its_statement() {
    insta::assert_snapshot!(report(
        "uniform float time
        uniform vec2 size;;
        float broken( float a float b ) { return a; }
        void main() {
            float a = time * size.x
            float b = sin( a;
            float input = 1.0f;
            float c = ( a + ) * b, d = broken( a, b );
            float twice( float x ) { return 2.0 * x; }
            if ( a > b ) { c = d; a = 1 }
            while ( a < c ) a = twice( a );
            for ( int i = 0; i < int( time ); i ++ ) {}
        }",
        ""
    ));
}

#[test]
fn an_unmatched_brace_is_one_problem() {
    let shader =
        |helper: &str| format!("float helper( float a ) {helper}\nuniform float b;\nvoid main() {{ helper( b ); }}");
    let slips = [
        "{\nif ( a > 0.0 ) {\na = 1.0;\nreturn a;\n}",
        "{\nif ( a > 0.0 ) {\nreturn a;\nelse {\nreturn 0.0;\n}\n}",
        "{\nif ( a > 0.0 )\nreturn a;\n}\nfloat c = a;\nreturn c;\n}",
        "\nfloat c = a;\nreturn c;\n}",
    ];
    insta::assert_snapshot!(slips.map(|slip| report(&shader(slip), "")).join("\n"));
}

#[test]
fn an_error_in_a_macro_shows_its_use_and_its_definition() {
    insta::assert_snapshot!(report(
        "#define COUNT 4
        #define HALF( x ) ( x / 2 )
        #define COUNT 5
        #define saturate( x ) clamp( x, 0.0, 1.0 )
        float saturate( float x );
        float saturate( float x ) { return x; }
        void main() {
            float a = COUNT;
            a = HALF( a ) + HALF( missing );
        }",
        ""
    ));
}

#[test]
fn a_directive_that_fails_stops_the_shader() {
    let slips =
        ["#if QUALITY > 1\n#endif", "#ifdef A\n#ifdef B\n#endif", "#define F( a ) a\nF( 1, 2 )", "#defin A", "/* a"];
    insta::assert_snapshot!(slips.map(|slip| report(slip, "")).concat());
}

#[test]
fn code_before_a_failed_directive_is_still_checked() {
    let text = "float f();\nfloat g() {\nf();\n#if A\n#endif\nreturn 1;\n}";
    assert_eq!(report(text, "").lines().filter(|line| line.starts_with("vert")).count(), 1);
    assert!(report(&format!("float a = 1;\n{text}"), "").starts_with("vert:1 «1» type-mismatch"));
}

#[test]
fn pasted_characters_are_named() {
    let lines =
        ["float\u{a0}a = 1.0;", "a = “b”;", "a = –a;", "a = a\u{200b};", "a = a； a;", "float größe;", "a = $a;"];
    insta::assert_snapshot!(report(&format!("// 注释 “fine”\nvoid main() {{\n{}\n}}", lines.join("\n")), ""));
}

#[test]
fn a_link_error_shows_both_stages() {
    insta::assert_snapshot!(report(
        "#version 300 es
        struct Fog { float near; float far; }; uniform Fog fog;
        uniform int mode;
        out vec3 vWorld; flat out float vCell; out float vHeight;
        void main() { mode; }",
        "#version 300 es
        precision highp float;
        struct Fog { float near; vec2 far; }; uniform Fog fog;
        uniform int mode;
        in vec4 vWorld; in float vCell; in float vHieght; in float vLost; in float vUnread;
        void main() { mode; vWorld; vCell; vHieght; vLost; }"
    ));
}
