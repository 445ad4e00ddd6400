//! glTF and GLB: the default scene, flattened into one mesh at its rest pose.

use super::part::{MAX_TRIANGLES, MeshPart};
use super::texture::{Texture, Wrap};
use crate::error::FileError;
use glam::{Affine2, DMat4, DVec3, Mat4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::{Mode, Semantic};
use gltf::texture::WrappingMode;
use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// Extensions that a file may require. The first is applied; the others concern light, which is the world's own.
const KNOWN_EXTENSIONS: [&str; 3] = ["KHR_texture_transform", "KHR_materials_unlit", "KHR_lights_punctual"];

type Fallible<T> = Result<T, Box<dyn Error>>;

pub fn read(path: &Path) -> Result<Vec<MeshPart>, FileError> {
    read_scene(path).map_err(|error| FileError::new(path, error))
}

/// The buffers and images that are files of their own.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    let Some((document, _)) = std::fs::read(path).ok().and_then(|bytes| parse(&bytes).ok()) else { return Vec::new() };
    let root = document.into_json();
    let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
    let files = uris.flatten().filter(|uri| !uri.starts_with("data:"));
    files.filter_map(|uri| Some(urlencoding::decode(uri).ok()?.into_owned().into())).collect()
}

/// Refuses what needs an extension before anything else, since such a file may not even parse without it.
fn parse(bytes: &[u8]) -> Fallible<(gltf::Document, Option<Vec<u8>>)> {
    let glb = if bytes.starts_with(b"glTF") { Some(gltf::Glb::from_slice(bytes)?) } else { None };
    let text = glb.as_ref().map_or(bytes, |glb| &glb.json);
    let mut json: serde_json::Value = serde_json::from_slice(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text))?;
    if let Some(required) = json.as_object_mut().and_then(|root| root.remove("extensionsRequired")) {
        check_extensions(serde_json::from_value(required)?)?;
    }
    let root: gltf::json::Root = serde_json::from_value(json)?;
    // The library's own validation follows these indices before it checks them.
    let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let mut attributes = primitives.flat_map(|primitive| primitive.attributes.values());
    if let Some(index) = attributes.find(|index| index.value() >= root.accessors.len()) {
        return Err(format!("a primitive names accessor {index}, which does not exist").into());
    }
    Ok((gltf::Document::from_json(root)?, glb.and_then(|glb| glb.bin).map(Into::into)))
}

fn check_extensions(mut required: Vec<String>) -> Fallible<()> {
    required.retain(|name| !KNOWN_EXTENSIONS.contains(&name.as_str()));
    if required.is_empty() {
        return Ok(());
    }
    let names = required.join(", ");
    Err(format!("needs the glTF extension {names}, which is not supported; export without it").into())
}

/// The library's readers take an accessor's type and size on trust.
fn check_accessor(accessor: Option<gltf::Accessor<'_>>, shapes: &[Dimensions], types: &[DataType]) -> Fallible<()> {
    let Some(accessor) = accessor else { return Ok(()) };
    let stride_fits = accessor.view().and_then(|view| view.stride()).is_none_or(|stride| stride >= accessor.size());
    let is_typed = shapes.contains(&accessor.dimensions()) && types.contains(&accessor.data_type());
    let count_fits = (1..=3 * MAX_TRIANGLES).contains(&accessor.count());
    if stride_fits && is_typed && count_fits {
        return Ok(());
    }
    Err(format!("accessor {} has the wrong type, stride or count for its use", accessor.index()).into())
}

/// `uv_set` is the set of texture coordinates that its material uses.
fn check_accessors(primitive: &gltf::Primitive<'_>, uv_set: Option<u32>) -> Fallible<()> {
    use DataType::{F32, U8, U16, U32};
    check_accessor(primitive.get(&Semantic::Positions), &[Dimensions::Vec3], &[F32])?;
    check_accessor(primitive.indices(), &[Dimensions::Scalar], &[U8, U16, U32])?;
    check_accessor(primitive.get(&Semantic::Colors(0)), &[Dimensions::Vec3, Dimensions::Vec4], &[U8, U16, F32])?;
    let uvs = uv_set.and_then(|set| primitive.get(&Semantic::TexCoords(set)));
    check_accessor(uvs, &[Dimensions::Vec2], &[U8, U16, F32])
}

