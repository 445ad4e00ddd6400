//! Wavefront OBJ, with the colours and textures of its material file.

use super::part::MeshPart;
use super::texture::{Texture, Wrap};
use crate::error::FileError;
use crate::text;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub fn read(path: &Path) -> Result<Vec<MeshPart>, FileError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let (models, materials) = parse(path, folder)?;
    let mut textures: HashMap<&str, Arc<Texture>> = HashMap::new();
    let mut parts = Vec::new();
    for tobj::Model { mesh, .. } in models {
        let mut part = MeshPart::new(mesh.positions.as_chunks().0, mesh.indices.as_chunks().0);
        let material = mesh.material_id.and_then(|index| materials.get(index));
        let diffuse = material.and_then(|material| material.diffuse).unwrap_or([1.0; 3]);
        let color = |vertex: usize| {
            let tint = mesh.vertex_color.as_chunks::<3>().0.get(vertex).unwrap_or(&[1.0; 3]);
            [0, 1, 2].map(|channel| (tint[channel] * diffuse[channel] * 255.0).round() as u8)
        };
        part.colors = (0..part.vertices.len()).map(color).collect();
        let picture = material.and_then(|material| material.diffuse_texture.as_deref());
        if let Some(name) = picture.filter(|_| !mesh.texcoords.is_empty()) {
            if !textures.contains_key(name) {
                textures.insert(name, Arc::new(read_texture(&folder.join(name.replace('\\', "/")))?));
            }
            part.texture = textures.get(name).cloned();
            // OBJ counts v from the bottom.
            part.uvs = mesh.texcoords.as_chunks().0.iter().map(|[u, v]| [*u as f32, 1.0 - *v as f32]).collect();
        }
        parts.push(part);
    }
    Ok(parts)
}

/// The material files, and the textures that those name.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    let source = text::read(path).unwrap_or_default();
    let mut names = Vec::new();
    for library in source.lines().filter_map(|line| line.trim().strip_prefix("mtllib")).map(str::trim) {
        names.push(library.into());
        let text = text::read(&path.with_file_name(library)).unwrap_or_default();
        let (materials, _) = tobj::load_mtl_buf(&mut text.as_bytes()).unwrap_or_default();
        names.extend(
            materials.into_iter().filter_map(|material| Some(material.diffuse_texture?.replace('\\', "/").into())),
        );
    }
    names
}

fn parse(path: &Path, folder: &Path) -> Result<(Vec<tobj::Model>, Vec<tobj::Material>), FileError> {
    // tobj's own error does not say which material file failed, or why.
    let material_fault = RefCell::new(None);
    let load_materials = |name: &Path| {
        let file = folder.join(name);
        let parse =
            |text: String| tobj::load_mtl_buf(&mut text.as_bytes()).map_err(|error| FileError::new(&file, error));
        text::read(&file).and_then(parse).map_err(|error| {
            material_fault.replace(Some(error));
            tobj::LoadError::OpenFileFailed
        })
    };
    let source = text::read(path)?;
    let (models, materials) = tobj::load_obj_buf(&mut source.as_bytes(), &tobj::GPU_LOAD_OPTIONS, load_materials)
        .map_err(|error| FileError::new(path, error).quoting(&source, faulty_line(&source)))?;
    if let Some(fault) = material_fault.take() {
        return Err(FileError::new(path, format_args!("its material file cannot be read: {fault}")));
    }
    Ok((models, materials.unwrap_or_default()))
}

/// The offset of the first line with which the file no longer loads; tobj does not say.
fn faulty_line(source: &str) -> usize {
    let ends: Vec<usize> = source.match_indices('\n').map(|(offset, _)| offset + 1).collect();
    let loads = |end: &usize| {
        tobj::load_obj_buf(&mut &source.as_bytes()[..*end], &tobj::GPU_LOAD_OPTIONS, |_| Ok(Default::default())).is_ok()
    };
    ends[..ends.partition_point(loads)].last().copied().unwrap_or(0)
}

fn read_texture(path: &Path) -> Result<Texture, FileError> {
    let picture = image::open(path).map_err(|error| FileError::new(path, error))?.into_rgb8();
    Texture::new(picture.width(), picture.height(), &picture, [Wrap::Repeat; 2])
        .map_err(|error| FileError::new(path, error))
}
