//! Properties of the compiler. Which shaders it accepts is tested against Chromium, in `tests/it/verdicts.rs`.

mod messages;

use rayon::prelude::*;

use super::*;
use crate::base::limits;

const SAMPLE: &str = include_str!("sample.glsl");

fn compile(text: &str) -> Compiled {
    Compiler::default().compile(Stage::Fragment, text)
}

/// The sample under some of its switches, with up to `slips` tokens dropped, doubled or replaced.
fn variant(random: &mut fastrand::Rng, slips: usize) -> String {
    let switches = ["WIDE", "COARSE", "NO_TIME", "OVERLOADED"].into_iter().filter(|_| random.u8(..3) == 0);
    let mut text: String = switches.map(|switch| format!("#define {switch}\n")).collect();
    text += &format!("#define TAPS_KNOWN {}\n{SAMPLE}", random.u8(..2));
    for _ in 0..random.usize(..=slips) {
        let tokens: Vec<_> = lex(&text).map(|lexeme| lexeme.range).collect();
        let [target, other] = [(); 2].map(|()| tokens[random.usize(..tokens.len())].clone());
        let replacement = match random.u8(..8) {
            0 | 1 => String::new(),
            2 => random.choice(["\\\n", "\u{a0}", "/*", "\n#", "“", "{", "}", "1e", "\r"]).unwrap().to_owned(),
            3 | 4 => format!("{} {}", &text[target.clone()], &text[other]),
            _ => text[other].to_owned(),
        };
        text.replace_range(target, &replacement);
    }
    text
}

#[test]
fn sharing_and_threads_change_nothing() {
    let mut random = fastrand::Rng::with_seed(7);
    let texts: Vec<_> = (0..300).map(|_| variant(&mut random, 1)).collect();
    let outcome = |compiled: Compiled| (format!("{:?}", compiled.shader), compiled.problems, compiled.fingerprint);
    // Caches as small as the second start afresh all the time.
    let shared = [
        Compiler::default(),
        Compiler { parsed: Cache::new(300), checked: Cache::new(300), compiled: Cache::new(300) },
    ];
    let accepted = texts.par_iter().filter(|text| {
        let alone = outcome(compile(text));
        for compiler in &shared {
            assert_eq!(outcome(compiler.compile(Stage::Fragment, text)), alone, "{text}");
        }
        alone.1.is_empty()
    });
    assert!((30..270).contains(&accepted.count()));
}

#[test]
fn one_text_is_judged_anew_for_each_stage_and_context() {
    let compiler = Compiler::default();
    let passes = |webgl, stage, text| compiler.compile_in(webgl, stage, text).shader.is_some();
    let discards = "void main() { discard; }";
    assert!(passes(WebGl::ONE, Stage::Fragment, discards) && !passes(WebGl::ONE, Stage::Vertex, discards));
    let asks = "#extension GL_OES_standard_derivatives : require\nvoid main() {}";
    assert!(passes(WebGl::ONE, Stage::Fragment, asks) && !passes(WebGl::TWO, Stage::Fragment, asks));
}

#[test]
fn a_caller_never_holds_the_parameter_names_of_another_shader() {
    let compiler = Compiler::default();
    for name in ["first", "second"] {
        let text = format!("void f( int {name} ) {{}}\nvoid main() {{ f( 1 ); }}");
        let shader = compiler.compile(Stage::Fragment, &text).shader.unwrap();
        assert_eq!(shader.main().calls[0].0.parameters[0].name, name);
    }
}

#[test]
fn variants_share_what_they_have_in_common() {
    let compiler = Compiler::default();
    let function = |switch: &str, index: usize| {
        let shader = compiler.compile(Stage::Fragment, &format!("{switch}\n#define TAPS_KNOWN 1\n{SAMPLE}")).shader;
        Arc::clone(&shader.unwrap().functions[index].item)
    };
    let (shade, wave) = (0, 1);
    assert!(Arc::ptr_eq(&function("", wave), &function("#define WIDE", wave)));
    assert!(!Arc::ptr_eq(&function("", shade), &function("#define WIDE", shade)));
}

#[test]
fn broken_text_gets_problems_with_real_places() {
    let (mut random, compiler) = (fastrand::Rng::with_seed(11), Compiler::default());
    for text in (0..1500).map(|_| variant(&mut random, 4)) {
        let compiled = compiler.compile(Stage::Fragment, &text);
        assert_eq!(compiled.shader.is_some(), compiled.problems.is_empty());
        for problem in &compiled.problems {
            let places = problem.labels.iter().map(|(place, _)| place).chain([&problem.place]);
            places.for_each(|place| assert!(text.get(place.range.clone()).is_some(), "{problem:?}\n{text}"));
        }
    }
}

