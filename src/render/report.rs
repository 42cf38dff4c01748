//! One self-contained HTML page for a run: each scene's images side by side, failures first.

use base64::Engine;

use super::compare::{Probe, gap};
use super::files::Png;
use super::run::{Outcome, Run, Verdict};
use crate::base::diagnostic::Colors;

/// How every report starts, by which one is told from a file of the user's.
pub const HEAD: &str = "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta name=\"generator\" content=\"shadergraft\">\n";

/// Below this width a picture is enlarged without blending, so that its pixels can be told apart.
const SMALL: u32 = 160;

pub fn page(run: &Run) -> String {
    let mut outcomes: Vec<_> = run.outcomes.iter().collect();
    outcomes.sort_by_key(|outcome| outcome.verdict());
    let link = |(index, outcome): (usize, &&Outcome)| {
        format!("<a class=\"{}\" href=\"#scene-{index}\">{}</a>\n", outcome.verdict().name(), escape(&outcome.name))
    };
    let links: String = outcomes.iter().enumerate().map(link).collect();
    let sections: String = outcomes.iter().enumerate().map(|(index, outcome)| section(index, outcome)).collect();
    let (summary, style) = (run.summary(), include_str!("report.css"));
    let setting = escape(&format!("{} · {} via {} · {}", run.project.display(), run.library, run.via, run.adapter));
    format!(
        "{HEAD}<meta name=\"viewport\" content=\"width=device-width\">\n<title>shadergraft: {summary}</title>\n\
         <style>\n{style}</style>\n<h1>{summary}</h1>\n<p>{setting}</p>\n<nav>\n{links}</nav>\n{sections}</html>\n"
    )
}

fn section(index: usize, outcome: &Outcome) -> String {
    let (verdict, name) = (outcome.verdict().name(), escape(&outcome.name));
    let mut html = format!(
        "<section id=\"scene-{index}\">\n<header><h2>{name}</h2><span class=\"badge {verdict}\">{verdict}</span>"
    );
    if outcome.is_preview {
        html += "<p>a default preview, because the material has no scene</p>";
    }
    html += "</header>\n";
    if let Some(picture) = &outcome.picture {
        html += &images(outcome, picture);
    }
    if !outcome.probes.is_empty() {
        let rows: String = outcome.probes.iter().map(probe_row).collect();
        html += &format!("<table>\n<tr><th>Pixel<th>Expected<th>Found<th>Off by\n{rows}</table>\n");
    }
    for diagnostic in &outcome.diagnostics {
        html += &format!("<pre>{}</pre>\n", escape(&diagnostic.draw(Colors::Off)));
    }
    html + "</section>\n"
}

fn images(outcome: &Outcome, picture: &Png) -> String {
    let [width, height] = picture.size;
    let marker = |probe: &Probe| {
        let [left, top] = [0, 1].map(|axis| (f64::from(probe.at[axis]) + 0.5) * 100.0 / f64::from(picture.size[axis]));
        format!("<span class=\"probe {}\" style=\"left: {left:.2}%; top: {top:.2}%\"></span>", state(probe))
    };
    let markers: String = outcome.probes.iter().map(marker).collect();
    let against = if outcome.golden.is_some() { "from the golden" } else { "from stock" };
    let figures = [
        figure("Stock", "without patches", outcome.stock.as_ref(), ""),
        figure("Patched", &format!("{width} × {height}"), Some(picture), &markers),
        figure("Golden", "", outcome.golden.as_ref(), ""),
        figure("Difference", against, outcome.difference.as_ref(), ""),
    ];
    let class = if width < SMALL { "images small" } else { "images" };
    format!("<div class=\"{class}\" style=\"--shape: {width} / {height}\">\n{}</div>\n", figures.concat())
}

fn figure(title: &str, detail: &str, image: Option<&Png>, overlay: &str) -> String {
    let Some(image) = image else {
        return format!("<figure><div class=\"none\">none</div><figcaption><b>{title}</b></figcaption></figure>\n");
    };
    let data = base64::engine::general_purpose::STANDARD.encode(&image.bytes);
    format!(
        "<figure><div class=\"picture\"><img alt=\"{title}\" src=\"data:image/png;base64,{data}\">{overlay}</div>\
         <figcaption><b>{title}</b> {detail}</figcaption></figure>\n"
    )
}

fn probe_row(probe: &Probe) -> String {
    let [expected, found] = [&probe.expected, &probe.found].map(|color| {
        format!(
            "<span class=\"swatch\" style=\"background: rgb({} {} {})\"></span>{color:?}",
            color[0], color[1], color[2]
        )
    });
    let (at, gap, tolerance) = (probe.at, gap(&probe.expected, &probe.found), probe.tolerance);
    format!("<tr class=\"{}\"><td>{at:?}<td>{expected}<td>{found}<td>{gap}, of {tolerance} allowed\n", state(probe))
}

fn state(probe: &Probe) -> &'static str {
    if probe.passes() { Verdict::Passed } else { Verdict::Failed }.name()
}

/// Text as the content of an element. The user's text never goes into an attribute.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
