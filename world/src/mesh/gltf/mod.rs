//! glTF 2.0 and GLB: the default scene, as one mesh in the pose that its nodes give it.

mod data;
mod document;
mod materials;
mod primitive;
mod scene;

use super::part::MeshPart;
use crate::error::FileError;
use crate::{json, text};
use data::Data;
use document::{Document, Header};
use mindseye_types::{Invalid, check};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// The starts of the names of extensions that a file may require. They are applied, or concern only light, animation or
/// the finer points of a material.
const KNOWN_EXTENSIONS: [&str; 9] = [
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_materials_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_pointer",
    "KHR_xmp",
];

/// The JSON of a file, and a GLB's own buffer.
struct Container<'a> {
    json: &'a [u8],
    binary: Option<&'a [u8]>,
}

impl<'a> Container<'a> {
    fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let Some(after_magic) = bytes.strip_prefix(b"glTF") else { return Ok(Self { json: bytes, binary: None }) };
        let cut_short = || "is cut short".to_owned();
        let word =
            |bytes: &[u8]| bytes.first_chunk().map(|word| u32::from_le_bytes(*word) as usize).ok_or_else(cut_short);
        let version = word(after_magic)?;
        if version != 2 {
            return Err(format!("is glTF {version}, and only glTF 2 is read"));
        }
        let length = word(&after_magic[4..])?.min(bytes.len());
        let mut container = Self { json: &[], binary: None };
        let mut rest = bytes.get(12..length).ok_or_else(cut_short)?;
        while let Some((header, after)) = rest.split_first_chunk::<8>() {
            let (chunk, after) = after.split_at_checked(word(header)?).ok_or_else(cut_short)?;
            match &header[4..] {
                b"JSON" => container.json = chunk,
                b"BIN\0" => container.binary = Some(chunk),
                _ => {}
            }
            rest = after;
        }
        Ok(container)
    }
}

/// Gives a file's document to `then`, and places any fault in the file's text.
fn with_document<T>(
    path: &Path,
    then: impl FnOnce(&Document, Option<&[u8]>) -> Result<T, Invalid>,
) -> Result<T, FileError> {
    let bytes = std::fs::read(path).map_err(|error| FileError::new(path, error))?;
    let container = Container::open(&bytes).map_err(|error| FileError::new(path, error))?;
    // Names are not read, so one in another encoding does no harm.
    let json = String::from_utf8_lossy(container.json);
    let json = text::unmarked(&json).trim_end_matches('\0');
    let result = check_header(json).and_then(|()| then(&json::read(json, "")?, container.binary));
    result.map_err(|error| json::fault(path, json, &error))
}

/// This comes first, since a file of another version or with an unknown extension may be at fault in many ways.
fn check_header(json: &str) -> Result<(), Invalid> {
    let Header { asset, mut extensions_required } = json::read(json, "")?;
    let problem = format_args!("is `{}`, and only glTF 2 is read", asset.version);
    check::that(asset.version.starts_with("2"), "asset.version", problem)?;
    extensions_required.retain(|name| !KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known)));
    let names = extensions_required.join(", ");
    let problem =
        format_args!("says that it needs the glTF extension {names}, which is not supported; export without it");
    check::that(extensions_required.is_empty(), "extensionsRequired", problem)
}

pub fn read(path: &Path, notes: &mut BTreeSet<String>) -> Result<Vec<MeshPart>, FileError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    with_document(path, |document, binary| scene::flatten(&Data::new(document, folder, binary), notes))
}

/// The buffers and images that are files of their own.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    let files = with_document(path, |document, _| {
        let uris = document.buffers.iter().map(|it| &it.uri).chain(document.images.iter().map(|it| &it.uri));
        Ok(uris.flatten().filter_map(|uri| data::file_of(uri)).collect())
    });
    files.unwrap_or_default()
}
