//! Checks a scene as written, and reads the files that it names.

use std::sync::Arc;

use indexmap::IndexMap;

use super::reader::Reader;
use super::{Color, Column, Fog, Geometry, Instances, Light, LightKind, Listed, Mesh, Object, Scene, Solid, SolidKind};
use super::{Transform, Vertices, model, uniforms};
use crate::base::config::{At, Either, Table};
use crate::base::diagnostic::{Code, Diagnostic, Result};
use crate::base::files::Files;
use crate::base::limits;
use crate::base::source::{Source, Span};
use crate::base::suggest::{did_you_mean, listed};
use crate::base::variant::Settings;
use crate::library::Kind;
use crate::project::Material;
use crate::project::scene::{self as written, Value};

const DEFAULT_SIZE: [u32; 2] = [256, 256];
const WHITE: Color = Color::Linear([1.0; 3]);

impl Scene {
    /// `span` is the scene's name in `source`, and `material` finds a material or says why it cannot.
    pub fn load(
        span: Span,
        file: &written::Scene,
        source: &Arc<Source>,
        files: &Files,
        material: &dyn Fn(&str) -> Result<Arc<Material>>,
    ) -> Result<Scene> {
        let reader = Reader::new(source, files);
        if let Some(light) = file.lights.get(limits::SCENE_LIGHTS) {
            let message = format!("this light takes the scene past the limit of {} lights", limits::SCENE_LIGHTS);
            return Err(Diagnostic::new(Code::Limit, message).at(light.span(source)).into());
        }
        let (mut meshes, mut vertices) = (Vec::new(), 0.0);
        for mesh in &file.meshes {
            let material = material(&mesh.material).map_err(|error| error.at(&mesh.material.span(source)))?;
            let mesh = reader.mesh(mesh, &material)?;
            vertices += mesh.geometry.vertex_count();
            if vertices > limits::VERTICES as f64 {
                let message = format!("this mesh takes the scene past the limit of {} vertices", limits::VERTICES);
                return Err(Diagnostic::new(Code::Limit, message).at(mesh.span).into());
            }
            meshes.push(mesh);
        }
        uniforms::fill_gaps(&mut meshes);
        let environment = reader.optional("environment", &file.environment)?;
        environment.as_ref().map(|environment| environment.texture()).transpose()?;
        Ok(Scene {
            span,
            size: file.size.as_ref().map_or(Ok(DEFAULT_SIZE), |size| reader.size(size))?,
            background: reader.color("background", &file.background, Color::Hex(0))?,
            camera: file.camera.as_ref().map_or(Ok(Default::default()), |camera| reader.camera(camera))?,
            fog: file.fog.as_ref().map(|fog| reader.fog(fog)).transpose()?,
            environment,
            renderer: reader.properties(&file.renderer)?,
            lights: file.lights.iter().map(|light| reader.light(light)).collect::<Result<_>>()?,
            meshes,
            images: reader.images(),
        })
    }
}

