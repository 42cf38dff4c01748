use serde_json::{Value, json};

use super::*;

const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

/// A file that starts as one triangle under one node.
struct Glb {
    json: Value,
    binary: Vec<u8>,
}

impl Glb {
    fn new() -> Glb {
        let json = json!({
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut glb = Glb { json, binary: Vec::new() };
        glb.floats("VEC3", 3, &TRIANGLE);
        glb
    }

    /// Adds an accessor, and gives its number.
    fn floats(&mut self, shape: &str, count: usize, values: &[f32]) -> usize {
        let bytes: Vec<u8> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        self.accessor(json!({ "type": shape, "count": count, "componentType": 5126 }), &bytes)
    }

    fn accessor(&mut self, mut accessor: Value, bytes: &[u8]) -> usize {
        let number = self.json["accessors"].as_array().unwrap().len();
        accessor["bufferView"] = number.into();
        self.json["accessors"].as_array_mut().unwrap().push(accessor);
        self.json["bufferViews"].as_array_mut().unwrap().push(json!({ "buffer": 0, "byteOffset": self.binary.len() }));
        self.binary.extend(bytes);
        number
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn bytes(&self) -> Vec<u8> {
        let chunk = |kind: &[u8], body: &[u8]| [&(body.len() as u32).to_le_bytes(), kind, body].concat();
        let chunks = [chunk(b"JSON", self.json.to_string().as_bytes()), chunk(b"BIN\0", &self.binary)].concat();
        [b"glTF\x02\0\0\0", &(12 + chunks.len() as u32).to_le_bytes()[..], &chunks].concat()
    }

    fn column(&self, name: &str) -> Vec<f64> {
        parse(&self.bytes(), false).unwrap().attributes[name].values.to_vec()
    }

    fn refusal(&self) -> String {
        format!("{:?}", parse(&self.bytes(), false).unwrap_err())
    }
}

fn whole<const N: usize>(numbers: [i32; N]) -> [f64; N] {
    numbers.map(f64::from)
}

#[test]
fn meshes_are_merged_where_their_nodes_put_them() {
    let mut glb = Glb::new();
    glb.json["nodes"] =
        json!([{ "mesh": 0, "translation": [0, 0, 2], "children": [1] }, { "mesh": 0, "scale": [-1, 1, 1] }]);
    assert_eq!(glb.column("position"), whole([0, 0, 2, 1, 0, 2, 0, 1, 2, 0, 0, 2, -1, 0, 2, 0, 1, 2]));
    assert_eq!(glb.column("normal"), [0.0, 0.0, 1.0].repeat(6));
    let indices = parse(&glb.bytes(), false).unwrap().indices.unwrap();
    assert_eq!(*indices, [0, 1, 2, 3, 5, 4], "the mirrored triangle still faces +Z");
}

#[test]
fn a_colour_keeps_its_alpha_and_one_without_is_opaque() {
    let mut glb = Glb::new();
    let in_bytes = json!({ "type": "VEC4", "count": 3, "componentType": 5121, "normalized": true });
    let (faint, opaque) = (glb.accessor(in_bytes, &[255, 0, 0, 51].repeat(3)), glb.floats("VEC3", 3, &[0.5; 9]));
    glb.json["meshes"][0]["primitives"] =
        [faint, opaque].map(|color| json!({ "attributes": { "POSITION": 0, "COLOR_0": color } })).into();
    assert_eq!(glb.column("color"), [[1.0, 0.0, 0.0, 0.2].repeat(3), [0.5, 0.5, 0.5, 1.0].repeat(3)].concat());
}

#[test]
fn a_mesh_without_normals_is_shaded_flat() {
    let mut glb = Glb::new();
    let folded = glb.floats("VEC3", 4, &[&TRIANGLE[..], &[0.0, 0.0, 1.0]].concat());
    *glb.primitive() = json!({ "attributes": { "POSITION": folded }, "mode": 6 });
    assert_eq!(glb.column("normal"), [whole([0, 0, 1]).repeat(3), whole([1, 0, 0]).repeat(3)].concat());
}

#[test]
fn a_strip_keeps_one_winding() {
    let mut glb = Glb::new();
    let square = glb.floats("VEC3", 4, &[&TRIANGLE[..], &[1.0, 1.0, 0.0]].concat());
    *glb.primitive() = json!({ "attributes": { "POSITION": square }, "mode": 5 });
    assert_eq!(glb.column("normal"), whole([0, 0, 1]).repeat(6));
}

#[test]
fn each_instance_is_drawn() {
    let mut glb = Glb::new();
    let moves = glb.floats("VEC3", 2, &[0.0, 0.0, 1.0, 0.0, 0.0, 2.0]);
    let sizes = glb.floats("VEC3", 2, &[1.0, 1.0, 1.0, 3.0, 3.0, 3.0]);
    glb.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": moves, "SCALE": sizes } } });
    assert_eq!(glb.column("position"), whole([0, 0, 1, 1, 0, 1, 0, 1, 1, 0, 0, 2, 3, 0, 2, 0, 3, 2]));

    glb.json["nodes"][0]["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["_COLOR_0"] = moves.into();
    assert!(glb.refusal().contains("`_COLOR_0` of `EXT_mesh_gpu_instancing`"));
}

/// A triangle that its bind matrix doubles and its joint lifts, under a node that has no say.
fn skinned() -> Glb {
    let mut glb = Glb::new();
    let (joints, weights) = (glb.floats("VEC4", 3, &[0.0; 12]), glb.floats("VEC4", 3, &[0.5, 0.0, 0.0, 0.0].repeat(3)));
    let bind = glb.floats("MAT4", 1, &Mat4::from_scale(Vec3::splat(2.0)).to_cols_array());
    glb.primitive()["attributes"] = json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    glb.json["scenes"][0]["nodes"] = json!([0, 1]);
    glb.json["nodes"] = json!([{ "mesh": 0, "skin": 0, "translation": [8, 0, 0] }, { "translation": [0, 0, 1] }]);
    glb.json["skins"] = json!([{ "joints": [1], "inverseBindMatrices": bind }]);
    glb
}

#[test]
fn a_skin_is_drawn_in_the_pose_of_its_joints() {
    assert_eq!(skinned().column("position"), whole([0, 0, 1, 2, 0, 1, 0, 2, 1]));
}

#[test]
fn morph_targets_have_their_first_weights_and_may_be_sparse() {
    let mut glb = Glb::new();
    let index = glb.accessor(json!({ "type": "SCALAR", "count": 1, "componentType": 5121 }), &[2]);
    let offset = glb.floats("VEC3", 1, &[0.0, 4.0, 0.0]);
    let target = glb.floats("VEC3", 3, &[]);
    glb.json["accessors"][target]["bufferView"] = Value::Null;
    glb.json["accessors"][target]["sparse"] = json!({ "count": 1, "indices": { "bufferView": index, "componentType": 5121 }, "values": { "bufferView": offset } });
    glb.primitive()["targets"] = json!([{ "POSITION": target }]);
    glb.json["meshes"][0]["weights"] = json!([0.5]);
    assert_eq!(glb.column("position"), whole([0, 0, 0, 1, 0, 0, 0, 3, 0]));
}

#[test]
fn what_does_not_shape_the_geometry_is_not_read() {
    let mut glb = Glb::new();
    glb.json["scenes"] = json!([{ "nodes": [0] }, { "name": "empty" }]);
    glb.json["animations"] = json!([{ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }]);
    assert_eq!(glb.column("position"), TRIANGLE.map(f64::from));
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name() {
    let mut glb = Glb::new();
    glb.primitive()["mode"] = 0.into();
    assert!(glb.refusal().contains("points"));
    assert_eq!(parse(&glb.bytes(), true).unwrap().count(), 3);
    glb.primitive()["mode"] = 1.into();
    assert!(glb.refusal().contains("lines"));
    glb.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": {} });
    assert!(glb.refusal().contains("KHR_draco_mesh_compression"));
}

#[test]
fn a_damaged_file_is_refused_or_gives_whole_vertices() {
    fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
        match value {
            Value::Array(values) => values.iter_mut().for_each(|value| numbers(value, found)),
            Value::Object(values) => values.values_mut().for_each(|value| numbers(value, found)),
            Value::Number(_) => found.push(value),
            _ => {}
        }
    }
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..2000 {
        let mut glb = skinned();
        let mut places = Vec::new();
        numbers(&mut glb.json, &mut places);
        *random.choice(places).unwrap() = random.choice([0, 1, 2, 7, 5120, 5125, 1 << 31, u64::MAX]).unwrap().into();
        let mut bytes = glb.bytes();
        if round % 4 == 0 {
            bytes[random.usize(..20)] = random.choice([0, 1, 255]).unwrap();
            bytes.truncate(random.usize(..2 * bytes.len()));
        }
        if let Ok(vertices) = parse(&bytes, false) {
            let count = vertices.count();
            assert!(vertices.attributes.values().all(|column| column.values.len() == count * column.width));
            assert!(vertices.indices.unwrap().iter().all(|index| (*index as usize) < count));
        }
    }
}
