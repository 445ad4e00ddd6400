//! NumPy's array format, version 1.0.

use crate::error::Error;
use crate::folder::Folder;
use std::io::Write;
use std::path::Path;

/// The format's name and version.
const MAGIC: &[u8] = b"\x93NUMPY\x01\x00";
/// The data starts at a multiple of this many bytes.
const ALIGNMENT: usize = 64;

pub trait Element: bytemuck::NoUninit {
    /// NumPy's code for it, without the byte order.
    const CODE: &str;
}

impl Element for u8 {
    const CODE: &str = "u1";
}

impl Element for u32 {
    const CODE: &str = "u4";
}

impl Element for f32 {
    const CODE: &str = "f4";
}

pub fn write_npy<T: Element>(
    folder: &mut Folder,
    name: impl AsRef<Path>,
    shape: &[usize],
    values: &[T],
) -> Result<(), Error> {
    assert_eq!(shape.iter().product::<usize>(), values.len());
    let order = if cfg!(target_endian = "little") { '<' } else { '>' };
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    let header = format!("{{'descr': '{order}{}', 'fortran_order': False, 'shape': ({shape})}}", T::CODE);
    // The header follows its own length, and is padded with spaces up to a closing line feed.
    let start = MAGIC.len() + size_of::<u16>();
    let length = (start + header.len() + 1).next_multiple_of(ALIGNMENT) - start;
    folder.write(name, |file| {
        file.write_all(MAGIC)?;
        file.write_all(&(length as u16).to_le_bytes())?;
        writeln!(file, "{header:0$}", length - 1)?;
        file.write_all(bytemuck::cast_slice(values))
    })
}
