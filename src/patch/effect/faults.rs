//! Puts the compiler's problems with an effect into the user's terms.

use std::ops::Range;

use super::items::Item;
use super::names::unmask;
use super::slots::Slot;
use crate::base::diagnostic::{Diagnostic, Fix};
use crate::base::source::Span;
use crate::base::suggest::listed;
use crate::base::traced::Traced;
use crate::glsl::{Detail, Place, Problem, Punctuation};

/// What hooks for three.js and CustomShaderMaterial call each field. A field's own name counts too.
const ALIASES: &[(&str, &[&str])] = &[
    ("uv", &["vUv", "vMapUv"]),
    ("position", &["transformed", "csm_Position"]),
    ("localPosition", &["position", "vPosition", "transformed"]),
    ("worldPosition", &["vWorldPosition"]),
    ("normal", &["vNormal", "objectNormal", "geometryNormal", "csm_Normal", "csm_FragNormal"]),
    ("color", &["diffuseColor", "gl_FragColor", "csm_DiffuseColor", "csm_FragColor"]),
    ("emissive", &["totalEmissiveRadiance", "csm_Emissive"]),
    ("roughness", &["roughnessFactor", "csm_Roughness"]),
    ("metalness", &["metalnessFactor", "csm_Metalness"]),
    ("pointSize", &["gl_PointSize", "csm_PointSize"]),
];

/// Names that a hook takes from the library or from habit, and the line that declares each in an effect.
const DECLARATIONS: &[(&str, &str)] = &[
    ("PI", "const float PI = 3.141592653589793;"),
    ("PI2", "const float PI2 = 6.283185307179586;"),
    ("saturate", "#define saturate( x ) clamp( x, 0.0, 1.0 )"),
    ("luminance", "float luminance( vec3 rgb ) { return dot( rgb, vec3( 0.2126, 0.7152, 0.0722 ) ); }"),
    ("time", "uniform float time;"),
    ("uTime", "uniform float uTime;"),
    ("u_time", "uniform float u_time;"),
    ("iTime", "uniform float iTime;"),
];

/// Names of the library that an effect does without.
const ADVICE: &[(&str, &str)] = &[
    ("gl_Position", "an effect moves a vertex by writing `position` in `vertex` or `world`"),
    ("modelViewMatrix", "write `viewMatrix * modelMatrix`"),
    ("normalMatrix", "`world` and `surface` have the `normal` in world space"),
    ("instanceMatrix", "`world` has the `position` after instancing, and `instance` is the index"),
    ("mvPosition", "in `world`, write `viewMatrix * vec4( w.position, 1.0 )`"),
    ("vViewPosition", "`Surface` and `Pixel` have `viewDirection`, `depth` and `worldPosition`"),
    ("map", "`s.color` has the material's map in it. For another, declare a `uniform sampler2D` and set it"),
    ("outgoingLight", "the lit colour is `p.color.rgb` in `void finish( inout Pixel p )`"),
];

/// A problem in `text`, at the place where that was written.
pub fn diagnose(problem: &Problem, text: &Traced) -> Diagnostic {
    let origin = |range: &Range<usize>| text.origin(range.clone()).expect("a shader is not empty");
    let mut span = origin(&problem.place.range);
    // The parser trips on the token after the slip, which may be in another file or be ours.
    if let Detail::Syntax { previous, fault } = &problem.detail {
        let previous = origin(previous);
        let is_elsewhere = previous.source.path != span.source.path && *fault == Some(Punctuation::MissingSemicolon);
        if previous.is_users() && (is_elsewhere || !span.is_users()) {
            span = previous;
        }
    }
    let mut diagnostic = Diagnostic::new(problem.code, unmask(&problem.message)).at(span).caused_by(problem.cause());
    diagnostic.help.extend(problem.help.as_deref().map(unmask));
    for (place, label) in &problem.labels {
        let span = origin(&place.range);
        if span.is_users() {
            diagnostic.labels.push((span, unmask(label)));
        }
    }
    for fix in problem.fixes.iter().filter_map(|fix| trace(fix, text)) {
        diagnostic = diagnostic.fix(fix);
    }
    if let Some(fix) = problem.fixes.iter().find_map(|fix| converted_macro(fix, text)) {
        diagnostic.help = vec![format!("GLSL ES converts nothing by itself: {}", fix.title)];
        diagnostic = diagnostic.fix(fix);
    }
    diagnostic
}

/// The compiler sees a macro's number, and would respell it as a float. The user has the macro's name there.
fn converted_macro(fix: &Fix<Place>, text: &Traced) -> Option<Fix> {
    let [change] = &fix.changes[..] else { return None };
    let (seen, written) = (text.get(change.place.range.clone())?, text.origin(change.place.range.clone())?);
    let is_respelt = change.text.strip_suffix(".0") == Some(seen);
    let is_name = written.text().starts_with(char::is_alphabetic) && !written.text().contains('(');
    let converted = format!("float( {} )", written.text());
    (is_respelt && is_name && written.is_users()).then(|| Fix::writing(&converted, &[written]).into_guess())
}

/// A fix, if each of its places is spelt in the user's file as the compiler saw it.
fn trace(fix: &Fix<Place>, text: &Traced) -> Option<Fix> {
    let mut traced = fix.traced(|place, side| text.written(place.range.clone(), side))?;
    traced.title = unmask(&traced.title);
    for change in &mut traced.changes {
        change.text = unmask(&change.text);
    }
    Some(traced)
}

