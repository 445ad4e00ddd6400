//! Wavefront OBJ, with its material files.

mod faces;
mod materials;
mod statements;

use super::part::MeshPart;
use crate::error::FileError;
use faces::{Corner, Face, Lists};
use glam::DVec3;
use statements::{Source, Statement, locate};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

/// The faces of one object that have one material become a part.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Group<'a> {
    object: usize,
    material: Option<&'a str>,
}

#[derive(Default)]
struct Contents<'a> {
    lists: Lists,
    groups: BTreeMap<Group<'a>, Vec<Face>>,
    libraries: Vec<PathBuf>,
}

pub fn read(path: &Path, notes: &mut BTreeSet<String>) -> Result<Vec<MeshPart>, FileError> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let source = Source::read(path)?;
    let Contents { lists, groups, libraries } = Contents::parse(&source, folder, notes)?;
    let mut entries = HashMap::new();
    for library in &libraries {
        let unreadable = |fault| FileError::new(path, format_args!("its material file cannot be read: {fault}"));
        for (name, entry) in materials::read(folder, library).map_err(unreadable)? {
            // The first library that has a name counts.
            entries.entry(name).or_insert(entry);
        }
    }
    for face in groups.values().flatten() {
        if let Some((list, index, length)) = face.corners.iter().find_map(|corner| lists.overrun(corner)) {
            return Err(
                source.fault(face.offset, format_args!("it names `{list}` {}, but there are {length}", index + 1))
            );
        }
    }

    let smooth_normals = lists.smooth_normals(groups.values().flatten());
    let mut textures = materials::Textures::new();
    let mut parts = Vec::new();
    for (group, faces) in &groups {
        let entry = group.material.and_then(|name| entries.get(name));
        if let (Some(name), None) = (group.material, entry) {
            notes.insert(format!("no material file has `{name}`, so those faces are white"));
        }
        let entry = entry.cloned().unwrap_or_default();
        let mut part = lists.part(faces, entry.color(), &smooth_normals);
        if part.uvs.is_empty() && entry.maps().next().is_some() {
            notes.insert("some faces have no `vt`, so their textures are left out".into());
        }
        let unreadable = |fault| FileError::new(path, format_args!("its texture cannot be read: {fault}"));
        part.material = entry.material(folder, !part.uvs.is_empty(), &mut textures).map_err(unreadable)?;
        parts.push(part);
    }
    Ok(parts)
}

/// The material files, and the textures that those name.
pub fn side_files(path: &Path) -> Vec<PathBuf> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let Ok(source) = Source::read(path) else { return Vec::new() };
    let mut names = Vec::new();
    for library in source.statements().filter(|it| it.keyword == "mtllib").flat_map(|it| libraries(&it, folder)) {
        let entries = materials::read(folder, &library).unwrap_or_default();
        names.push(library);
        names.extend(entries.iter().flat_map(|(_, entry)| entry.maps()).map(|map| map.file.clone()));
    }
    names
}

/// The format lists several files, but Blender writes the name of one with its spaces.
fn libraries(statement: &Statement<'_>, folder: &Path) -> Vec<PathBuf> {
    let whole = locate(folder, statement.rest);
    let listed: Vec<PathBuf> = statement.rest.split_whitespace().map(|name| locate(folder, name)).collect();
    if listed.iter().all(|name| folder.join(name).is_file()) { listed } else { vec![whole] }
}

impl<'a> Contents<'a> {
    fn parse(source: &'a Source, folder: &Path, notes: &mut BTreeSet<String>) -> Result<Self, FileError> {
        let mut contents = Self::default();
        let mut group = Group::default();
        let mut smoothing_group = 0;
        for statement in source.statements() {
            let lists = &mut contents.lists;
            match statement.keyword.as_str() {
                "v" => {
                    // A fourth number alone is a weight, which only curves use.
                    let numbers = statement.numbers(3)?;
                    lists.vertices.push(DVec3::from_slice(&numbers));
                    lists.colors.push(numbers[3..].first_chunk().copied().unwrap_or([1.0; 3]));
                }
                "vt" => {
                    let numbers = statement.numbers(1)?;
                    lists.uvs.push([numbers[0] as f32, 1.0 - *numbers.get(1).unwrap_or(&0.0) as f32]);
                }
                // Exporters write `nan` for the normal of a face without area.
                "vn" => lists.normals.push(statement.numbers(3).map_or(DVec3::ZERO, |it| DVec3::from_slice(&it))),
                "f" | "fo" => {
                    let corners = statement.words().map(|word| corner(word, lists, &statement));
                    let corners: Vec<Corner> = corners.collect::<Result<_, _>>()?;
                    if corners.len() < 3 {
                        notes.insert("faces of fewer than three corners are left out".into());
                        continue;
                    }
                    let face = Face { corners, smoothing_group, offset: statement.offset() };
                    contents.groups.entry(group).or_default().push(face);
                }
                "o" | "g" => group.object += 1,
                "usemtl" => group.material = Some(statement.rest).filter(|name| !["", "(null)"].contains(name)),
                "mtllib" => contents.libraries.extend(libraries(&statement, folder)),
                "s" => smoothing_group = if statement.rest == "on" { 1 } else { statement.rest.parse().unwrap_or(0) },
                "p" | "l" | "curv" => {
                    _ = notes.insert("points, lines and curves have no area, and are left out".into())
                }
                "surf" => _ = notes.insert("free-form surfaces are left out; export them as polygons".into()),
                _ => {}
            }
        }
        // Scanners write colours from 0 to 255.
        let colors = &mut contents.lists.colors;
        if colors.as_flattened().iter().any(|channel| *channel >= 2.0) {
            let given = colors.iter_mut().filter(|color| **color != [1.0; 3]);
            given.flatten().for_each(|channel| *channel /= 255.0);
        }
        Ok(contents)
    }
}

/// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`. Indices count from 1, or back from the last so far.
fn corner(word: &str, lists: &Lists, statement: &Statement<'_>) -> Result<Corner, FileError> {
    let unreadable = || statement.fault(format_args!("`{word}` names no vertex"));
    let mut fields = word.split('/');
    let mut index = |length: usize| {
        let Some(field) = fields.next().filter(|field| !field.is_empty()) else { return Ok(None) };
        let number: isize = field.parse().map_err(|_| unreadable())?;
        let index = if number > 0 { Some(number as usize - 1) } else { length.checked_add_signed(number) };
        index.filter(|_| number != 0).map(Some).ok_or_else(unreadable)
    };
    let vertex = index(lists.vertices.len())?.ok_or_else(unreadable)?;
    Ok(Corner { vertex, uv: index(lists.uvs.len())?, normal: index(lists.normals.len())? })
}
