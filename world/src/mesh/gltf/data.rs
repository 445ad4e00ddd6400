//! Buffers, their views, and the accessors that give those a type.

use super::document::{Accessor, Document, item};
use crate::mesh::side_file::read_side_file;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_PAD_INDIFFERENT as BASE64;
use mindseye_types::{Invalid, check};
use std::path::{Path, PathBuf};

pub struct Data<'a> {
    pub document: &'a Document,
    folder: &'a Path,
    /// One that cannot be read is a fault only if something uses it.
    buffers: Vec<Result<Vec<u8>, String>>,
}

/// The file that a URI names, relative to the document. `None` if it holds the data itself.
pub fn file_of(uri: &str) -> Option<PathBuf> {
    let path = uri.strip_prefix("file://").unwrap_or(uri);
    let decoded = urlencoding::decode_binary(path.as_bytes());
    (!uri.starts_with("data:")).then(|| String::from_utf8_lossy(&decoded).replace('\\', "/").into())
}

/// How one number is stored.
#[derive(Clone, Copy)]
struct Component {
    bytes: usize,
    read: fn(&[u8]) -> f64,
    /// What a normalised one is divided by.
    max: f64,
}

impl Component {
    fn of(code: u32) -> Option<Self> {
        macro_rules! stored_as {
            ($kind:ty, $max:expr) => {
                Self {
                    bytes: size_of::<$kind>(),
                    read: |bytes| <$kind>::from_le_bytes(*bytes.first_chunk().expect("the length was checked")).into(),
                    max: $max.into(),
                }
            };
        }
        Some(match code {
            5120 => stored_as!(i8, i8::MAX),
            5121 => stored_as!(u8, u8::MAX),
            5122 => stored_as!(i16, i16::MAX),
            5123 => stored_as!(u16, u16::MAX),
            5125 => stored_as!(u32, u32::MAX),
            5126 => stored_as!(f32, 1.0),
            _ => return None,
        })
    }
}

/// Elements of `width` numbers each, in a view.
#[derive(Clone, Copy)]
struct Run {
    view: usize,
    offset: usize,
    component_type: u32,
    count: usize,
    width: usize,
}

impl<'a> Data<'a> {
    /// `binary` is a GLB's own buffer.
    pub fn new(document: &'a Document, folder: &'a Path, mut binary: Option<&[u8]>) -> Self {
        let mut data = Self { document, folder, buffers: Vec::new() };
        for buffer in &document.buffers {
            data.buffers.push(match &buffer.uri {
                Some(uri) => data.fetch(uri),
                None => binary.take().map(Vec::from).ok_or_else(|| "it has no `uri`".into()),
            });
        }
        data
    }

    pub fn fetch(&self, uri: &str) -> Result<Vec<u8>, String> {
        if let Some(file) = file_of(uri) {
            return read_side_file(&self.folder.join(file)).map_err(|error| error.to_string());
        }
        match uri.split_once(',') {
            Some((kind, data)) if kind.ends_with(";base64") => BASE64.decode(data).map_err(|error| error.to_string()),
            Some((_, data)) => Ok(urlencoding::decode_binary(data.as_bytes()).into()),
            None => Err("its `uri` has no comma before the data".into()),
        }
    }

    pub fn view(&self, index: usize) -> Result<&[u8], Invalid> {
        let view = item(&self.document.buffer_views, index, "bufferViews")?;
        let unreadable = |error| Invalid::new(format!("buffers[{}]", view.buffer), format!("cannot be read: {error}"));
        let buffer = item(&self.buffers, view.buffer, "buffers")?.as_ref().map_err(unreadable)?;
        let bytes = buffer.get(view.byte_offset..).and_then(|rest| rest.get(..view.byte_length));
        let problem = || format!("lies outside its buffer of {} bytes", buffer.len());
        bytes.ok_or_else(|| Invalid::new(format!("bufferViews[{index}]"), problem()))
    }

    fn numbers(&self, field: &str, run: Run) -> Result<Vec<f64>, Invalid> {
        let unknown =
            || Invalid::new(field, format!("has the component type {}, which glTF lacks", run.component_type));
        let component = Component::of(run.component_type).ok_or_else(unknown)?;
        let bytes = self.view(run.view)?.get(run.offset..).unwrap_or_default();
        let size = component.bytes * run.width;
        let stride = self.document.buffer_views[run.view].byte_stride.filter(|stride| *stride > 0).unwrap_or(size);
        check::that(stride >= size, field, format_args!("has elements of {size} bytes, but a stride of {stride}"))?;
        let held = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        check::that(run.count <= held, field, format_args!("has {} elements, but its view holds {held}", run.count))?;
        let elements = bytes.chunks(stride).take(run.count);
        Ok(elements.flat_map(|element| element[..size].chunks(component.bytes)).map(component.read).collect())
    }

    pub fn accessor(&self, index: usize) -> Result<&Accessor, Invalid> {
        item(&self.document.accessors, index, "accessors")
    }

    /// An accessor's elements, which must have `N` numbers each.
    pub fn read<const N: usize>(&self, index: usize) -> Result<Vec<[f64; N]>, Invalid> {
        self.read_scaled(index, self.accessor(index)?.normalized)
    }

    /// With `is_normalized`, integers become fractions of their greatest value.
    pub fn read_scaled<const N: usize>(&self, index: usize, is_normalized: bool) -> Result<Vec<[f64; N]>, Invalid> {
        let &Accessor { buffer_view, byte_offset, component_type, count, ref shape, ref sparse, .. } =
            self.accessor(index)?;
        let field = format!("accessors[{index}]");
        let wanted = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        check::that(*shape == wanted, &field, format_args!("has the type `{shape}`, but its use needs `{wanted}`"))?;
        let run = |view: usize, offset: usize, count: usize| Run { view, offset, component_type, count, width: N };
        let mut elements = match buffer_view {
            Some(view) => self.numbers(&field, run(view, byte_offset, count))?.as_chunks().0.to_vec(),
            None => {
                // Zeros take no room in the file, but the vertices that they go with do.
                let bytes: usize = self.buffers.iter().flatten().map(Vec::len).sum();
                check::that(count <= bytes, &field, format_args!("has {count} elements, but no data"))?;
                vec![[0.0; N]; count]
            }
        };
        if let Some(sparse) = sparse {
            let values = run(sparse.values.buffer_view, sparse.values.byte_offset, sparse.count);
            let places = run(sparse.indices.buffer_view, sparse.indices.byte_offset, sparse.count);
            let places = Run { component_type: sparse.indices.component_type, width: 1, ..places };
            for (place, value) in self.numbers(&field, places)?.iter().zip(self.numbers(&field, values)?.as_chunks().0)
            {
                let beyond = || Invalid::new(&field, format!("has {count} elements, but replaces element {place}"));
                *elements.get_mut(*place as usize).ok_or_else(beyond)? = *value;
            }
        }
        if let Some(Component { max, .. }) = Component::of(component_type).filter(|it| is_normalized && it.max > 1.0) {
            elements.as_flattened_mut().iter_mut().for_each(|number| *number = (*number / max).max(-1.0));
        }
        Ok(elements)
    }
}
