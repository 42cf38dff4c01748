//! Drawing scenes from a user's tests.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use image::RgbaImage;

use super::{Project, Report};
use crate::base::diagnostic::Error;
use crate::base::files::Files;
use crate::base::threads;
use crate::driver::scenes;
use crate::render::files::{self, Png};
use crate::render::renderer::{Patching, Plan};
use crate::render::{Renderer, Via, compare};

impl Project {
    /// Draws with another translation than WGSL.
    #[must_use]
    pub fn via(mut self, via: Via) -> Project {
        self.via = via;
        self
    }

    /// Draws one scene, or a default preview if `scene` is the name of a material. It writes nothing, and
    /// leaves the scene's `expect` and `golden` to [`Picture::check`].
    ///
    /// ```
    /// let project = shadergraft::Project::open("fixtures/instance-color")?;
    /// let picture = project.render("branches")?;
    /// picture.check()?;
    /// assert_eq!(picture.pixel(0, 0)[3], 255);
    ///
    /// // The scene tests the patch: without it, the expected colours are not there.
    /// assert!(project.render_stock("branches")?.check().is_err());
    /// # Ok::<(), shadergraft::Error>(())
    /// ```
    pub fn render(&self, scene: &str) -> Result<Picture, Error> {
        self.draw(scene, &Patching::All)
    }

    /// The same as [`Project::render`], with no patches and none of the library's chunks overridden.
    pub fn render_stock(&self, scene: &str) -> Result<Picture, Error> {
        self.draw(scene, &Patching::Stock)
    }

    /// Does what `shadergraft render --out OUT` does: draws and checks every scene, and writes the pictures
    /// and the HTML report.
    pub fn render_all(&self, out: impl AsRef<Path>) -> Result<Report, Error> {
        let out = out.as_ref();
        let rendered = threads::run(|| {
            let renderer = self.renderer()?;
            scenes::render(&renderer, &renderer.names(), out, false)
        })?;
        super::conclude(rendered.report, &self.job)
    }

    fn draw(&self, scene: &str, patching: &Patching) -> Result<Picture, Error> {
        threads::run(|| {
            let renderer = self.renderer()?;
            let plan = renderer.plan(scene)?;
            let drawn = renderer.draw(&renderer.load(&plan)?, patching)?;
            Error::unless_empty(drawn.faults)?;
            Ok(Picture { image: drawn.picture, plan: Arc::new(plan), files: renderer.project.files })
        })
    }

    fn renderer(&self) -> Result<Renderer, Error> {
        let library = self.job.libraries.first().map(AsRef::as_ref);
        Renderer::new(self.project.clone(), |project| self.session().catalog(project, library), self.via)
    }
}

/// A drawn scene. Two pictures are equal if their pixels are.
#[derive(Clone)]
pub struct Picture {
    image: RgbaImage,
    plan: Arc<Plan>,
    files: Files,
}

impl Picture {
    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.image.width()
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.image.height()
    }

    /// The red, green, blue and alpha of a pixel, counted from the top left.
    ///
    /// # Panics
    ///
    /// If the pixel is outside the picture.
    #[track_caller]
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.image.get_pixel(x, y).0
    }

    /// Four bytes for each pixel, row by row from the top.
    pub fn rgba(&self) -> &[u8] {
        &self.image
    }

    /// Fails with `pixel-mismatch` unless the picture meets its scene's `expect` and `golden`.
    pub fn check(&self) -> Result<(), Error> {
        Error::unless_empty(compare::judge(&self.image, &self.plan, &self.files).faults)
    }

    /// Writes the picture as a PNG file, over any file at `path`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        files::replace(path.as_ref(), &Png::new(&self.image).bytes)
    }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Picture) -> bool {
        self.image == other.image
    }
}

impl Eq for Picture {}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Picture").field("scene", &self.plan.name).field("size", &self.image.dimensions()).finish()
    }
}
