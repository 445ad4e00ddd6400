//! The buffers of the vision kernels, and the scene's copy on the device.

use crate::scene::Scene;
use mindseye_shaders::vision::NONE;
use mindseye_shaders::{Buffer, DeviceError, Gpu, Mirror};
use mindseye_world::{Mesh, MeshLayout, TextureLayout};
use std::sync::Arc;

/// Named as in `wgsl/vision/common.wgsl`. All chunks use the same ones in turn.
pub struct Buffers {
    pub batch: Buffer,
    records: Mirror,
    order: Mirror,
    meshes: Buffer,
    pub views: Buffer,
    pub spans: Buffer,
    pub probes: Buffer,
    pub projections: Buffer,
    pub candidates: Buffer,
    pub tables: Buffer,
    pub planes: Buffer,
    pub results: Buffer,
    uploaded_revision: u64,
    uploaded_meshes: Vec<Arc<Mesh>>,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            batch: Buffer::uniform(gpu, "settings"),
            records: Mirror::new(gpu, "the entities"),
            order: Mirror::new(gpu, "the grid's slots"),
            meshes: Buffer::storage(gpu, "the meshes and textures"),
            views: Buffer::storage(gpu, "views"),
            spans: Buffer::storage(gpu, "spans"),
            probes: Buffer::storage(gpu, "probes"),
            projections: Buffer::storage(gpu, "projections"),
            candidates: Buffer::storage(gpu, "candidates"),
            tables: Buffer::storage(gpu, "tables"),
            planes: Buffer::storage(gpu, "pixels"),
            results: Buffer::storage(gpu, "results"),
            uploaded_revision: 0,
            uploaded_meshes: Vec::new(),
        }
    }

    /// In the order of their binding numbers.
    pub fn all(&self) -> [&Buffer; 12] {
        [
            &self.batch,
            self.records.buffer(),
            self.order.buffer(),
            &self.meshes,
            &self.views,
            &self.spans,
            &self.probes,
            &self.projections,
            &self.candidates,
            &self.tables,
            &self.planes,
            &self.results,
        ]
    }

    pub fn upload(&mut self, gpu: &Gpu, scene: &Scene) -> Result<(), DeviceError> {
        if self.uploaded_revision == scene.revision {
            return Ok(());
        }
        self.records.sync(gpu, &scene.records)?;
        self.order.sync(gpu, scene.grid.order())?;
        if !scene.meshes.iter().map(Arc::as_ptr).eq(self.uploaded_meshes.iter().map(Arc::as_ptr)) {
            self.meshes.write(gpu, &pack_meshes(&scene.meshes))?;
            self.uploaded_meshes.clone_from(&scene.meshes);
        }
        self.uploaded_revision = scene.revision;
        Ok(())
    }
}

/// `wgsl/vision/mesh.wgsl` describes the layout.
fn pack_meshes(meshes: &[Arc<Mesh>]) -> Vec<[u32; 4]> {
    /// Pads `words` to whole entries, and gives the index of the first.
    fn append(entries: &mut Vec<[u32; 4]>, words: &[u32]) -> u32 {
        let start = entries.len() as u32;
        entries
            .extend(words.chunks(4).map(|words| std::array::from_fn(|index| words.get(index).copied().unwrap_or(0))));
        start
    }
    let mut entries = vec![[0; 4]; meshes.len()];
    for (index, mesh) in meshes.iter().enumerate() {
        let mesh = mesh.layout();
        let mut headers = Vec::new();
        for texture in mesh.textures {
            let [width, height] = texture.size();
            let ([across, down], texels) = texture.layout();
            let wrapping = across as u32 | (down as u32) << 8;
            headers.extend([width, height, wrapping, append(&mut entries, texels)]);
        }
        entries[index] = [
            append(&mut entries, bytemuck::cast_slice(mesh.nodes)),
            append(&mut entries, bytemuck::cast_slice(mesh.triangles)),
            if mesh.mappings.is_empty() { NONE } else { append(&mut entries, bytemuck::cast_slice(mesh.mappings)) },
            append(&mut entries, &headers),
        ];
    }
    entries
}
