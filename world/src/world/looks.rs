//! Setting how entities look, a column at a time.

use super::World;
use crate::material::MaterialId;
use crate::revisions::Change;
use mindseye_types::{Invalid, check};

impl World {
    /// Sets the colours of the entities from `first_row` on.
    pub fn set_colors(&mut self, first_row: usize, colors: &[[u8; 3]]) -> Result<(), Invalid> {
        self.check_rows("colors", first_row, colors.len())?;
        for (surface, color) in self.surfaces[first_row..].iter_mut().zip(colors) {
            surface.color = *color;
        }
        self.revisions.note(Change::Looks);
        Ok(())
    }

    /// Sets the materials of the entities from `first_row` on.
    pub fn set_materials(&mut self, first_row: usize, materials: &[Option<MaterialId>]) -> Result<(), Invalid> {
        self.check_rows("materials", first_row, materials.len())?;
        materials.iter().flatten().try_for_each(|material| self.check_material(*material))?;
        for (surface, material) in self.surfaces[first_row..].iter_mut().zip(materials) {
            surface.material = *material;
        }
        self.revisions.note(Change::Looks);
        Ok(())
    }

    /// Sets the [scales](crate::Entity::scale) of the entities from `first_row` on.
    pub fn set_scales(&mut self, first_row: usize, scales: &[[f32; 3]]) -> Result<(), Invalid> {
        self.check_rows("scales", first_row, scales.len())?;
        if let Some(index) = scales.iter().position(|scale| check::positive("", scale).is_err()) {
            return check::positive(&format!("scales[{index}]"), &scales[index]);
        }
        self.scales[first_row..][..scales.len()].copy_from_slice(scales);
        self.revisions.note(Change::Looks);
        // A mesh's middle moves with its scale.
        self.revisions.note(Change::Poses);
        Ok(())
    }

    /// Shows or hides the entities from `first_row` on. A part does not follow its whole.
    pub fn set_visible(&mut self, first_row: usize, visible: &[bool]) -> Result<(), Invalid> {
        self.check_rows("visible", first_row, visible.len())?;
        self.visible[first_row..][..visible.len()].copy_from_slice(visible);
        self.revisions.note(Change::Looks);
        Ok(())
    }
}
