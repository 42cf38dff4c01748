//! Turns a material into shaders: includes and edits once, then counts, unrolling and the prefix for each
//! variant.

mod effects;
mod failure;
#[cfg(test)]
mod tests;
mod unroll;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

pub(crate) use self::failure::Failure;
use crate::base::diagnostic::{Code, Context, Diagnostic, Error, Result};
use crate::base::limits;
use crate::base::source::{Owner, Source, Span};
use crate::base::stage::{Stage, Stages};
use crate::base::suggest::listed;
use crate::base::traced::Traced;
use crate::base::variant::{Settings, Variant};
use crate::glsl::outline;
use crate::library::slots::Site;
use crate::library::{Catalog, Kind, Pass, Setup, Subject, Unrolling};
use crate::patch::{self, Document, Edit, Fault};
use crate::project::Material;

/// How many unrolled bodies a graft keeps. Variants that differ only in their prefix share one.
const KEPT_BODIES: usize = 64;

/// One program of a material with its patches applied: all that its variants have in common.
pub struct Graft {
    pub catalog: Catalog,
    /// Its effects have the edits for this program.
    pub material: Arc<Material>,
    pub subject: Subject,
    pub documents: Stages<Document>,
    /// What the stock program offers effects, if the material has any.
    pub site: Option<Site>,
    /// The documents' text.
    pub body: Stages<Traced>,
    count_words: Stages<Vec<Range<usize>>>,
    unrolled: Mutex<FxHashMap<BodyKey, Stages<Arc<Traced>>>>,
}

type BodyKey = (Vec<(String, String)>, Unrolling);

/// A complete shader, in which every byte knows its origin.
pub struct Assembled {
    pub text: String,
    /// The bytes of the prefix. The rest is the body.
    pub prefix: Range<usize>,
    pub body: Arc<Traced>,
}

impl Graft {
    /// Every graft of a material: one for each base, and after each its shadow passes.
    pub(crate) fn all(catalog: &Catalog, material: &Arc<Material>) -> Vec<Result<Graft, Failure>> {
        let material = &Arc::new(Material::clone(material).on(&*catalog.library));
        let passes = Graft::passes(catalog, material);
        let pairs = material.kinds.iter().flat_map(|(kind, _)| passes.clone().map(move |pass| (kind, pass)));
        pairs.map(|(kind, pass)| Graft::new(catalog, material, kind, pass)).collect()
    }

    /// The passes whose programs get a material's edits.
    pub fn passes(catalog: &Catalog, material: &Material) -> impl Iterator<Item = Pass> + Clone {
        [Pass::Color, Pass::Depth, Pass::Distance].into_iter().filter(|pass| match pass.shadow_program() {
            Some(program) => material.patches_shadows() && catalog.library.programs().contains_key(program),
            None => true,
        })
    }

    pub(crate) fn new(catalog: &Catalog, material: &Arc<Material>, kind: &Kind, pass: Pass) -> Result<Graft, Failure> {
        check_bases(material, catalog)?;
        let mut faults = Stages::<Vec<Fault>>::default();
        let mut documents = match (pass.shadow_program().or(kind.base()), &material.sources) {
            (None, Some(sources)) => {
                Stages::from_fn(|stage| Document::of_source(sources[stage].clone(), catalog, &mut faults[stage]))
            }
            (program, _) => {
                let tops = top_chunks(program.unwrap_or_default(), catalog, material)?;
                Stages::from_fn(|stage| Document::of_program(&tops[stage], catalog, &mut faults[stage]))
            }
        };
        let site = effects::site(material, kind, &documents, catalog)?;
        let material = &match &site {
            Some(site) => effects::place(material, site, &*catalog.library, kind, pass),
            None => material.clone(),
        };
        for stage in Stage::ALL {
            let edits: Vec<_> =
                edits_of(material, kind, pass, catalog).filter(|edit| edit.stages.contains(&stage)).collect();
            patch::apply(&mut documents[stage], &edits, stage, catalog, &mut faults[stage]);
        }
        let declarations = &material.patches.declarations;
        patch::declare(&mut documents, &material.patches, is_raw(kind, pass), catalog);

        let body = documents.as_ref().map(|document| document.view().text);
        let count_words = body.as_ref().map(|body| unroll::count_words(body));
        let mut words: Vec<_> = count_words
            .iter()
            .flat_map(|(stage, words)| words.iter().map(move |word| (stage, word)))
            .map(|(stage, word)| &body[stage][word.clone()])
            .collect();
        words.sort_unstable();
        words.dedup();
        let subject = Subject {
            kind: kind.clone(),
            pass,
            defines: declarations.defines.iter().map(|(name, define)| (name.clone(), define.value.clone())).collect(),
            words: words.into_iter().map(String::from).collect(),
        };
        let (catalog, material) = (catalog.clone(), material.clone());
        let graft =
            Graft { catalog, material, subject, documents, site, body, count_words, unrolled: Mutex::default() };

        let in_stage =
            |stage, faults: Vec<_>| faults.into_iter().take(limits::SHADER_PROBLEMS).map(move |fault| (stage, fault));
        let faults: Vec<_> =
            in_stage(Stage::Vertex, faults.vertex).chain(in_stage(Stage::Fragment, faults.fragment)).collect();
        if faults.is_empty() { Ok(graft) } else { Err(Failure::Incomplete { graft: Box::new(graft), faults }) }
    }

