//! Meshes, textures, materials, lights and tables of rays, in the one binding that is left for them.
//!
//! It is an array of entries of four words. Each list is found from the first two:
//!
//! | entry | words |
//! |---|---|
//! | 0 | Where the finishes, the ambiences, the sources and the tables' starts are |
//! | 1 | Where the textures' headers are |
//! | 2 + 2 × mesh | Where its nodes, triangles, shadings and finishes are; and in the next entry its centre |
//!
//! The large things come next. Each is sent again only if it has changed or moved, so the small ones, which change often,
//! come last.

use crate::lens::RayTable;
use crate::pass::CameraGroup;
use crate::scene::Scene;
use bytemuck::{Pod, cast_slice};
use mindseye_shaders::vision::{CUBE, NONE, SMOOTH};
use mindseye_shaders::{Buffer, DeviceError, Gpu};
use mindseye_world::{MeshLayout, Texture, TextureLayout};
use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;

type Entry = [u32; 4];
/// Holding a thing keeps its address from being used for another.
type Held = Arc<dyn Send + Sync>;

pub struct Assets {
    pub buffer: Buffer,
    /// The large things that the buffer has, by their address and their first entry.
    resident: FxHashMap<(usize, u32), Held>,
    /// What it was last laid out for: the palette's revision, and the address of each group's table.
    shown: (u64, Vec<usize>),
}

struct Write<'a> {
    entry: u32,
    words: Cow<'a, [u32]>,
    /// The key of the large thing that it is a part of.
    part_of: Option<(usize, u32)>,
}

#[derive(Default)]
struct Layout<'a> {
    entries: usize,
    writes: Vec<Write<'a>>,
    held: FxHashMap<(usize, u32), Held>,
}

impl<'a> Layout<'a> {
    /// Gives the first entry.
    fn append(&mut self, words: impl Into<Cow<'a, [u32]>>, part_of: Option<(usize, u32)>) -> u32 {
        let words = words.into();
        let entry = self.entries as u32;
        self.entries += words.len().div_ceil(4);
        self.writes.push(Write { entry, words, part_of });
        entry
    }

    fn append_small<T: Pod>(&mut self, items: &[T]) -> u32 {
        self.append(cast_slice::<T, u32>(items).to_vec(), None)
    }

    /// Notes that a large thing comes next, and gives its key.
    fn hold<T: Send + Sync + 'static>(&mut self, thing: &Arc<T>) -> Option<(usize, u32)> {
        let key = (Arc::as_ptr(thing).addr(), self.entries as u32);
        self.held.insert(key, thing.clone());
        Some(key)
    }

    /// Gives its header; `wgsl/vision/texture.wgsl` explains it.
    fn append_texture(&mut self, texture: &'a Arc<Texture>) -> Entry {
        let key = self.hold(texture);
        let texture = texture.layout();
        let levels = texture.levels.iter().flat_map(|level| [level.size[0], level.size[1], level.first, 0]);
        let start = self.append(levels.collect::<Vec<u32>>(), key);
        self.append(texture.texels, key);
        let [across, down] = texture.wrap.map(|wrap| wrap as u32);
        let flags = across | down << 8 | (SMOOTH * u32::from(texture.is_smooth)) | (CUBE * u32::from(texture.is_cube));
        [texture.levels.len() as u32, flags, texture.face_stride, start]
    }

    fn new(scene: &'a Scene, tables: impl Iterator<Item = &'a Arc<RayTable>>) -> Self {
        let palette = &scene.palette;
        let mut directory: Vec<Entry> = vec![[0; 4]; 2];
        let mut layout = Self { entries: 2 + 2 * scene.meshes.len(), ..Self::default() };
        for (mesh, first_finish) in scene.meshes.iter().zip(&palette.first_finishes) {
            let key = layout.hold(mesh);
            let mesh = mesh.layout();
            let nodes = layout.append(cast_slice(mesh.nodes), key);
            let triangles = layout.append(cast_slice(mesh.triangles), key);
            let shadings = if mesh.shadings.is_empty() { NONE } else { layout.append(cast_slice(mesh.shadings), key) };
            directory.push([nodes, triangles, shadings, *first_finish]);
            directory.push(mesh.centre.as_vec3().extend(0.0).to_array().map(f32::to_bits));
        }
        let headers: Vec<Entry> = palette.textures.iter().map(|texture| layout.append_texture(texture)).collect();
        let mut table_starts: Vec<Entry> = Vec::new();
        for table in tables {
            let key = layout.hold(table);
            table_starts.push([layout.append(cast_slice(&table.rays), key), 0, 0, 0]);
        }
        directory[1][0] = layout.append_small(&headers);
        directory[0] = [
            layout.append_small(&palette.finishes),
            layout.append_small(&palette.ambiences),
            layout.append_small(&palette.sources),
            layout.append_small(&table_starts),
        ];
        layout.writes.push(Write { entry: 0, words: directory.into_flattened().into(), part_of: None });
        layout
    }
}

/// What a batch calls the table of a group's rays.
pub fn table_index(groups: &[CameraGroup], group: usize) -> u32 {
    let has_table = |group: &&CameraGroup| group.optics.table.is_some();
    if has_table(&&groups[group]) { groups[..group].iter().filter(has_table).count() as u32 } else { NONE }
}

impl Assets {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            buffer: Buffer::storage(gpu, "the meshes and textures"),
            resident: FxHashMap::default(),
            shown: (0, Vec::new()),
        }
    }

    /// Sends what has changed.
    pub fn upload(&mut self, gpu: &Gpu, scene: &Scene, groups: &[CameraGroup]) -> Result<(), DeviceError> {
        let tables = || groups.iter().filter_map(|group| group.optics.table.as_ref());
        let wanted = (scene.palette.revision, tables().map(|table| Arc::as_ptr(table).addr()).collect());
        if wanted == self.shown {
            return Ok(());
        }
        let layout = Layout::new(scene, tables());
        if self.buffer.reserve(gpu, layout.entries * size_of::<Entry>())? {
            self.resident.clear();
        }
        for write in
            layout.writes.iter().filter(|write| write.part_of.is_none_or(|key| !self.resident.contains_key(&key)))
        {
            self.buffer.write_at(gpu, write.entry as usize * size_of::<Entry>(), &write.words);
        }
        self.resident = layout.held;
        self.shown = wanted;
        Ok(())
    }
}
