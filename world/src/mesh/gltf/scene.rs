//! The default scene, flattened into parts.

use super::data::Data;
use super::document::{Node, item};
use super::materials::{Paint, Textures};
use super::primitive::Vertices;
use crate::mesh::part::{MAX_TRIANGLES, MeshPart, transform};
use glam::{DMat4, DQuat, DVec4};
use mindseye_types::{Invalid, check};
use std::collections::BTreeSet;

fn placement(translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>) -> DMat4 {
    let rotation =
        rotation.and_then(|parts| DVec4::from(parts).try_normalize()).map_or(DQuat::IDENTITY, DQuat::from_vec4);
    DMat4::from_scale_rotation_translation(scale.unwrap_or([1.0; 3]).into(), rotation, translation.into())
}

/// Each node's place in the scene. Joints need theirs even if they are in no scene.
fn placements(nodes: &[Node]) -> Result<Vec<DMat4>, Invalid> {
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "nodes")?;
        check::that(!std::mem::replace(&mut has_parent[child], true), &format!("nodes[{child}]"), "has two parents")?;
    }
    let mut placements = vec![None; nodes.len()];
    let mut waiting: Vec<_> =
        (0..nodes.len()).filter(|node| !has_parent[*node]).map(|node| (node, DMat4::IDENTITY)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let Node { matrix, translation, rotation, scale, ref children, .. } = nodes[index];
        let own = matrix.map_or_else(|| placement(translation, rotation, scale), |it| DMat4::from_cols_array(&it));
        placements[index] = Some(parent * own);
        waiting.extend(children.iter().map(|child| (*child, parent * own)));
    }
    let in_a_circle =
        |index: usize| Invalid::new(format!("nodes[{index}]"), "is its own ancestor, or is below one that is");
    placements.into_iter().enumerate().map(|(index, placement)| placement.ok_or_else(|| in_a_circle(index))).collect()
}

struct Flattener<'a> {
    data: &'a Data<'a>,
    placements: Vec<DMat4>,
    textures: Textures,
    parts: Vec<MeshPart>,
    /// Instances multiply a small file's triangles, so they are counted as they come.
    triangles: usize,
    vertices: usize,
    notes: &'a mut BTreeSet<String>,
}

pub fn flatten(data: &Data<'_>, notes: &mut BTreeSet<String>) -> Result<Vec<MeshPart>, Invalid> {
    let document = data.document;
    check::that(!document.scenes.is_empty(), "scenes", "is missing or empty: there is no scene")?;
    let placements = placements(&document.nodes)?;
    let textures = Textures::default();
    let mut flattener = Flattener { data, placements, textures, parts: Vec::new(), triangles: 0, vertices: 0, notes };
    let mut waiting = item(&document.scenes, document.scene.unwrap_or(0), "scenes")?.nodes.clone();
    let mut visited = BTreeSet::new();
    while let Some(index) = waiting.pop() {
        let node = item(&document.nodes, index, "nodes")?;
        if visited.insert(index) && node.extensions.visibility.visible != Some(false) {
            flattener.add_node(node, flattener.placements[index])?;
            waiting.extend(&node.children);
        }
    }
    Ok(flattener.parts)
}

impl Flattener<'_> {
    fn add_node(&mut self, node: &Node, placement: DMat4) -> Result<(), Invalid> {
        let data = self.data;
        let Some(mesh_index) = node.mesh else { return Ok(()) };
        let mesh = item(&data.document.meshes, mesh_index, "meshes")?;
        let joints = node.skin.map(|skin| self.joints(skin)).transpose()?;
        let instances = self.instances(node)?;
        for (index, primitive) in mesh.primitives.iter().enumerate() {
            // A fault of an accessor has its own place.
            let within = |error: Invalid| match error.field().contains('[') {
                true => error,
                false => error.within(format_args!("meshes[{mesh_index}].primitives[{index}]")),
            };
            let Some(vertices) = Vertices::of(data, primitive)? else { continue };
            let paint = match primitive.material {
                Some(index) => self.textures.paint(data, item(&data.document.materials, index, "materials")?)?,
                None => Paint::default(),
            };
            let is_textured = paint.uv_set.is_some();
            let mut part = vertices.part(paint, node.weights.as_ref().unwrap_or(&mesh.weights)).map_err(within)?;
            if part.triangles.is_empty() {
                self.notes.insert("points and lines have no area, and are left out".into());
                continue;
            }
            if is_textured && part.uvs.is_empty() {
                self.notes.insert("some primitives have no texture coordinates, so their textures are left out".into());
                part.material.texture = None;
                part.material.emission_texture = None;
            }
            // The joints alone place a skin; its own node does not count.
            let is_skinned = joints.as_ref().map_or(Ok(false), |it| vertices.skin(&mut part, it)).map_err(within)?;
            for instance in &instances {
                self.add_part(part.clone(), if is_skinned { *instance } else { placement * *instance })?;
            }
        }
        Ok(())
    }

    fn add_part(&mut self, mut part: MeshPart, placement: DMat4) -> Result<(), Invalid> {
        self.triangles += part.triangles.len();
        self.vertices += part.vertices.len();
        let fits = self.triangles <= MAX_TRIANGLES && self.vertices <= 3 * MAX_TRIANGLES;
        check::that(fits, "nodes", format_args!("have more than the limit of {MAX_TRIANGLES} triangles"))?;
        transform(&mut part, placement);
        self.parts.push(part);
        Ok(())
    }

    /// What takes a vertex from its bind pose to where each joint now has it.
    fn joints(&self, skin: usize) -> Result<Vec<DMat4>, Invalid> {
        let skin = item(&self.data.document.skins, skin, "skins")?;
        let inverse_binds = skin.inverse_bind_matrices.map_or(Ok(Vec::new()), |index| self.data.read::<16>(index))?;
        let joint = |(index, node): (usize, &usize)| {
            let inverse_bind = inverse_binds.get(index).map_or(DMat4::IDENTITY, DMat4::from_cols_array);
            Ok(*item(&self.placements, *node, "nodes")? * inverse_bind)
        };
        skin.joints.iter().enumerate().map(joint).collect()
    }

    /// Those of `EXT_mesh_gpu_instancing`, or else the one that stays where it is.
    fn instances(&self, node: &Node) -> Result<Vec<DMat4>, Invalid> {
        let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DMat4::IDENTITY]) };
        let accessor = |name: &str| instancing.attributes.get(name).copied();
        let translations = accessor("TRANSLATION").map_or(Ok(Vec::new()), |index| self.data.read(index))?;
        let rotations = accessor("ROTATION").map_or(Ok(Vec::new()), |index| self.data.read(index))?;
        let scales = accessor("SCALE").map_or(Ok(Vec::new()), |index| self.data.read(index))?;
        let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
        let instance = |at: usize| {
            placement(
                translations.get(at).copied().unwrap_or_default(),
                rotations.get(at).copied(),
                scales.get(at).copied(),
            )
        };
        Ok((0..count).map(instance).collect())
    }
}