    /// The same program with no patches, and no chunks overridden.
    pub(crate) fn stock(&self) -> Result<Graft, Failure> {
        let material = Arc::new(self.material.with_patches(Default::default()));
        Graft::new(&self.catalog.stock(), &material, &self.subject.kind, self.subject.pass)
    }

    /// The edits that its filters let into this program, in order.
    pub fn edits(&self) -> impl Iterator<Item = &Edit> {
        edits_of(&self.material, &self.subject.kind, self.subject.pass, &self.catalog)
    }

    /// The library's program that this starts from.
    pub fn base(&self) -> Option<&str> {
        self.subject.pass.shadow_program().or(self.subject.kind.base())
    }

    /// The setup of each program that draws a variant.
    pub fn setups(&self, variant: &Variant) -> Result<Vec<Setup>> {
        let setups = self.catalog.library.setups(&self.subject, variant)?;
        Ok(setups.into_iter().map(|setup| self.with_raw_defines(setup, &variant.defines)).collect())
    }

    pub fn has_program(&self, variant: &Variant) -> bool {
        self.setups(variant).is_ok_and(|setups| !setups.is_empty())
    }

    /// A library gives a raw shader no prefix, so a variant's defines become one.
    pub fn with_raw_defines(&self, mut setup: Setup, defines: &Settings) -> Setup {
        if is_raw(&self.subject.kind, self.subject.pass) {
            let lines = defines.iter().map(|(name, value)| format!("#undef {name}\n{}", value.directive(name)));
            setup.prefix = Stages::from_fn(|_| lines.clone().collect());
        }
        setup
    }

    pub fn assemble(&self, setup: &Setup) -> Result<Stages<Assembled>> {
        let bodies = self.unrolled_bodies(setup)?;
        Ok(Stages::from_fn(|stage| {
            let (body, prefix) = (bodies[stage].clone(), &setup.prefix[stage]);
            let at = if is_raw(&self.subject.kind, self.subject.pass) { self.after_raw_defines(&body) } else { 0 };
            Assembled { text: [&body[..at], prefix, &body[at..]].concat(), prefix: at..at + prefix.len(), body }
        }))
    }

    /// Where some bytes of an assembled shader were written. A define of the prefix that a patch or the
    /// project asked for was written there.
    pub fn origin(&self, shader: &Assembled, bytes: Range<usize>) -> Span {
        let in_body = shader.in_body(bytes.start).and_then(|start| shader.body.origin(start..start + bytes.len()));
        in_body.unwrap_or_else(|| {
            let line = shader.text[..bytes.start.min(shader.text.len())].rfind('\n').map_or(0, |end| end + 1);
            let asked = shader.text[line..].strip_prefix("#define ").and_then(|rest| {
                let name = rest.split(char::is_whitespace).next()?;
                let listed =
                    self.material.variants.as_ref().and_then(|variants| variants.key(&format!("defines.{name}")));
                listed.or(self.material.patches.declarations.defines.get(name).map(|define| &define.name))
            });
            asked.cloned().unwrap_or_else(|| {
                let prefix = Source::new("<prefix>", &shader.text[shader.prefix.clone()], Owner::Generated);
                let start = bytes.start.saturating_sub(shader.prefix.start);
                prefix.span(start..start + bytes.len())
            })
        })
    }

