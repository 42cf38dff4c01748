//! Builds the frame of a scene, as three.js r188 would draw it with the folder's programs.

mod keys;
mod lights;
mod material;
mod state;
mod textures;

use glam::{DMat3, DMat4, DVec3};
use rustc_hash::FxHashMap;

use self::lights::Lights;
use self::material::Material;
use self::textures::Textures;
use crate::base::diagnostic::{Code, Diagnostic, Error, Result};
use crate::base::source::Span;
use crate::base::variant::{Setting, Settings};
use crate::library::folder::Folder;
use crate::library::{Kind, Pass, Setup};
use crate::render::Shaders;
use crate::render::frame::{Attribute, Clear, Draw, Frame, Primitive, Step};
use crate::render::scene::{Camera, Color, Column, Fog, Mesh, Object, Scene, Vertices};

type Uniforms = FxHashMap<String, Vec<f64>>;

pub fn build(folder: &Folder, scene: &Scene, shaders: &dyn Shaders) -> Result<Frame> {
    let world = World::new(folder, scene)?;
    let mut frame = Frame::new(scene.size);
    let [red, green, blue] = world.for_output(scene.background);
    let (color, target) = (Some([red, green, blue, 1.0]), frame.canvas.clone());
    frame.steps.push(Step::Clear(Clear { target, scissor: None, color, depth: Some(1.0), stencil: Some(0) }));

    let mut textures = Textures::new(folder);
    let mut queue = Vec::new();
    for mesh in &scene.meshes {
        queue.extend(world.draws(mesh, shaders, &mut textures, &mut frame)?);
    }
    // Opaque meshes keep their order. See-through ones follow, the farthest first.
    queue.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    frame.steps.extend(queue.into_iter().map(|(_, draw)| Step::Draw(Box::new(draw))));
    Ok(frame)
}

/// What all the meshes of a scene share.
struct World<'a> {
    folder: &'a Folder,
    scene: &'a Scene,
    view: DMat4,
    lights: Lights,
    /// The features that the scene's `renderer` table sets.
    renderer: Settings,
}

impl<'a> World<'a> {
    fn new(folder: &'a Folder, scene: &'a Scene) -> Result<Self> {
        if let Some(environment) = &scene.environment {
            return Err(unsupported(folder, "an environment", &environment.key));
        }
        let any_material = Kind::Own { lights: false, fog: false, raw: false };
        let mut renderer = Settings::new();
        for (key, property) in &scene.renderer {
            let Some(feature) = folder.manifest.feature(&any_material, key) else {
                return Err(unsupported(folder, &format!("with the renderer's `{key}`"), &property.key));
            };
            renderer.insert(key.clone(), material::setting(key, feature, property)?);
        }
        let view = view_matrix(&scene.camera);
        Ok(World { folder, scene, view, lights: Lights::new(folder, &scene.lights, view)?, renderer })
    }

    /// The draws of one mesh, each with a distance by which it is sorted.
    fn draws(
        &self,
        mesh: &Mesh,
        shaders: &dyn Shaders,
        textures: &mut Textures,
        frame: &mut Frame,
    ) -> Result<Vec<(f64, Draw)>> {
        let primitive = match mesh.object {
            Object::Mesh => Primitive::Triangles,
            Object::Points => Primitive::Points,
            Object::Line => Primitive::LineStrip,
            Object::LineSegments => Primitive::Lines,
            Object::Sprite => return Err(unsupported(self.folder, "a sprite", &mesh.span)),
        };
        let subject = shaders.subject(mesh, Pass::Color).expect("every mesh has a colour pass");
        let vertices = mesh.vertices()?;
        let mut material = Material::new(self, &subject.kind, mesh, &vertices)?;
        let samplers = textures.bind(&material.textures, &mut material.uniforms, frame)?;
        let model = mesh.transform.matrix();
        let mut uniforms = self.uniforms(&subject.kind, model);
        uniforms.extend(material.uniforms);

        let distance = match material.state.transparent {
            true => -(self.view * model).transform_point3(centre(mesh, &vertices)).z,
            false => f64::INFINITY,
        };
        let mut draws = Vec::new();
        let setups =
            if material.state.visible { self.folder.setups_of(&subject, &material.variant) } else { Vec::new() };
        for setup in setups {
            let setup = Setup { points: primitive == Primitive::Points, ..setup };
            let draw = Draw {
                program: shaders.program(mesh, Pass::Color, &setup)?,
                target: frame.canvas.clone(),
                viewport: self.scene.size.into(),
                scissor: None,
                state: material.state.for_draw(setup.side, model.determinant() < 0.0),
                primitive,
                indices: vertices.indices.clone(),
                range: 0..vertices.indices.as_ref().map_or(vertices.count(), |indices| indices.len()) as u32,
                instances: mesh.instances.as_ref().map_or(1, |instances| instances.transforms.len() as u32),
                attributes: attributes(mesh, &vertices),
                uniforms: uniforms.clone(),
                textures: samplers.clone(),
            };
            draws.push((distance, draw));
        }
        Ok(draws)
    }