impl Reader<'_> {
    fn size(&self, size: &At<[u32; 2]>) -> Result<[u32; 2]> {
        if size.contains(&0) {
            return Err(self.fault(size, "a picture must be at least one pixel wide and high").into());
        } else if size.iter().any(|side| *side > limits::PICTURE_SIDE) {
            let message = format!("this is larger than the limit of {} pixels a side", limits::PICTURE_SIDE);
            return Err(Diagnostic::new(Code::Limit, message).at(size.span(self.source)).into());
        }
        Ok(size.value)
    }

    fn camera(&self, camera: &At<written::Camera>) -> Result<written::Camera> {
        let numbers = [camera.position, camera.look_at, [camera.fov, camera.near, camera.far]];
        let rules = [
            (numbers.as_flattened().iter().all(|number| number.is_finite()), "a camera takes finite numbers"),
            (camera.fov > 0.0 && camera.fov < 180.0, "`fov` must be between 0 and 180 degrees"),
            (camera.near > 0.0 && camera.near < camera.far, "`near` must be above zero and below `far`"),
            (camera.position != camera.look_at, "the camera cannot look at its own position"),
        ];
        match rules.into_iter().find(|(holds, _)| !holds) {
            Some((_, message)) => Err(self.fault(camera, message).into()),
            None => Ok(camera.value),
        }
    }

    fn color(&self, name: &str, value: &Option<At<Value>>, default: Color) -> Result<Color> {
        self.optional(name, value)?.map_or(Ok(default), |color| color.color())
    }

    fn fog(&self, fog: &At<written::Fog>) -> Result<Fog> {
        let color = self.color("color", &fog.color, WHITE)?;
        match (fog.density, fog.near, fog.far) {
            _ if [fog.density, fog.near, fog.far].iter().flatten().any(|number| !number.is_finite()) => {
                Err(self.fault(fog, "fog takes finite numbers").into())
            }
            (None, near, far) => Ok(Fog::Linear { color, near: near.unwrap_or(1.0), far: far.unwrap_or(1000.0) }),
            (Some(density), None, None) => Ok(Fog::Exponential { color, density }),
            _ => Err(self.fault(fog, "fog has `near` and `far`, or `density`, not both").into()),
        }
    }

    fn light(&self, light: &At<Table<At<Value>>>) -> Result<Light> {
        const KINDS: [(&str, LightKind); 8] = [
            ("ambient", LightKind::Ambient),
            ("hemisphere", LightKind::Hemisphere),
            ("directional", LightKind::Directional),
            ("point", LightKind::Point),
            ("spot", LightKind::Spot),
            ("rectArea", LightKind::RectArea),
            ("sun", LightKind::Sun),
            ("probe", LightKind::Probe),
        ];
        let mut properties = self.properties(light)?;
        let Some(kind) = properties.shift_remove("type") else {
            let help = format!("the types are {}", listed(KINDS.map(|(name, _)| name)));
            return Err(self.fault(light, "a light needs a `type`").help(help).into());
        };
        let mut point = |key| properties.shift_remove(key).map(|point| point.numbers()).transpose();
        let (position, target) = (point("position")?, point("target")?);
        Ok(Light { kind: kind.choice(&KINDS)?, span: kind.span, position, target, properties })
    }

    fn mesh(&self, mesh: &At<written::Mesh>, material: &Material) -> Result<Mesh> {
        let base = self.base(mesh, material)?;
        let object =
            mesh.object.unwrap_or(match base.as_deref().and_then(crate::library::base).map(|base| base.object) {
                Some("Points") => Object::Points,
                Some("Line") => Object::Line,
                Some("Sprite") => Object::Sprite,
                _ => Object::Mesh,
            });
        if mesh.instances.is_some() && object != Object::Mesh {
            let message = format!("only a `Mesh` can have instances, and this is drawn as `{object:?}`");
            return Err(self.fault(&mesh.material, message).into());
        }
        let mut attributes = IndexMap::new();
        for (name, values) in &mesh.attributes {
            let values = self.numbers(name, values)?.into();
            attributes.insert(name.to_string(), Listed { values, span: name.span(self.source) });
        }
        let mut properties = mesh.properties.clone();
        let defines = properties.shift_remove("defines");
        let (uniforms, uniform_places) = uniforms::read(self, &mesh.uniforms, &material.patches.declarations)?;
        Ok(Mesh {
            span: mesh.material.span(self.source),
            material: material.name.clone(),
            base,
            defines: defines.map_or(Ok(Settings::new()), |defines| self.defines(&defines))?,
            object,
            geometry: self.geometry(mesh, object, &mut attributes)?,
            attributes,
            transform: self.transform([&mesh.position, &mesh.rotation, &mesh.scale].map(Option::as_ref))?,
            cast_shadow: mesh.cast_shadow,
            receive_shadow: mesh.receive_shadow,
            properties: self.properties(&properties)?,
            uniforms,
            uniform_places,
            instances: mesh.instances.as_deref().map(|instances| self.instances(instances)).transpose()?,
        })
    }

    fn base(&self, mesh: &written::Mesh, material: &Material) -> Result<Option<String>> {
        let mut bases = material.kinds.iter().filter_map(|(kind, _)| match kind {
            Kind::Base(base) => Some(base.as_str()),
            Kind::Own { .. } => None,
        });
        match &mesh.base {
            Some(base) if bases.clone().any(|known| known == base.value) => Ok(Some(base.to_string())),
            Some(base) => {
                let fault = self.fault(base, format!("material `{}` has no base `{base}`", material.name));
                Err(fault.maybe_help(did_you_mean(base, bases)).into())
            }
            None => Ok(bases.next().map(str::to_owned)),
        }
    }

    fn defines(&self, defines: &At<Value>) -> Result<Settings> {
        let Value::Table(table) = &defines.value else {
            return Err(self.fault(defines, "`defines` must be a table, such as `{ WIND = true }`").into());
        };
        let define = |(name, value): (&At<String>, &At<Value>)| match &value.value {
            Value::Bare(setting) => {
                crate::patch::check_name(name, self.source).map(|()| (name.to_string(), setting.clone()))
            }
            _ => Err(self.fault(value, "a define is a boolean, a number or a string").into()),
        };
        table.iter().map(define).collect()
    }

    fn geometry(
        &self,
        mesh: &written::Mesh,
        object: Object,
        attributes: &mut IndexMap<String, Listed>,
    ) -> Result<Geometry> {
        match (&mesh.geometry, attributes.shift_remove("position")) {
            (Some(geometry), Some(_)) => {
                Err(self.fault(geometry, "a mesh has a `geometry` or a `position` attribute, not both").into())
            }
            (None, Some(Listed { values, span })) if values.is_empty() || values.len() % 3 != 0 => {
                let message = format!("`position` takes three numbers for each vertex, and has {}", values.len());
                Err(Diagnostic::new(Code::Config, message).at(span).into())
            }
            (None, Some(Listed { values, .. })) => {
                let attributes = [("position".to_owned(), Column { values, width: 3 })].into();
                Ok(Geometry::Vertices(Vertices { attributes, indices: None }))
            }
            (Some(geometry), None) => {
                let read = match &geometry.value {
                    Either::Short(path) => {
                        model::read(&self.source.sibling(path), object, self.files).map(Geometry::Vertices)
                    }
                    Either::Table(solid) => solid.check().map(|()| Geometry::Solid(solid.clone())),
                };
                read.map_err(|error| error.at(&geometry.span(self.source)))
            }
            (None, None) if object == Object::Sprite => {
                Ok(Geometry::Solid(Solid { kind: SolidKind::Plane, args: Vec::new() }))
            }
            (None, None) => {
                let fault = self.fault(&mesh.material, "this mesh has no `geometry`");
                Err(fault.help("add `geometry = { type = \"sphere\" }`, or list `position` in `attributes`").into())
            }
        }
    }

    fn transform(&self, [position, rotation, scale]: [Option<&At<Value>>; 3]) -> Result<Transform> {
        let vector =
            |name, value: Option<&At<Value>>| value.map_or(Ok([0.0; 3]), |value| self.named(name, value)?.numbers());
        let scale = match scale.map(|scale| self.named("scale", scale)).transpose()? {
            Some(scale) => scale.number().map(|factor| [factor; 3]).or_else(|_| scale.numbers())?,
            None => [1.0; 3],
        };
        Ok(Transform { position: vector("position", position)?, rotation: vector("rotation", rotation)?, scale })
    }

    fn instances(&self, instances: &[Table<At<Value>>]) -> Result<Instances> {
        const PLACEMENT: [&str; 3] = ["position", "rotation", "scale"];
        let (mut transforms, mut colors) = (Vec::new(), None);
        let mut columns = IndexMap::<&At<String>, (Vec<f64>, usize)>::new();
        for (index, instance) in instances.iter().enumerate() {
            transforms.push(self.transform(PLACEMENT.map(|key| instance.get(key)))?);
            for (name, value) in instance.iter().filter(|(name, _)| !PLACEMENT.contains(&name.as_str())) {
                if name.value == "color" {
                    colors.get_or_insert_with(|| vec![WHITE; instances.len()])[index] =
                        self.named(name, value)?.color()?;
                    continue;
                }
                let numbers = self.numbers(name, value)?;
                if !(1..=16).contains(&numbers.len()) {
                    return Err(self.fault(value, "an attribute has from 1 to 16 numbers").into());
                }
                let blank = || (vec![0.0; numbers.len() * instances.len()], numbers.len());
                let (values, width) = columns.entry(name).or_insert_with(blank);
                if numbers.len() != *width {
                    let message =
                        format!("`{name}` has {} numbers here, and {width} in an earlier instance", numbers.len());
                    return Err(self.fault(value, message).into());
                }
                values[index * *width..][..*width].copy_from_slice(&numbers);
            }
        }
        Ok(Instances {
            transforms,
            colors,
            places: columns.keys().map(|name| (name.to_string(), name.span(self.source))).collect(),
            attributes: columns
                .into_iter()
                .map(|(name, (values, width))| (name.to_string(), Column { values: values.into(), width }))
                .collect(),
        })
    }
}
