//! Makes a frame by letting three.js draw a scene and recording what it asks of WebGL.
//!
//! `js/` builds the scene and passes each GL call to the [`Recorder`]. The project's materials have
//! markers for shaders, from which a setup is read as for any variant. three.js's own come whole.

mod call;
mod recorder;
mod reflection;
mod state;
mod textures;
mod vertices;

use std::sync::{Arc, Mutex};

use include_dir::include_dir;
use indexmap::IndexMap;
use rquickjs::function::Rest;
use rquickjs::{Coerced, Ctx, Function, Object, Promise};
use serde_json::json;

use self::call::{Argument, Call, Handle, Names};
use self::recorder::Recorder;
use crate::base::diagnostic::{Code, Error, Result};
use crate::base::source::Span;
use crate::base::stage::Stages;
use crate::library::Pass;
use crate::library::three::Three;
use crate::library::three::ask::{Marker, defines_json, kind_json, to_js};
use crate::library::three::package::Scripts;
use crate::library::three::sandbox::{Host, import};
use crate::render::Shaders;
use crate::render::frame::Frame;
use crate::render::scene::{self, Properties, PropertyValue, Scene, Uniform};

static SCRIPTS: Scripts =
    Scripts { folder: "render/record/three/js", files: include_dir!("$CARGO_MANIFEST_DIR/src/render/record/three/js") };

/// What the functions that the script calls have in common.
struct Session {
    scene: Scene,
    shaders: Arc<dyn Shaders>,
    /// The programs that markers stand for, by the number that ends the fragment stage's.
    grafts: Vec<Graft>,
    recorder: Recorder,
    /// The first error. three.js catches some of those that are thrown at it.
    error: Option<Error>,
    /// Where in the scene the script's own error is.
    blamed: Option<Span>,
}

struct Graft {
    /// The first mesh that is drawn with it.
    mesh: usize,
    pass: Pass,
    marker: Marker,
}

pub fn record(three: &Three, scene: &Scene, shaders: &Arc<dyn Shaders>) -> Result<Frame> {
    let asker = &three.asker;
    let mut grafts = IndexMap::new();
    let mut by_mesh = vec![json!({}); scene.meshes.len()];
    for (index, mesh) in scene.meshes.iter().enumerate() {
        for pass in [Pass::Color, Pass::Depth, Pass::Distance] {
            let Some(subject) = shaders.subject(mesh, pass) else { continue };
            let (kind, defines) = (kind_json(&subject.kind), defines_json(&subject.defines));
            let graft = Graft { mesh: index, pass, marker: asker.marker(&subject)? };
            let is_points = mesh.object == scene::Object::Points;
            let entry = grafts.entry((&mesh.material, &mesh.base, is_points, pass, defines.to_string()));
            let number = entry.index();
            let markers = entry.or_insert(graft).marker.body(number);
            let pass = pass.shadow_program().unwrap_or("color");
            by_mesh[index][pass] = json!({ "kind": kind, "defines": defines, "markers": markers });
        }
    }

    let (grafts, recorder) = (grafts.into_values().collect(), Recorder::new(scene));
    let session =
        Session { scene: scene.clone(), shaders: shaders.clone(), grafts, recorder, error: None, blamed: None };
    let shared = Shared(Arc::new(Mutex::new(Some(session))));
    let canvas = asker.engines.whole.for_scene(|engine| {
        engine.run(|ctx| {
            let exports = import(ctx, &three.package.serve(&SCRIPTS))?;
            let names = exports.get::<_, Object>("GL")?.props().map(|entry| entry.map(|(name, value)| (value, name)));
            let host = shared.host(ctx, &engine.host(), names.collect::<rquickjs::Result<_>>()?)?;
            let description = to_js(ctx, scene)?;
            exports.get::<_, Function>("loadLights")?.call::<_, Promise>((description.clone(),))?.finish::<()>()?;
            let arguments = (host, description, to_js(ctx, &by_mesh)?);
            let canvas: Object = exports.get::<_, Function>("record")?.call(arguments)?;
            Ok((canvas.get::<_, Coerced<bool>>("alpha")?.0, canvas.get::<_, Coerced<bool>>("stencil")?.0))
        })
    });

    let Session { recorder, error, blamed, .. } = shared.0.lock().unwrap().take().expect("only this ends a session");
    let canvas = canvas.map_err(|failure| failure.or(Code::Render, "three.js cannot draw this scene"));
    let (has_alpha, has_stencil) =
        error.map_or(canvas, Err).map_err(|error| error.at(blamed.as_ref().unwrap_or(&scene.span)))?;
    Ok(recorder.finish(has_alpha, has_stencil))
}

