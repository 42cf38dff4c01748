//! Compares a picture with a scene's `expect` probes and with its golden image.

use std::path::PathBuf;
use std::sync::Arc;

use image::{Rgba, RgbaImage};

use super::files::{self, Png};
use super::inputs::InputImages;
use super::renderer::Plan;
use super::scene::read_image;
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::source::Source;
use crate::project::scene::{Expect, Golden};

const PROBE_TOLERANCE: u8 = 2;
// Two correct rasterisers disagree along edges, and round differently everywhere else.
const GOLDEN_TOLERANCE: u8 = 6;
const MAX_OFF: f64 = 0.01;
const MAX_MEAN: f64 = 0.5;

const UPDATE: &str = "if the picture is right, `shadergraft render --update` makes it the golden image";

/// How a picture stands against all that its scene asks of it.
#[derive(Default)]
pub struct Judgement {
    pub probes: Vec<Probe>,
    pub golden: Option<RgbaImage>,
    /// The [`difference`] from the golden, with a cross on each probe that failed. Absent if there is neither.
    pub marked: Option<RgbaImage>,
    pub faults: Vec<Diagnostic>,
}

pub fn judge(picture: &RgbaImage, plan: &Plan, files: &Files) -> Judgement {
    let mut judgement = Judgement::default();
    if let Some(limits) = plan.file.golden() {
        let (path, span) = (plan.source.sibling(&limits.file), limits.span(&plan.source));
        match read_image(&path, files) {
            Ok(golden) => {
                let mismatch = golden_mismatch(picture, &golden, &limits);
                judgement.faults.extend(mismatch.map(|mismatch| mismatch.at(span).help(UPDATE)));
                judgement.marked = Some(difference(picture, &golden, limits.tolerance));
                judgement.golden = Some(golden);
            }
            Err(_) if !files.has(&path) => {
                let message = format!("the golden image `{}` does not exist yet", path.display());
                judgement.faults.push(Diagnostic::new(Code::PixelMismatch, message).at(span).help(UPDATE));
            }
            Err(error) => judgement.faults.extend(error.at(&span).diagnostics),
        }
    }
    for expect in &plan.file.expect {
        match Probe::new(picture, expect, &plan.source) {
            Ok(probe) => {
                if !probe.passes() {
                    judgement.faults.push(probe.mismatch().at(expect.color.span(&plan.source)));
                    cross(judgement.marked.get_or_insert_with(|| difference(picture, picture, None)), probe.at);
                }
                judgement.probes.push(probe);
            }
            Err(error) => judgement.faults.extend(error.diagnostics),
        }
    }
    judgement
}

/// Makes a picture its scene's golden image, and gives the path unless that had the same pixels already.
pub fn update_golden(
    picture: &RgbaImage,
    png: &Png,
    plan: &Plan,
    inputs: &InputImages,
    files: &Files,
) -> Result<Option<PathBuf>> {
    let Some(golden) = plan.file.golden() else { return Ok(None) };
    let path = plan.source.sibling(&golden.file);
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png")) {
        let fault = Diagnostic::new(Code::Config, "the name of a golden image must end in `.png`");
        return Err(fault.at(golden.span(&plan.source)).into());
    } else if read_image(&path, files).is_ok_and(|old| old == *picture) {
        return Ok(None);
    }
    inputs.allow_update(&path, &plan.name).map_err(|error| error.at(&golden.span(&plan.source)))?;
    files::replace(&path, &png.bytes).map(|()| Some(path))
}

/// One `expect`, and what the picture has there.
#[derive(Clone, Debug)]
pub struct Probe {
    pub at: [u32; 2],
    pub expected: Vec<u8>,
    /// As many channels as were expected.
    pub found: Vec<u8>,
    pub tolerance: u8,
}

impl Probe {
    fn new(picture: &RgbaImage, expect: &Expect, source: &Arc<Source>) -> Result<Probe> {
        let fault = |message: String, span| Diagnostic::new(Code::Config, message).at(span).into();
        let Some(pixel) = picture.get_pixel_checked(expect.at[0], expect.at[1]) else {
            let (width, height) = picture.dimensions();
            let message = format!("{:?} is outside the picture, which is {width} by {height} pixels", expect.at.value);
            return Err(fault(message, expect.at.span(source)));
        };
        if !(3..=4).contains(&expect.color.len()) {
            return Err(fault(
                "`color` must be red, green, blue and optionally alpha".into(),
                expect.color.span(source),
            ));
        }
        Ok(Probe {
            at: expect.at.value,
            expected: expect.color.to_vec(),
            found: pixel.0[..expect.color.len()].to_vec(),
            tolerance: expect.tolerance.unwrap_or(PROBE_TOLERANCE),
        })
    }