/// Adds what only the effect's own tokens can tell.
pub fn explain(mut diagnostic: Diagnostic, problem: &Problem, item: &Item) -> Diagnostic {
    let Some(span) = diagnostic.span.clone() else { return diagnostic };
    let from_macro = item.tokens.iter().filter(|token| token.span == span).filter_map(|token| token.in_macro.as_ref());
    if let Some(body) = from_macro.cloned().reduce(join_on_line).filter(Span::is_users) {
        let name = span.text().split('(').next().unwrap_or_default().trim();
        diagnostic.labels.push((body, format!("the macro `{name}` expands to this")));
    }
    // The compiler may send the user to `main`, which an effect lacks.
    for help in &mut diagnostic.help {
        *help = help.replace("in `main`", "in a slot");
    }
    let advice = match &problem.detail {
        Detail::Undeclared { name } => help_for_undeclared(name, &span, item),
        Detail::NoField { structure, name } => help_for_field(structure, name, &span),
        _ => None,
    };
    let Some((help, fix)) = advice else { return diagnostic };
    diagnostic.help = vec![help];
    diagnostic.fixes.clear();
    diagnostic.fixes(fix)
}

fn join_on_line(mut first: Span, next: Span) -> Span {
    let between = first.source.text.get(first.range.end..next.range.start);
    if first.source.path == next.source.path && between.is_some_and(|between| !between.contains('\n')) {
        first.range.end = next.range.end;
    }
    first
}

fn help_for_undeclared(name: &str, span: &Span, item: &Item) -> Option<(String, Option<Fix>)> {
    let is_meant = |field: &str| {
        field == name || ALIASES.iter().any(|(known, aliases)| *known == field && aliases.contains(&name))
    };
    let field_of = |slot: Slot| slot.fields().iter().find(|field| is_meant(field.name));
    if let Some((slot, parameter)) = slot_parameter(item)
        && let Some(field) = field_of(slot)
    {
        let meant = format!("{parameter}.{}", field.name);
        let is_same = match (name, slot) {
            ("diffuseColor" | "csm_DiffuseColor", _) => slot == Slot::Surface,
            ("gl_FragColor" | "csm_FragColor", _) => slot == Slot::Finish,
            // A varying that is being written, a map's transformed UVs, and the vertex colour.
            ("vUv" | "vNormal", Slot::Vertex) | ("vMapUv" | "color", _) => false,
            // three.js has these in other spaces than ours, so the formula around them may have to change too.
            _ => !matches!(field.name, "normal" | "position") || slot == Slot::Vertex,
        };
        let title = format!("write `{meant}`");
        let fix = if is_same { Fix::safe(title) } else { Fix::guess(title) };
        let fix = (span.text() == name).then(|| fix.replace(span.clone(), &meant));
        return Some((format!("in an effect it is `{meant}`: {}", field.doc), fix));
    }
    let slots: Vec<_> = Slot::ALL.into_iter().filter(|slot| field_of(*slot).is_some()).collect();
    if let Some(field) = slots.first().and_then(|slot| field_of(*slot)) {
        let structs = listed(slots.iter().map(|slot| slot.structure()));
        return Some((format!("in an effect, `{}` is a field of {structs}, which a slot is given", field.name), None));
    }
    if let Some((_, line)) = DECLARATIONS.iter().find(|(known, _)| *known == name) {
        let start = &item.tokens[0].span;
        let fix = Fix::guess(format!("declare `{name}`")).insert_before(start.clone(), format!("{line}\n\n"));
        return Some((format!("an effect sees only what it declares: add `{line}`"), Some(fix)));
    }
    ADVICE.iter().find(|(known, _)| *known == name).map(|(_, advice)| (advice.to_string(), None))
}

/// For a field that another slot has, or that is a part of one.
fn help_for_field(structure: &str, name: &str, span: &Span) -> Option<(String, Option<Fix>)> {
    let slot = Slot::ALL.into_iter().find(|slot| slot.structure() == structure)?;
    if matches!(slot, Slot::Surface | Slot::Finish) && matches!(name, "alpha" | "opacity") {
        let fix = (span.text() == name).then(|| Fix::safe("write `color.a`").replace(span.clone(), "color.a"));
        return Some(("it is `color.a`, and counts only on a transparent material".into(), fix));
    }
    if matches!(slot, Slot::Surface | Slot::Finish) && name == "position" {
        return Some(("write `localPosition` for the object's space, or `worldPosition`".into(), None));
    }
    let owners = Slot::ALL.into_iter().filter(|other| other.field(name).is_some());
    let owner = owners.min_by_key(|other| other.stage() != slot.stage())?;
    let way = match (owner < slot, owner.stage() == slot.stage()) {
        (true, true) => "; a global variable can bring it here",
        (true, false) => "; a varying can bring it here",
        (false, true) => "",
        (false, false) => "; a varying can take a value there",
    };
    Some((format!("`{name}` is a field of `{}`, in `{}`{way}", owner.structure(), owner.signature()), None))
}

/// The first parameter of a function that is a slot's struct.
fn slot_parameter(item: &Item) -> Option<(Slot, &str)> {
    let head = &item.tokens[..item.tokens.iter().position(|token| token.is("{"))?];
    head.windows(2).skip(1).find_map(|pair| {
        let slot = Slot::ALL.into_iter().find(|slot| pair[0].is(slot.structure()) && pair[1].is_word)?;
        Some((slot, pair[1].text.as_str()))
    })
}
