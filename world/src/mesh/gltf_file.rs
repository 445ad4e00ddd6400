//! glTF and GLB: the default scene, flattened into one mesh at its rest pose.

use super::{MeshPart, Texture, Wrap};
use crate::FileError;
use glam::{DMat4, DVec3, Mat4};
use gltf::mesh::Mode;
use gltf::texture::WrappingMode;
use std::collections::HashMap;
use std::error::Error;
use std::path::Path;
use std::sync::Arc;

/// Extensions that a file may require. The first is applied; the others concern light, which is the world's own.
const KNOWN_EXTENSIONS: [&str; 3] = ["KHR_texture_transform", "KHR_materials_unlit", "KHR_lights_punctual"];

type Fallible<T> = Result<T, Box<dyn Error>>;

pub fn read(path: &Path) -> Result<Vec<MeshPart>, FileError> {
    read_scene(path).map_err(|error| FileError::new(path, error))
}

fn read_scene(path: &Path) -> Fallible<Vec<MeshPart>> {
    let gltf::Gltf { document, blob } = gltf::Gltf::from_slice_without_validation(&std::fs::read(path)?)?;
    let mut json = document.into_json();
    json.extensions_required.retain(|name| !KNOWN_EXTENSIONS.contains(&name.as_str()));
    if !json.extensions_required.is_empty() {
        let names = json.extensions_required.join(", ");
        return Err(format!("needs the glTF extension {names}, which is not supported; export without it").into());
    }
    let document = gltf::Document::from_json(json)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let buffers = gltf::import_buffers(&document, Some(folder), blob)
        .map_err(|error| format!("one of its buffers cannot be read: {error}"))?;
    let mut reader = Reader { folder, buffers, textures: HashMap::new() };

    let scene = document.default_scene().or_else(|| document.scenes().next()).ok_or("has no scene")?;
    let mut waiting: Vec<_> = scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect();
    let mut visited = vec![false; document.nodes().len()];
    let mut parts = Vec::new();
    while let Some((node, parent)) = waiting.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(format!("node {} has two parents, or is its own ancestor", node.index()).into());
        }
        let placement = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let part = reader.part(&primitive, placement);
            parts.push(
                part.map_err(|error| format!("node {}, primitive {}: {error}", node.index(), primitive.index()))?,
            );
        }
        waiting.extend(node.children().map(|child| (child, placement)));
    }
    Ok(parts)
}

struct Reader<'a> {
    folder: &'a Path,
    buffers: Vec<gltf::buffer::Data>,
    textures: HashMap<usize, Arc<Texture>>,
}

impl Reader<'_> {
    fn part(&mut self, primitive: &gltf::Primitive<'_>, placement: DMat4) -> Fallible<MeshPart> {
        let material = primitive.material().pbr_metallic_roughness();
        let texture = material.base_color_texture();
        let picture = texture.as_ref().map(|info| self.texture(&info.texture())).transpose()?;
        let mut part = MeshPart { texture: picture, ..MeshPart::default() };

        let data = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(|data| &data[..]));
        let positions = data.read_positions().ok_or("its positions are missing or lie outside their buffer")?;
        part.vertices = positions.map(|at| placement.transform_point3(DVec3::from(at.map(f64::from))).into()).collect();
        let indices: Vec<u32> = match primitive.indices() {
            Some(_) => data.read_indices().ok_or("its indices lie outside their buffer")?.into_u32().collect(),
            None => (0..part.vertices.len() as u32).collect(),
        };
        part.triangles = match primitive.mode() {
            Mode::Triangles => indices.as_chunks().0.into(),
            Mode::TriangleStrip => indices.array_windows().copied().collect(),
            Mode::TriangleFan => indices.array_windows().map(|[_, b, c]| [indices[0], *b, *c]).collect(),
            // Points and lines have no area, so no ray can hit them.
            Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
        };
        let factor = material.base_color_factor();
        let shown = |linear: [f32; 3]| [0, 1, 2].map(|channel| to_srgb(linear[channel] * factor[channel]));
        part.colors = match data.read_colors(0) {
            Some(colors) => colors.into_rgb_f32().map(shown).collect(),
            None => vec![shown([1.0; 3]); part.vertices.len()],
        };
        if let Some(info) = texture {
            let uvs = data.read_tex_coords(info.tex_coord()).ok_or("it has a texture but no coordinates for it")?;
            let transform = uv_transform(&info);
            part.uvs = uvs.into_f32().map(|uv| transform.transform_point2(uv.into()).into()).collect();
        }
        Ok(part)
    }

    fn texture(&mut self, texture: &gltf::Texture<'_>) -> Fallible<Arc<Texture>> {
        if let Some(known) = self.textures.get(&texture.index()) {
            return Ok(known.clone());
        }
        let picture = gltf::image::Data::from_source(texture.source().source(), Some(self.folder), &self.buffers)
            .map_err(|error| format!("image {} cannot be read: {error}", texture.source().index()))?;
        use gltf::image::Format::{R8, R8G8, R8G8B8, R8G8B8A8, R16, R16G16, R16G16B16, R16G16B16A16};
        let (channels, bytes) = match picture.format {
            R8 => (1, 1),
            R8G8 => (2, 1),
            R8G8B8 => (3, 1),
            R8G8B8A8 => (4, 1),
            R16 => (1, 2),
            R16G16 => (2, 2),
            R16G16B16 => (3, 2),
            R16G16B16A16 => (4, 2),
            other => return Err(format!("a texture in {other:?} is not supported").into()),
        };
        // One or two channels are grey with or without alpha. Of two bytes, the later is the high one.
        let offsets = [0, 1, 2].map(|channel| if channels < 3 { bytes - 1 } else { (channel + 1) * bytes - 1 });
        let rgb: Vec<u8> =
            picture.pixels.chunks_exact(channels * bytes).flat_map(|t| offsets.map(|at| t[at])).collect();
        let wrap = [texture.sampler().wrap_s(), texture.sampler().wrap_t()].map(|mode| match mode {
            WrappingMode::Repeat => Wrap::Repeat,
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
        });
        let built = Arc::new(Texture::new(picture.width, picture.height, &rgb, wrap)?);
        self.textures.insert(texture.index(), built.clone());
        Ok(built)
    }
}

fn uv_transform(info: &gltf::texture::Info<'_>) -> glam::Affine2 {
    info.texture_transform().map_or(glam::Affine2::IDENTITY, |t| {
        glam::Affine2::from_scale_angle_translation(t.scale().into(), -t.rotation(), t.offset().into())
    })
}

/// glTF's factors and vertex colours are linear; all colours here are as a screen shows them.
fn to_srgb(linear: f32) -> u8 {
    let shown = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (shown * 255.0).round() as u8
}