    pub fn passes(&self) -> bool {
        gap(&self.expected, &self.found) <= self.tolerance
    }

    fn mismatch(&self) -> Diagnostic {
        let Probe { at, expected, found, tolerance } = self;
        Diagnostic::new(Code::PixelMismatch, format!("the pixel at {at:?} is {found:?}, not {expected:?}"))
            .note(format!("it is off by {}, and `tolerance` is {tolerance}", gap(expected, found)))
    }
}

/// Why a picture does not match its golden image, or `None` if it does.
fn golden_mismatch(picture: &RgbaImage, golden: &RgbaImage, limits: &Golden) -> Option<Diagnostic> {
    let file = &limits.file;
    if picture.dimensions() != golden.dimensions() {
        let [ours, theirs] = [picture, golden].map(|image| format!("{} by {}", image.width(), image.height()));
        return Some(Diagnostic::new(
            Code::PixelMismatch,
            format!("the picture is {ours} pixels, but `{file}` is {theirs}"),
        ));
    }
    let tolerance = limits.tolerance.unwrap_or(GOLDEN_TOLERANCE);
    let (mut off, mut sum, mut worst) = (0, 0, (0, [0, 0]));
    let (mut first, mut last) = ([u32::MAX; 2], [0; 2]);
    for ((x, y, ours), theirs) in picture.enumerate_pixels().zip(golden.pixels()) {
        let gap = gap(&ours.0, &theirs.0);
        if gap > worst.0 {
            worst = (gap, [x, y]);
        }
        if gap > tolerance {
            off += 1;
            (first, last) = ([first[0].min(x), first[1].min(y)], [last[0].max(x), y]);
        } else {
            sum += (0..3).map(|channel| u64::from(ours[channel].abs_diff(theirs[channel]))).sum::<u64>();
        }
    }
    let pixels = u64::from(picture.width()) * u64::from(picture.height());
    let allowed = (limits.max_off.unwrap_or(MAX_OFF) * pixels as f64) as u64;
    let (mean, max_mean) = (sum as f64 / (3 * (pixels - off)).max(1) as f64, limits.max_mean.unwrap_or(MAX_MEAN));
    let fault = if off > allowed {
        Diagnostic::new(
            Code::PixelMismatch,
            format!("{off} of {pixels} pixels differ from `{file}` by more than {tolerance}"),
        )
        .note(format!("they lie from {first:?} to {last:?}, and `maxOff` allows {allowed}"))
    } else if mean > max_mean {
        Diagnostic::new(
            Code::PixelMismatch,
            format!("the picture differs from `{file}` by {mean:.2} a channel on average"),
        )
        .note(format!("`maxMean` allows {max_mean}"))
    } else {
        return None;
    };
    let at @ [x, y] = worst.1;
    Some(fault.note(format!("the worst is at {at:?}: {:?}, not {:?}", picture[(x, y)].0, golden[(x, y)].0)))
}

/// A dim grey copy of `picture`, red where it is off from `other` and blue where it differs by less.
pub fn difference(picture: &RgbaImage, other: &RgbaImage, tolerance: Option<u8>) -> RgbaImage {
    let tolerance = tolerance.unwrap_or(GOLDEN_TOLERANCE);
    RgbaImage::from_fn(picture.width(), picture.height(), |x, y| {
        let ours = picture[(x, y)].0;
        let grey = ours[..3].iter().map(|channel| channel / 12).sum();
        match other.get_pixel_checked(x, y).map_or(u8::MAX, |theirs| gap(&ours, &theirs.0)) {
            gap if gap > tolerance => Rgba([u8::MAX, gap / 4 * 3, 48, u8::MAX]),
            gap => Rgba([grey, grey, grey.saturating_add(gap.saturating_mul(32)), u8::MAX]),
        }
    })
}

fn cross(image: &mut RgbaImage, [x, y]: [u32; 2]) {
    for (across, down) in (-4..=4).flat_map(|step| [(step, 0), (0, step)]) {
        if let Some(pixel) = image.get_pixel_mut_checked(x.wrapping_add_signed(across), y.wrapping_add_signed(down)) {
            *pixel = Rgba([u8::MAX, 0, u8::MAX, u8::MAX]);
        }
    }
}

/// The most by which a channel differs.
pub fn gap(a: &[u8], b: &[u8]) -> u8 {
    std::iter::zip(a, b).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
}