    /// The uniforms that do not come from the material.
    fn uniforms(&self, kind: &Kind, model: DMat4) -> Uniforms {
        let Camera { position, fov, near, far, .. } = self.scene.camera;
        let [width, height] = self.scene.size.map(f64::from);
        let projection = glam::dcamera::rh::proj::opengl::perspective(fov.to_radians(), width / height, near, far);
        let model_view = self.view * model;
        let normal = DMat3::from_mat4(model_view).inverse_or_zero().transpose();
        let mut named = vec![
            ("modelMatrix", model.to_cols_array().to_vec()),
            ("viewMatrix", self.view.to_cols_array().to_vec()),
            ("modelViewMatrix", model_view.to_cols_array().to_vec()),
            ("projectionMatrix", projection.to_cols_array().to_vec()),
            ("normalMatrix", normal.to_cols_array().to_vec()),
            ("cameraPosition", position.to_vec()),
        ];
        match self.scene.fog {
            _ if !kind.takes_fog() => {}
            Some(Fog::Linear { color, near, far }) => {
                named.extend([
                    ("fogColor", self.for_output(color).into()),
                    ("fogNear", vec![near]),
                    ("fogFar", vec![far]),
                ]);
            }
            Some(Fog::Exponential { color, density }) => {
                named.extend([("fogColor", self.for_output(color).into()), ("fogDensity", vec![density])]);
            }
            None => {}
        }
        let mut uniforms: Uniforms = named.into_iter().map(|(name, value)| (name.into(), value)).collect();
        if !matches!(kind, Kind::Own { lights: false, .. }) {
            uniforms.extend(self.lights.uniforms.clone());
        }
        uniforms
    }

    /// A colour that reaches the picture without passing through a program's own conversion.
    fn for_output(&self, color: Color) -> [f64; 3] {
        let linear = self.renderer.get("outputColorSpace") == Some(&Setting::Text("LinearSRGBColorSpace".into()));
        color.linear().map(|light| match light {
            _ if linear => light,
            ..0.0031308 => 12.92 * light,
            _ => 1.055 * light.powf(1.0 / 2.4) - 0.055,
        })
    }
}

fn unsupported(folder: &Folder, what: &str, span: &Span) -> Error {
    Diagnostic::new(Code::Render, format!("{} cannot draw {what}", folder.name))
        .at(span.clone())
        .help("three.js can: set `library = \"three\"`, or pass `--library three`")
        .into()
}

fn view_matrix(camera: &Camera) -> DMat4 {
    let eye = DVec3::from(camera.position);
    let back = (eye - DVec3::from(camera.look_at)).normalize_or(DVec3::Z);
    // Looking straight up or down, +X is still to the right.
    let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
    DMat4::from_mat3_translation(DMat3::from_cols(right, back.cross(right), back), eye).inverse()
}

fn attributes(mesh: &Mesh, vertices: &Vertices) -> FxHashMap<String, Attribute> {
    let mut attributes: FxHashMap<_, _> =
        vertices.attributes.iter().map(|(name, column)| (name.clone(), column.attribute(false))).collect();
    if let Some(instances) = &mesh.instances {
        let mut add = |name: &str, column: &Column| attributes.insert(name.into(), column.attribute(true));
        let matrices = instances.transforms.iter().flat_map(|transform| transform.matrix().to_cols_array());
        add("instanceMatrix", &Column { values: matrices.collect(), width: 16 });
        if let Some(colors) = &instances.colors {
            add(
                "instanceColor",
                &Column { values: colors.iter().flat_map(|color| color.linear()).collect(), width: 3 },
            );
        }
        for (name, column) in &instances.attributes {
            add(name, column);
        }
    }
    attributes
}

/// The middle of a mesh in its own space: that of its vertices, or of its instances.
fn centre(mesh: &Mesh, vertices: &Vertices) -> DVec3 {
    fn middle(points: impl Iterator<Item = DVec3>) -> DVec3 {
        let bounds = points.map(|point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        bounds.map_or(DVec3::ZERO, |(low, high)| low.midpoint(high))
    }
    let one = middle(vertices.attributes["position"].values.chunks_exact(3).map(DVec3::from_slice));
    let Some(instances) = &mesh.instances else { return one };
    middle(instances.transforms.iter().map(|transform| transform.matrix().transform_point3(one)))
}
