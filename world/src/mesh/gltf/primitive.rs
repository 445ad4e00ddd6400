//! One primitive as a part, with its morph targets and its skin applied.

use super::data::Data;
use super::document::{Attributes, Primitive};
use super::materials::{Paint, to_srgb};
use crate::mesh::part::{MeshPart, turned_normal};
use glam::{DMat4, DVec2, DVec3};
use mindseye_types::{Invalid, check};

/// Reads the attributes of one primitive, all of which must have an element for each of its vertices.
pub struct Vertices<'a> {
    data: &'a Data<'a>,
    primitive: &'a Primitive,
    count: usize,
}

impl<'a> Vertices<'a> {
    /// `None` for a primitive without positions, which glTF says to skip.
    pub fn of(data: &'a Data<'a>, primitive: &'a Primitive) -> Result<Option<Self>, Invalid> {
        let Some(positions) = primitive.attributes.get("POSITION") else { return Ok(None) };
        Ok(Some(Self { data, primitive, count: data.accessor(*positions)?.count }))
    }

    /// Empty if there is no such attribute.
    fn read<const N: usize>(&self, attributes: &Attributes, name: &str) -> Result<Vec<[f64; N]>, Invalid> {
        let Some(&index) = attributes.get(name) else { return Ok(Vec::new()) };
        let accessor = self.data.accessor(index)?;
        let problem = format_args!("has {} elements for {} vertices", accessor.count, self.count);
        check::that(accessor.count == self.count, &format!("accessors[{index}]"), problem)?;
        // Integers can be nothing but fractions here, and some exporters forget to say so.
        self.data.read_scaled(index, accessor.normalized || name.starts_with("COLOR"))
    }

    /// An attribute, plus each morph target's by its weight.
    fn morphed(&self, name: &str, weights: &[f64]) -> Result<Vec<[f64; 3]>, Invalid> {
        let mut values = self.read::<3>(&self.primitive.attributes, name)?;
        for (target, weight) in self.primitive.targets.iter().zip(weights).filter(|(_, weight)| **weight != 0.0) {
            for (value, change) in values.iter_mut().zip(self.read::<3>(target, name)?) {
                *value = (DVec3::from(*value) + *weight * DVec3::from(change)).into();
            }
        }
        Ok(values)
    }

    fn colors(&self) -> Result<Vec<[f64; 4]>, Invalid> {
        let attributes = &self.primitive.attributes;
        let Some(index) = attributes.get("COLOR_0") else { return Ok(vec![[1.0; 4]; self.count]) };
        if self.data.accessor(*index)?.shape == "VEC4" {
            return self.read(attributes, "COLOR_0");
        }
        Ok(self.read(attributes, "COLOR_0")?.iter().map(|&[red, green, blue]| [red, green, blue, 1.0]).collect())
    }

    /// Empty for points and lines.
    fn triangles(&self) -> Result<Vec<[u32; 3]>, Invalid> {
        let indices: Vec<u32> = match self.primitive.indices {
            Some(index) => self.data.read_scaled(index, false)?.iter().map(|[vertex]| *vertex as u32).collect(),
            None => (0..self.count as u32).collect(),
        };
        if let Some(index) = indices.iter().find(|index| **index as usize >= self.count) {
            return Err(Invalid::new("indices", format!("has {index}, but there are only {} vertices", self.count)));
        }
        let strip = |(number, &[a, b, c]): (usize, &[u32; 3])| if number % 2 == 0 { [a, b, c] } else { [a, c, b] };
        Ok(match self.primitive.mode.unwrap_or(4) {
            0..4 => Vec::new(),
            4 => indices.as_chunks().0.into(),
            5 => indices.array_windows().enumerate().map(strip).collect(),
            6 => indices.array_windows().map(|[_, b, c]| [indices[0], *b, *c]).collect(),
            mode => return Err(Invalid::new("mode", format!("is {mode}, which glTF lacks"))),
        })
    }

    /// `weights` are those of the morph targets.
    pub fn part(&self, paint: Paint, weights: &[f64]) -> Result<MeshPart, Invalid> {
        let vertices = self.morphed("POSITION", weights)?;
        let mut part =
            MeshPart { vertices, triangles: self.triangles()?, blends_linearly: true, ..MeshPart::default() };
        let normals = self.morphed("NORMAL", weights)?;
        part.normals = normals.iter().map(|normal| DVec3::from(*normal).normalize_or_zero().as_vec3().into()).collect();
        let colors = self.colors()?;
        part.colors = colors.iter().map(|color| [0, 1, 2].map(|at| to_srgb(color[at] * paint.color[at]))).collect();
        if paint.has_alpha {
            part.opacities = colors.iter().map(|[.., alpha]| (alpha * 255.0).round() as u8).collect();
        }
        let uvs = self.read(&self.primitive.attributes, &format!("TEXCOORD_{}", paint.uv_set.unwrap_or(0)))?;
        part.uvs =
            uvs.iter().map(|uv| paint.uv_transform.transform_point2(DVec2::from(*uv).as_vec2()).into()).collect();
        part.material = paint.material;
        Ok(part)
    }

    /// Moves each vertex by the blend of its joints' matrices. Gives false if the primitive has no joints.
    pub fn skin(&self, part: &mut MeshPart, joints: &[DMat4]) -> Result<bool, Invalid> {
        let attributes = &self.primitive.attributes;
        let mut blends = vec![DMat4::ZERO; self.count];
        for set in (0..).take_while(|set| attributes.contains_key(&format!("JOINTS_{set}"))) {
            let indices = self.read::<4>(attributes, &format!("JOINTS_{set}"))?;
            let weights = self.read::<4>(attributes, &format!("WEIGHTS_{set}"))?;
            for (blend, (indices, weights)) in blends.iter_mut().zip(indices.into_iter().zip(weights)) {
                for (index, weight) in indices.into_iter().zip(weights).filter(|(_, weight)| *weight != 0.0) {
                    let unknown = || Invalid::new("attributes", format!("name joint {index}, which the skin lacks"));
                    *blend += *joints.get(index as usize).ok_or_else(unknown)? * weight;
                }
            }
        }
        // The last entry of a blend is the sum of its weights, which exporters round.
        for (vertex, blend) in blends.iter().enumerate().filter(|(_, blend)| blend.w_axis.w > 0.0) {
            let moved = *blend * DVec3::from(part.vertices[vertex]).extend(1.0);
            part.vertices[vertex] = (moved.truncate() / blend.w_axis.w).into();
            if let Some(normal) = part.normals.get_mut(vertex) {
                *normal = turned_normal(*blend, *normal);
            }
        }
        Ok(attributes.contains_key("JOINTS_0"))
    }
}
