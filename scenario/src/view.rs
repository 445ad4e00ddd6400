//! How a scenario is first shown to people.

use crate::fields::root;
use mindseye_mind::Taxonomy;
use mindseye_types::{Invalid, check};
use mindseye_world::{Lighting, Loader};

/// What is absent follows from where things stand.
#[derive(Clone, Debug)]
pub struct View {
    pub centre: Option<[f32; 3]>,
    pub distance: Option<f32>,
    /// These two are in radians.
    pub yaw: Option<f32>,
    pub pitch: Option<f32>,
    /// By kind: whether the agent that is first selected may be of it.
    pub select: Vec<bool>,
    pub follow: Option<bool>,
    pub lighting: Lighting,
}

impl View {
    /// `lighting` is what eyes see by.
    pub(crate) fn compile(
        fields: &root::View,
        taxonomy: &Taxonomy,
        lighting: &Lighting,
        loader: &mut Loader<'_>,
    ) -> Result<Self, Invalid> {
        check::finite("centre", &fields.centre.unwrap_or_default())?;
        check::between("distance", fields.distance.unwrap_or(1.0), 0.1, 1e6)?;
        check::finite("yaw_degrees", &[fields.yaw_degrees.unwrap_or(0.0)])?;
        check::between("pitch_degrees", fields.pitch_degrees.unwrap_or(0.0), -90.0, 90.0)?;
        let select = fields.select.as_ref().map(|name| taxonomy.named("select", name)).transpose()?;
        Ok(Self {
            centre: fields.centre,
            distance: fields.distance,
            yaw: fields.yaw_degrees.map(f32::to_radians),
            pitch: fields.pitch_degrees.map(f32::to_radians),
            select: taxonomy
                .ids()
                .map(|kind| select.is_none_or(|select| taxonomy.lineage(kind).any(|ancestor| ancestor == select)))
                .collect(),
            follow: fields.follow,
            lighting: fields.light.over(lighting, loader).map_err(|error| error.within("light"))?,
        })
    }
}