#[test]
fn line_ends_comments_and_continuations_leave_the_shader_the_same() {
    let clean = format!("#define TAPS_KNOWN 0\n{SAMPLE}");
    let fingerprint = compile(&clean).fingerprint;
    for (from, to) in [("\n", "\r\n"), ("\n", "\r"), ("\n", " // 注释\n"), (" ", " /* é */ "), ("a", "a\\\r\n")] {
        let text = clean.replace("/* Half a turn\n\t#ahead. */", "").replace(from, to);
        let compiled = compile(&text);
        assert_eq!((compiled.problems, compiled.fingerprint), (Vec::new(), fingerprint), "{to:?}");
        let shader = compiled.shader.unwrap();
        let main = shader.place(shader.main(), shader.main().span);
        assert_eq!(text[main.range].replace("\\\r\n", ""), "main");
    }
    assert_ne!(compile(&format!("#define WIDE\n{clean}")).fingerprint, fingerprint);
}

#[test]
fn live_text_is_what_conditionals_leave() {
    let text = "a\n#if 0\nb\n#ifdef X\nc\n#endif\n#elif 0\nd\n#else\ne\n#endif\n#if 1\nf\n#else\ng\n#endif\nh";
    let live: String = compile(text).live.into_iter().map(|range| &text[range]).collect();
    assert_eq!(live, "a\n#if 0\n#elif 0\n#else\ne\n#endif\n#if 1\nf\n#else\n#endif\nh");
}

#[test]
fn accesses_tell_reads_from_writes() {
    let text = "int a, b, c, d, e; void f(out int x, inout int y) {} void main() { a = b; c++; f(d, e); }";
    let shader = compile(text).shader.unwrap();
    let accesses: Vec<_> =
        shader.accesses().map(|(access, at)| (&text[at.range], access.reads, access.writes)).collect();
    assert_eq!(
        accesses,
        [("a", false, true), ("b", true, false), ("c", true, true), ("d", false, true), ("e", true, true)]
    );
}

#[test]
fn input_past_a_limit_is_refused_within_the_stack() {
    let in_main = |body: String| format!("#version 300 es\nint a[2];\n#define F(x) x\nvoid main() {{ int b; {body} }}");
    let nested = |open: &str, inside: &str, close: &str, depth| open.repeat(depth) + inside + &close.repeat(depth);
    let chain = |count, line: fn(usize) -> String| (1..=count).map(line).collect::<String>();
    let longest = limits::STATEMENT_TOKENS - 10;
    let texts = [
        in_main(nested("{", "", "}", 100_000)),
        in_main("{".repeat(100_000)),
        in_main(nested("(", "b", ")", 20_000) + ";"),
        in_main(nested("abs(", "b", ")", 9000) + ";"),
        in_main(nested("a[", "b", "]", 3000) + ";"),
        in_main(nested("int[", "1", "](1)[0]", 3000) + ";"),
        in_main("- ".repeat(longest) + "b;"),
        in_main("b = ".repeat(longest / 2) + "b;"),
        in_main("1, ".repeat(limits::STATEMENT_TOKENS) + "b;"),
        in_main("if (true) {} else ".repeat(10_000) + ";"),
        in_main("for (;;) ".repeat(10_000) + ";"),
        in_main(nested("F(", "b", ")", 1200) + ";"),
        in_main("float big[2000000000];".into()),
        format!("#if {}\n#endif", nested("(", "1", ")", 100_000)),
        format!("#define A0 x\n{}A40", chain(40, |n| format!("#define A{n} A{0} A{0}\n", n - 1))),
        format!("#define A0 x\n{}A2000", chain(2000, |n| format!("#define A{n} A{}\n", n - 1))),
        format!("void f0() {{}}\n{}void main() {{}}", chain(3000, |n| format!("void f{n}() {{ f{}(); }}\n", n - 1))),
    ];
    let check_all = move || {
        for text in texts {
            let problems = compile(&text).problems;
            assert!(problems.iter().any(|problem| problem.code == Code::Limit), "{:.99}: {problems:.1?}", text);
        }
    };
    std::thread::Builder::new().stack_size(limits::STACK_SIZE).spawn(check_all).unwrap().join().unwrap();
}