    /// Says where a diagnostic arose, and points it at the library's authored text.
    pub fn present(&self, mut diagnostic: Diagnostic, stage: Option<Stage>, variant: Option<&Variant>) -> Diagnostic {
        diagnostic.context = Context {
            material: Some(self.material.name.clone()),
            base: self.base().map(String::from),
            stage,
            library: Some(self.catalog.library.name().to_owned()),
            variant: variant.cloned(),
            ..diagnostic.context
        };
        self.catalog.present(patch::effect::unmasked(diagnostic))
    }

    fn unrolled_bodies(&self, setup: &Setup) -> Result<Stages<Arc<Traced>>> {
        let key = (setup.counts.clone(), setup.unrolling);
        if let Some(bodies) = self.unrolled.lock().unwrap().get(&key) {
            return Ok(bodies.clone());
        }
        let bodies = Stages::try_from_fn(|stage| {
            let counted = unroll::put_counts(&self.body[stage], &self.count_words[stage], &setup.counts);
            unroll::unroll(counted, setup.unrolling).map(Arc::new)
        })?;
        let mut kept = self.unrolled.lock().unwrap();
        if kept.len() >= KEPT_BODIES {
            kept.clear();
        }
        kept.insert(key, bodies.clone());
        Ok(bodies)
    }

    /// A raw shader starts with its `#version`, and then has the patches' defines. A variant's go next.
    fn after_raw_defines(&self, body: &str) -> usize {
        let defines = self.subject.defines.iter().map(|(name, value)| value.directive(name).len());
        body.floor_char_boundary(outline::header_end(body) + defines.sum::<usize>())
    }
}

impl Assembled {
    /// The offset in the body of a byte of the text, unless it is in the prefix.
    pub fn in_body(&self, offset: usize) -> Option<usize> {
        if offset < self.prefix.start {
            Some(offset)
        } else {
            offset.checked_sub(self.prefix.end).map(|past| self.prefix.start + past)
        }
    }

    /// The offset in the text of a byte of the body.
    pub fn in_text(&self, offset: usize) -> usize {
        if offset < self.prefix.start { offset } else { offset + self.prefix.len() }
    }
}

fn edits_of<'a>(
    material: &'a Material,
    kind: &'a Kind,
    pass: Pass,
    catalog: &Catalog,
) -> impl Iterator<Item = &'a Edit> + use<'a> {
    let revision = catalog.library.revision();
    material.patches.edits().filter(move |edit| edit.applies(kind, pass, revision))
}

fn is_raw(kind: &Kind, pass: Pass) -> bool {
    matches!((kind, pass), (Kind::Own { raw: true, .. }, Pass::Color))
}

fn top_chunks<'a>(
    program: &str,
    catalog: &'a Catalog,
    material: &Material,
) -> Result<&'a Stages<crate::library::Chunk>> {
    let programs = catalog.library.programs();
    programs.get(program).ok_or_else(|| {
        let named = material.kinds.iter().find(|(kind, _)| kind.base() == Some(program));
        let known = programs.keys().map(String::as_str);
        let all = format!("its programs are {}", listed(known.clone()));
        let mut fault = Diagnostic::new(Code::Config, format!("{} has no program `{program}`", catalog.library.name()));
        fault.context.material = Some(material.name.clone());
        fault
            .at(named.map_or(&material.span, |(_, span)| span).clone())
            .did_you_mean(program, known)
            .or_help(all)
            .into()
    })
}

/// A misspelt `bases` filter would skip its edit in silence. A name that is like none is another library's.
fn check_bases(material: &Material, catalog: &Catalog) -> Result<()> {
    let programs = catalog.library.programs();
    let named = material.patches.edits().flat_map(|edit| &edit.bases);
    let misspelt = named.filter(|(base, _)| !programs.contains_key(base)).filter_map(|(base, span)| {
        let message = format!("{} has no program `{base}`", catalog.library.name());
        let fault = Diagnostic::new(Code::Config, message).at(span.clone());
        Some(fault.did_you_mean(base, programs.keys().map(String::as_str))).filter(|fault| !fault.help.is_empty())
    });
    Error::unless_empty(misspelt.collect())
}
