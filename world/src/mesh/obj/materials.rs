//! MTL files.

use super::statements::{Source, Statement, locate};
use crate::error::FileError;
use crate::material::Material;
use crate::mesh::side_file::{decode, read_side_file};
use crate::texture::{Texture, Wrap};
use image::{RgbaImage, imageops};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A picture, with those of its options that change what is seen.
#[derive(Clone, PartialEq)]
pub struct Map {
    /// Relative to the OBJ file's folder.
    pub file: PathBuf,
    scale: [f32; 2],
    offset: [f32; 2],
    wrap: Wrap,
}

/// What follows one `newmtl`.
#[derive(Clone, Default)]
pub struct Entry {
    diffuse: Option<[f64; 3]>,
    specular: [f64; 3],
    emission: Option<[f64; 3]>,
    shininess: f64,
    dissolve: Option<f64>,
    transparency: f64,
    illumination: Option<f64>,
    diffuse_map: Option<Map>,
    dissolve_map: Option<Map>,
    emission_map: Option<Map>,
}

/// Reads the library `name`, which is relative to `folder`.
pub fn read(folder: &Path, name: &Path) -> Result<Vec<(String, Entry)>, FileError> {
    let within = name.parent().unwrap_or(Path::new(""));
    let mut entries: Vec<(String, Entry)> = Vec::new();
    for statement in Source::read(&folder.join(name))?.statements() {
        if statement.keyword == "newmtl" {
            entries.push((statement.rest.into(), Entry::default()));
        }
        let Some((_, entry)) = entries.last_mut() else { continue };
        let number = || statement.words().last().and_then(|word| word.parse().ok()).filter(|it: &f64| it.is_finite());
        let number = || number().ok_or_else(|| statement.fault(format_args!("`{}` needs a number", statement.keyword)));
        match statement.keyword.as_str() {
            "kd" => entry.diffuse = color(&statement)?,
            "ks" => entry.specular = color(&statement)?.unwrap_or_default(),
            "ke" => entry.emission = color(&statement)?,
            "ns" => entry.shininess = number()?,
            "d" => entry.dissolve = Some(number()?),
            "tr" => entry.transparency = number()?,
            "illum" => entry.illumination = Some(number()?),
            "map_kd" => entry.diffuse_map = map(&statement, folder, within),
            "map_d" => entry.dissolve_map = map(&statement, folder, within),
            "map_ke" => entry.emission_map = map(&statement, folder, within),
            _ => {}
        }
    }
    Ok(entries)
}

/// One number is a grey. `None` for a spectrum or for CIE XYZ.
fn color(statement: &Statement<'_>) -> Result<Option<[f64; 3]>, FileError> {
    if matches!(statement.words().next(), Some("spectral" | "xyz")) {
        return Ok(None);
    }
    let numbers = statement.numbers(1)?;
    Ok(Some([0, 1, 2].map(|channel| *numbers.get(channel).unwrap_or(&numbers[0]))))
}

/// Options come before the file's name. `None` if there is no name.
fn map(statement: &Statement<'_>, folder: &Path, within: &Path) -> Option<Map> {
    fn split_word(text: &str) -> (&str, &str) {
        text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
    }
    let mut map = Map { file: PathBuf::new(), scale: [1.0; 2], offset: [0.0; 2], wrap: Wrap::Repeat };
    let mut rest = statement.rest;
    loop {
        let (option, after) = split_word(rest);
        match option {
            "-s" | "-o" | "-t" | "-mm" => {
                let mut numbers = Vec::new();
                rest = after;
                while let (word, after) = split_word(rest)
                    && let Ok(number) = word.parse::<f32>()
                    && !after.is_empty()
                    && numbers.len() < 3
                {
                    numbers.push(number);
                    rest = after;
                }
                let pair = |default: f32| [0, 1].map(|axis| numbers.get(axis).copied().unwrap_or(default));
                map.scale = if option == "-s" { pair(1.0) } else { map.scale };
                map.offset = if option == "-o" { pair(0.0) } else { map.offset };
            }
            "-clamp" | "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-colorspace" | "-imfchan" | "-texres"
            | "-type" => {
                let (value, after) = split_word(after);
                if option == "-clamp" && value == "on" {
                    map.wrap = Wrap::Clamp;
                }
                rest = after;
            }
            "" => return None,
            _ => return Some(Map { file: within.join(locate(&folder.join(within), rest)), ..map }),
        }
    }
}