fn read_scene(path: &Path) -> Fallible<Vec<MeshPart>> {
    let (document, blob) = parse(&std::fs::read(path)?)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let buffers = gltf::import_buffers(&document, Some(folder), blob).map_err(|error| {
        let file = |buffer: gltf::Buffer<'_>| match buffer.source() {
            gltf::buffer::Source::Uri(uri) if !uri.starts_with("data:") => uri.to_owned(),
            _ => "its own data".into(),
        };
        format!("a buffer cannot be read from {}: {error}", document.buffers().map(file).collect::<Vec<_>>().join(", "))
    })?;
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
            let place = |error| format!("node {}, primitive {}: {error}", node.index(), primitive.index());
            parts.push(reader.part(&primitive, placement).map_err(place)?);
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
        let mut part = MeshPart::default();
        if let Some(info) = &texture {
            part.texture = Some(self.texture(&info.texture())?);
        }

        check_accessors(primitive, texture.as_ref().map(gltf::texture::Info::tex_coord))?;
        let data = primitive.reader(|buffer| self.buffers.get(buffer.index()).map(|data| &data[..]));
        let positions = data.read_positions().ok_or("its positions are missing or lie outside their buffer")?;
        part.vertices = positions.map(|at| placement.transform_point3(DVec3::from(at.map(f64::from))).into()).collect();
        let indices: Vec<u32> = match primitive.indices() {
            Some(_) => data.read_indices().ok_or("its indices lie outside their buffer")?.into_u32().collect(),
            None => (0..part.vertices.len() as u32).collect(),
        };
        part.triangles = triangulate(primitive.mode(), &indices);

        let factor = material.base_color_factor();
        let shown = |linear: [f32; 3]| [0, 1, 2].map(|channel| to_srgb(linear[channel] * factor[channel]));
        part.colors = match data.read_colors(0) {
            Some(colors) => colors.into_rgb_f32().map(shown).collect(),
            None if primitive.get(&Semantic::Colors(0)).is_some() => {
                return Err("its colours lie outside their buffer".into());
            }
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
        let rgb = to_rgb8(&picture)?;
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

fn triangulate(mode: Mode, indices: &[u32]) -> Vec<[u32; 3]> {
    match mode {
        Mode::Triangles => indices.as_chunks().0.into(),
        Mode::TriangleStrip => indices.array_windows().copied().collect(),
        Mode::TriangleFan => indices.array_windows().map(|[_, b, c]| [indices[0], *b, *c]).collect(),
        // Points and lines have no area, so no ray can hit them.
        Mode::Points | Mode::Lines | Mode::LineLoop | Mode::LineStrip => Vec::new(),
    }
}

fn to_rgb8(picture: &gltf::image::Data) -> Fallible<Vec<u8>> {
    use gltf::image::Format::{R8, R8G8, R8G8B8, R8G8B8A8, R16, R16G16, R16G16B16, R16G16B16A16};
    let channels = match picture.format {
        R8 | R16 => 1,
        R8G8 | R16G16 => 2,
        R8G8B8 | R16G16B16 => 3,
        R8G8B8A8 | R16G16B16A16 => 4,
        other => return Err(format!("a texture in {other:?} is not supported").into()),
    };
    let bytes = if matches!(picture.format, R8 | R8G8 | R8G8B8 | R8G8B8A8) { 1 } else { 2 };
    // One or two channels are grey with or without alpha. Of two bytes, the later is the high one.
    let offsets = [0, 1, 2].map(|channel| if channels < 3 { bytes - 1 } else { (channel + 1) * bytes - 1 });
    let texels = picture.pixels.chunks_exact(channels * bytes);
    Ok(texels.flat_map(|texel| offsets.map(|offset| texel[offset])).collect())
}

fn uv_transform(info: &gltf::texture::Info<'_>) -> Affine2 {
    info.texture_transform().map_or(Affine2::IDENTITY, |transform| {
        Affine2::from_scale_angle_translation(
            transform.scale().into(),
            -transform.rotation(),
            transform.offset().into(),
        )
    })
}

/// glTF's factors and vertex colours are linear; all colours here are as a screen shows them.
fn to_srgb(linear: f32) -> u8 {
    let shown = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
    (shown * 255.0).round() as u8
}
