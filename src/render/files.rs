//! Writes pictures and the report, and never over a file that `render` did not make.
//!
//! Each file says in its first bytes that it is shadergraft's, so no list of them has to be kept.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use image::RgbaImage;

use super::report;
use crate::base::diagnostic::{Code, Diagnostic, Result};

const SOFTWARE: (&str, &str) = ("Software", "shadergraft");

/// An encoded picture.
pub struct Png {
    pub size: [u32; 2],
    pub bytes: Vec<u8>,
}

impl Png {
    pub fn new(picture: &RgbaImage) -> Png {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        let written = encoder.add_text_chunk(SOFTWARE.0.into(), SOFTWARE.1.into()).and_then(|()| {
            let mut writer = encoder.write_header()?;
            writer.write_image_data(picture)?;
            writer.finish()
        });
        written.expect("a picture has pixels, and memory takes any bytes");
        Png { size: picture.dimensions().into(), bytes }
    }
}

/// Writes a file of the output folder.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    if is_ours(path)? == Some(false) {
        let message = format!("`{}` is in the way, and `render` did not make it", path.display());
        return Err(Diagnostic::new(Code::WouldOverwrite, message)
            .help("move it, or pass `--out` another folder")
            .into());
    }
    replace(path, bytes)
}

/// Writes a file whole or not at all, whatever was there.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let write = || {
        std::fs::create_dir_all(folder)?;
        // A temporary folder, because a temporary file could be read by its owner alone.
        let staging = tempfile::tempdir_in(Path::new(".").join(folder))?;
        let staged = staging.path().join("staged");
        std::fs::write(&staged, bytes)?;
        std::fs::rename(staged, path)
    };
    write().map_err(|error| Diagnostic::io("write", path, &error).into())
}

/// Removes what an earlier run left under a name that this run does not write.
pub fn remove_stale(path: &Path) -> Result<()> {
    match is_ours(path)? {
        Some(true) => std::fs::remove_file(path).map_err(|error| Diagnostic::io("remove", path, &error).into()),
        _ => Ok(()),
    }
}

/// `None` if there is no such file.
fn is_ours(path: &Path) -> Result<Option<bool>> {
    let mut start = Vec::new();
    match File::open(path).and_then(|file| file.take(report::HEAD.len() as u64).read_to_end(&mut start)) {
        Ok(_) => {
            let signature = format!("tEXt{}\0{}", SOFTWARE.0, SOFTWARE.1);
            Ok(Some(start == report::HEAD.as_bytes() || memchr::memmem::find(&start, signature.as_bytes()).is_some()))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Diagnostic::io("write", path, &error).into()),
    }
}