/// A session until its frame is done. The engine may keep its functions for longer.
#[derive(Clone)]
struct Shared(Arc<Mutex<Option<Session>>>);

impl Shared {
    /// The `Host` of `js/recorder.js`.
    fn host<'js>(&self, ctx: &Ctx<'js>, host: &Host, names: Names) -> rquickjs::Result<Object<'js>> {
        let functions = Object::new(ctx.clone())?;
        let (shared, engine) = (self.clone(), host.clone());
        let call = move |ctx: Ctx<'js>, method: String, Rest(arguments): Rest<Argument>| {
            let call = Call { method: &method, arguments: &arguments, names: &names };
            engine.work(&ctx, || shared.with(|session| session.recorder.call(&call)))
        };
        functions.set("call", Function::new(ctx.clone(), call)?)?;

        let (shared, engine) = (self.clone(), host.clone());
        let link = move |ctx: Ctx<'js>, handle: Handle, vertex: String, fragment: String| {
            let linked = engine.work(&ctx, || shared.with(|session| session.link(handle, Stages { vertex, fragment })));
            to_js(&ctx, &linked?)
        };
        functions.set("link", Function::new(ctx.clone(), link)?)?;

        let shared = self.clone();
        let blame = move |path: Vec<Coerced<String>>, is_key: bool| {
            if let Some(session) = &mut *shared.0.lock().unwrap() {
                let path: Vec<_> = path.iter().map(|part| part.as_str()).collect();
                session.blamed = locate(&session.scene, &path, is_key).cloned();
            }
        };
        functions.set("blame", Function::new(ctx.clone(), blame)?)?;
        Ok(functions)
    }

    fn with<T: Default>(&self, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let Some(session) = &mut *self.0.lock().unwrap() else { return Ok(T::default()) };
        work(session).inspect_err(|error| _ = session.error.get_or_insert_with(|| error.clone()))
    }
}

impl Session {
    /// Gets the program that three.js has linked, and describes it.
    fn link(&mut self, handle: Handle, text: Stages<String>) -> Result<serde_json::Value> {
        let (program, mesh) = match Marker::number(&text).and_then(|number| self.grafts.get(number)) {
            Some(Graft { mesh, pass, marker }) => {
                let mesh = &self.scene.meshes[*mesh];
                let setup = marker.read(text, None, mesh.object == scene::Object::Points)?;
                (self.shaders.program(mesh, *pass, &setup)?, Some(mesh))
            }
            None => (self.shaders.library_program(text.as_ref().map(String::as_str))?, None),
        };
        let description = reflection::describe(&program.interface, mesh);
        self.recorder.link(handle, program);
        Ok(description)
    }
}

/// The place of the key or value at a `Path` of `js/properties.js`.
fn locate<'a>(scene: &'a Scene, path: &[&str], is_key: bool) -> Option<&'a Span> {
    let mesh = |index: &str| scene.meshes.get(index.parse::<usize>().ok()?);
    let (mut span, mut table, keys): (_, Option<&Properties>, _) = match path {
        ["renderer", keys @ ..] => (&scene.span, Some(&scene.renderer), keys),
        ["environment", keys @ ..] => {
            let environment = scene.environment.as_ref()?;
            (&environment.key, Some(&environment.texture().ok()?.properties), keys)
        }
        ["lights", index, keys @ ..] => {
            let light = scene.lights.get(index.parse::<usize>().ok()?)?;
            (&light.span, Some(&light.properties), keys)
        }
        ["meshes", index, keys @ ..] => (&mesh(index)?.span, Some(&mesh(index)?.properties), keys),
        ["attributes", index, name] => return Some(&mesh(index)?.attributes.get(*name)?.span),
        ["uniforms", index, name, keys @ ..] => match mesh(index)?.uniforms.get(*name)? {
            Uniform::Texture(texture) => (&mesh(index)?.span, Some(&texture.properties), keys),
            _ => return None,
        },
        _ => return None,
    };
    for key in keys {
        let property = table?.get(*key)?;
        span = if is_key { &property.key } else { &property.span };
        table = match &property.value {
            PropertyValue::Table(table) => Some(table),
            PropertyValue::Texture(texture) => Some(&texture.properties),
            _ => None,
        };
    }
    Some(span)
}