/// Textures by their pictures for colour and for opacity, and their wrapping.
pub type Textures = HashMap<([Option<PathBuf>; 2], Wrap), Arc<Texture>>;

impl Entry {
    pub fn maps(&self) -> impl Iterator<Item = &Map> {
        [&self.diffuse_map, &self.dissolve_map, &self.emission_map].into_iter().flatten()
    }

    /// It multiplies the texture. Maya writes black beside one, and means white.
    pub fn color(&self) -> [f64; 3] {
        self.diffuse.filter(|color| *color != [0.0; 3] || self.diffuse_map.is_none()).unwrap_or([1.0; 3])
    }

    /// Without `has_uvs`, its pictures are not read.
    pub fn material(&self, folder: &Path, has_uvs: bool, textures: &mut Textures) -> Result<Material, FileError> {
        // Some exporters write `Tr 1` for opaque, and none means a material to be invisible by it.
        let opacity = self.dissolve.unwrap_or(if self.transparency < 1.0 { 1.0 - self.transparency } else { 1.0 });
        let has_highlights = self.shininess > 0.0 && self.illumination.is_none_or(|model| model >= 2.0);
        let specular = if has_highlights { self.specular.iter().sum::<f64>() / 3.0 } else { 0.0 };
        let emission = self.emission.unwrap_or([if self.emission_map.is_some() { 1.0 } else { 0.0 }; 3]);
        let mut material = Material {
            specular: specular.clamp(0.0, 1.0) as f32,
            shininess: self.shininess.clamp(0.0, 1000.0) as f32,
            emission: emission.map(|channel| (channel * 255.0).round() as u8),
            opacity: opacity.clamp(0.0, 1.0) as f32,
            ..Material::default()
        };
        let Some(first) = self.maps().next().filter(|_| has_uvs) else { return Ok(material) };
        material.repeat = first.scale;
        // OBJ counts v from the bottom.
        material.offset = [first.offset[0], 1.0 - first.scale[1] - first.offset[1]];
        let mut texture = |maps: [&Option<Map>; 2]| {
            let key = (maps.map(|map| Some(folder.join(&map.as_ref()?.file))), first.wrap);
            if let Some(texture) = textures.get(&key) {
                return Ok(Some(texture.clone()));
            }
            let texture = read_texture(&key.0, first.wrap)?.map(Arc::new);
            textures.extend(texture.clone().map(|texture| (key, texture)));
            Ok::<_, FileError>(texture)
        };
        material.texture = texture([&self.diffuse_map, &self.dissolve_map])?;
        material.emission_texture = texture([&self.emission_map, &None])?;
        Ok(material)
    }
}

/// The opacity is the second picture's alpha if it has any, and else its brightness.
fn read_texture(files: &[Option<PathBuf>; 2], wrap: Wrap) -> Result<Option<Texture>, FileError> {
    let Some(first) = files.iter().flatten().next() else { return Ok(None) };
    let read = |path: &PathBuf| decode(&read_side_file(path)?).map_err(|error| FileError::new(path, error));
    let mut picture = read(first)?;
    let (width, height) = picture.dimensions();
    let mask: Option<RgbaImage> = files[1].as_ref().map(read).transpose()?;
    let mask = mask.map(|mask| imageops::resize(&mask, width, height, imageops::Nearest));
    let channel = if mask.iter().flat_map(RgbaImage::pixels).any(|texel| texel[3] < 255) { 3 } else { 1 };
    for (x, y, texel) in picture.enumerate_pixels_mut() {
        if files[0].is_none() {
            texel.0 = [255; 4];
        }
        texel[3] = mask.as_ref().map_or(255, |mask| mask[(x, y)][channel]);
    }
    Texture::with_alpha(width, height, &picture, [wrap; 2]).map(Some).map_err(|error| FileError::new(first, error))
}
