//! The parts of `manifest.json` that this program needs. `docs/reference/targets.md` describes all of it.

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Manifest {
    pub programs: Vec<Program>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Program {
    pub attributes: Vec<Attribute>,
    pub uniform_buffer: Buffer,
    pub uniforms: Vec<Uniform>,
}

#[derive(Deserialize)]
pub struct Attribute {
    pub name: String,
    pub location: u32,
}

#[derive(Deserialize)]
pub struct Buffer {
    pub group: u32,
    pub binding: u32,
    pub size: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Uniform {
    pub name: String,
    pub offset: usize,
    #[serde(default)]
    pub matrix_stride: usize,
}

impl Program {
    /// The bytes of the uniform buffer. Each value is a list of columns, and what is not given is zero.
    pub fn uniform_bytes(&self, values: &[(&str, Vec<Vec<f32>>)]) -> Vec<u8> {
        let mut bytes = vec![0; self.uniform_buffer.size];
        for (name, columns) in values {
            let uniform = self.uniforms.iter().find(|uniform| uniform.name == *name);
            let uniform = uniform.unwrap_or_else(|| panic!("the program has no uniform `{name}`"));
            for (index, column) in columns.iter().enumerate() {
                let column: Vec<u8> = column.iter().flat_map(|number| number.to_le_bytes()).collect();
                bytes[uniform.offset + index * uniform.matrix_stride..][..column.len()].copy_from_slice(&column);
            }
        }
        bytes
    }
}
