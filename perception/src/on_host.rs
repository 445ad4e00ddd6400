//! Looks whose results stay on a host's own device.

use crate::destinations::Destinations;
use crate::error::Error;
use crate::pass::Budget;
use crate::perception::Perception;
use crate::request::Request;
use mindseye_shaders::DeviceExt;
use mindseye_types::{Invalid, check};
use mindseye_world::{Eye, World};

impl Perception {
    /// Submits a look to the device's queue and returns; nothing is read back. Later work on that queue sees the results.
    ///
    /// All eyes must have one camera. The buffers that are given decide the outputs, and the request can keep no history.
    pub fn look_into(
        &mut self,
        world: &World,
        eyes: &[Eye],
        request: &Request,
        to: &Destinations<'_>,
    ) -> Result<(), Error> {
        self.check_turn()?;
        let request = request.clone().outputs(to.outputs(eyes, request.max_sightings)?);
        request.validate()?;
        let is_plain = !request.keeps_history() && !request.has_targets() && request.misses.is_none();
        check::that(is_plain, "request", "has targets, misses or a history, which need results on the host")?;
        self.prepare(Budget::default(), world, eyes, &request)?;
        check::that(self.groups.len() <= 1, "eyes", "must all have one camera")?;
        let (renderer, gpu) =
            self.gpu.as_mut().zip(self.device.gpu()).ok_or_else(|| Invalid::new("device", "has no GPU"))?;
        renderer.deliver(gpu, &self.scene, &self.pass, &self.groups, to)
    }
}
