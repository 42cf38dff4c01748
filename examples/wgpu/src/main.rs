//! Draws a marble to a PNG file, with shaders that `build.rs` patched. shadergraft is not linked in.

mod manifest;

use std::error::Error;
use std::f32::consts::{PI, TAU};

use glam::{Mat3, Mat4, Vec3};
use manifest::{Manifest, Program};
use pollster::block_on;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

const MANIFEST: &str = include_str!(concat!(env!("OUT_DIR"), "/manifest.json"));
const VERTEX: &str = include_str!(concat!(env!("OUT_DIR"), "/marble/standard-dirLights1.vert.wgsl"));
const FRAGMENT: &str = include_str!(concat!(env!("OUT_DIR"), "/marble/standard-dirLights1.frag.wgsl"));

/// A multiple of 64, so that the rows that are read back have no padding.
const SIZE: u32 = 512;
/// Not the sRGB format, because the shader does that conversion itself.
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or("marble.png".into());
    let manifest: Manifest = serde_json::from_str(MANIFEST)?;

    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle().with_env());
    let adapter = block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = block_on(adapter.request_device(&Default::default()))?;
    let picture = draw(&device, &queue, &manifest.programs[0]);
    image::save_buffer(&path, &read(&device, &queue, &picture)?, SIZE, SIZE, image::ColorType::Rgba8)?;
    println!("wrote {path}");
    Ok(())
}

/// The camera, the light and the material, by the names that `docs/reference/chunk-folders.md` lists.
fn uniforms() -> Vec<(&'static str, Vec<Vec<f32>>)> {
    let model_view = Mat4::from_translation(Vec3::new(0.0, 0.0, -4.0)) * Mat4::from_rotation_x(0.5);
    // The shaders expect OpenGL's clip space, and convert it to wgpu's.
    let projection = glam::camera::rh::proj::opengl::perspective(0.6, 1.0, 0.1, 10.0);
    let normal = Mat3::from_mat4(model_view).inverse().transpose();
    vec![
        ("modelViewMatrix", model_view.to_cols_array_2d().map(Vec::from).into()),
        ("projectionMatrix", projection.to_cols_array_2d().map(Vec::from).into()),
        ("normalMatrix", normal.to_cols_array_2d().map(Vec::from).into()),
        ("ambientLightColor", vec![vec![0.4, 0.4, 0.5]]),
        ("directionalLights[0].color", vec![vec![2.6, 2.6, 2.6]]),
        ("directionalLights[0].direction", vec![vec![-0.48, 0.6, 0.64]]),
        ("diffuse", vec![vec![0.02, 0.2, 0.8]]),
        ("roughness", vec![vec![0.25]]),
        ("stripeColor", vec![vec![1.0, 0.4, 0.05]]),
    ]
}

/// The triangles of a sphere of radius 1, on which a vertex's position is also its normal.
fn sphere() -> Vec<Vec3> {
    const STEPS: u8 = 64;
    let vertex = |column: u8, row: u8| {
        let [around, down] = [(column, TAU), (row, PI)].map(|(step, whole)| whole * f32::from(step) / f32::from(STEPS));
        Vec3::new(around.sin() * down.sin(), down.cos(), around.cos() * down.sin())
    };
    let cell = |x, y| [(0, 0), (0, 1), (1, 1), (0, 0), (1, 1), (1, 0)].map(|(right, down)| vertex(x + right, y + down));
    (0..STEPS).flat_map(|y| (0..STEPS).flat_map(move |x| cell(x, y))).collect()
}

fn pipeline(device: &wgpu::Device, program: &Program) -> wgpu::RenderPipeline {
    let [vertex, fragment] = [VERTEX, FRAGMENT].map(|text| {
        device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source: wgpu::ShaderSource::Wgsl(text.into()),
        })
    });
    let attribute = |attribute: &manifest::Attribute| match attribute.name.as_str() {
        "position" | "normal" => wgpu::VertexAttribute {
            format: wgpu::VertexFormat::Float32x3,
            offset: 0,
            shader_location: attribute.location,
        },
        name => panic!("the sphere has no attribute `{name}`"),
    };
    let attributes: Vec<_> = program.attributes.iter().map(attribute).collect();
    let ty = wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let (binding, visibility) = (program.uniform_buffer.binding, wgpu::ShaderStages::VERTEX_FRAGMENT);
    let buffers = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None }],
    });
    // Buffers are in group 0. Textures would be in group 1.
    let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&buffers)], ..Default::default() };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module: &vertex,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            buffers: &[Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Vec3>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &attributes,
            })],
        },
        fragment: Some(wgpu::FragmentState {
            module: &fragment,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            targets: &[Some(FORMAT.into())],
        }),
        // One convex mesh needs no depth buffer.
        primitive: wgpu::PrimitiveState { cull_mode: Some(wgpu::Face::Back), ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn draw(device: &wgpu::Device, queue: &wgpu::Queue, program: &Program) -> wgpu::Texture {
    let buffer =
        |usage, contents: &[u8]| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
    let sphere = sphere();
    let bytes: Vec<u8> = sphere.iter().flat_map(Vec3::to_array).flat_map(f32::to_le_bytes).collect();
    let vertices = buffer(wgpu::BufferUsages::VERTEX, &bytes);
    let uniforms = buffer(wgpu::BufferUsages::UNIFORM, &program.uniform_bytes(&uniforms()));

    let pipeline = pipeline(device, program);
    let manifest::Buffer { group, binding, .. } = program.uniform_buffer;
    let bind_group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &pipeline.get_bind_group_layout(group),
        entries: &[wgpu::BindGroupEntry { binding, resource: uniforms.as_entire_binding() }],
    });
    let picture = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIZE, height: SIZE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: FORMAT,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });

    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: &picture.create_view(&Default::default()),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store },
        })],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.set_bind_group(group, &bind_group, &[]);
    pass.set_vertex_buffer(0, vertices.slice(..));
    pass.draw(0..sphere.len() as u32, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    picture
}

fn read(device: &wgpu::Device, queue: &wgpu::Queue, picture: &wgpu::Texture) -> Result<Vec<u8>, Box<dyn Error>> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * SIZE * SIZE),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        picture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        picture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., |mapped| mapped.expect("the picture can be read"));
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(buffer.get_mapped_range(..)?.to_vec())
}
