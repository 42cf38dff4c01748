//! A shader as lines, each of which knows the chunk that it is in.

use std::sync::Arc;

use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::stage::Stage;
use crate::base::variant::Variant;
use crate::glsl::Compiler;
use crate::glsl::outline;
use crate::graft::{Assembled, Graft};
use crate::library::Setup;

#[derive(Default)]
pub struct Listing {
    pub lines: Vec<Line>,
}

pub struct Line {
    /// Without its line end.
    pub text: String,
    /// The chunk that the line is from, or in which a patch put it.
    pub chunk: Option<Arc<str>>,
}

impl Listing {
    pub fn of_text(text: &str, chunk: Option<Arc<str>>) -> Listing {
        Listing { lines: text.lines().map(|line| Line { text: line.to_owned(), chunk: chunk.clone() }).collect() }
    }

    /// The last program of a variant, which of two is the one for front faces.
    pub fn of_variant(graft: &Graft, variant: &Variant, stage: Stage, live: Option<&Compiler>) -> Result<Listing> {
        let no_program = || Diagnostic::new(Code::Usage, format!("nothing is drawn for the variant `{variant}`"));
        let setup = graft.setups(variant)?.pop().ok_or_else(no_program)?;
        Ok(Listing::of_shader(graft, &graft.assemble(&setup)?[stage], stage, live))
    }

    /// The body before counts and unrolling, under the plain variant's prefix.
    pub fn of_all_variants(graft: &Graft, stage: Stage) -> Result<Listing> {
        let prefix = graft.setups(&Variant::default())?.pop().unwrap_or_default().prefix;
        let shaders = graft.assemble(&Setup { prefix, ..Setup::default() })?;
        Ok(Listing::of_shader(graft, &shaders[stage], stage, None))
    }

    /// With a compiler, only the lines that conditionals leave active, and not the conditionals themselves.
    pub fn of_shader(graft: &Graft, shader: &Assembled, stage: Stage, live: Option<&Compiler>) -> Listing {
        let view = graft.documents[stage].view();
        let (mut lines, mut start) = (Vec::new(), 0);
        for line in shader.text.split_inclusive('\n') {
            let first = start + line.len() - line.trim_start().len().max(1);
            let chunk = match shader.in_body(first).and_then(|offset| shader.body.origin(offset..offset)) {
                None => Some("prefix".into()),
                Some(origin) => (graft.catalog.chunk_at(&origin).map(|chunk| chunk.name.clone())).or_else(|| {
                    Some(graft.documents[stage].place_at(&view, view.text.offsets_of(&origin).next()?)?.into())
                }),
            };
            lines.push(Line { text: line.trim_end_matches('\n').to_owned(), chunk });
            start += line.len();
        }
        let mut listing = Listing { lines };
        live.inspect(|compiler| listing.keep_live(stage, compiler));
        listing
    }

    pub fn keep_live(&mut self, stage: Stage, compiler: &Compiler) {
        let compiled = compiler.compile(stage, &self.text());
        let mut start = 0;
        self.lines.retain(|line| {
            let first = start + line.text.len() - line.text.trim_start().len();
            start += line.text.len() + 1;
            let directive = outline::directives(&line.text).next().map(|directive| directive.name);
            let is_conditional = matches!(directive, Some("if" | "ifdef" | "ifndef" | "elif" | "else" | "endif"));
            compiled.is_live(first) && !is_conditional && !line.text.trim().is_empty()
        });
    }

    pub fn text(&self) -> String {
        self.lines.iter().flat_map(|line| [&line.text, "\n"]).collect()
    }
}
