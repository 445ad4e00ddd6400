//! A running or terminal cost, as scenario files and Python give it.

use mindseye_imagination::{Condition, Cost, Groups};
use mindseye_types::{Invalid, check, refuse_keys};
use serde::Deserialize;

/// What `cost` can be.
const COSTS: [&str; 7] = ["distance", "clearance", "touch", "seen", "speed", "effort", "smoothness"];

/// The keys of a cost. Which of them apply depends on its `cost`.
#[derive(Clone, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct CostFields {
    #[cfg_attr(feature = "schema", schemars(extend("enum" = COSTS)))]
    cost: String,
    weight: Option<f32>,
    to: Option<String>,
    point: Option<[f32; 3]>,
    falloff: Option<f32>,
    by: Option<String>,
    within: Option<f32>,
    field_of_view: Option<f32>,
    speed: Option<f32>,
}

impl CostFields {
    /// The cost and its weight. `label` gives the label for the things that a key's text picks.
    pub fn build(
        mut self,
        mut label: impl FnMut(&str, &str) -> Result<Groups, Invalid>,
    ) -> Result<(Cost, f32), Invalid> {
        let name = self.cost.to_lowercase();
        macro_rules! take {
            ($key:ident) => {
                self.$key
                    .take()
                    .ok_or_else(|| Invalid::new(stringify!($key), format!("is missing; `{name}` needs it")))?
            };
        }
        let cost = match name.as_str() {
            "distance" if self.point.is_some() => {
                let point = take!(point);
                check::finite("point", &point)?;
                Cost::distance_to(point)
            }
            "distance" => Cost::distance(label("to", &take!(to))?),
            "clearance" => {
                let falloff = take!(falloff);
                check::positive("falloff", &[falloff])?;
                Cost::clearance(label("to", &take!(to))?, falloff)
            }
            "touch" => Cost::holds(Condition::touching(label("to", &take!(to))?, Groups::ACTOR)),
            "seen" => {
                Cost::holds(seen(Groups::ACTOR, label("by", &take!(by))?, take!(within), self.field_of_view.take())?)
            }
            "speed" => {
                let speed = take!(speed);
                check::not_negative("speed", speed)?;
                Cost::speed(speed)
            }
            "effort" => Cost::effort(),
            "smoothness" => Cost::smoothness(),
            _ => return Err(Invalid::new("cost", format!("is `{}`; {}", self.cost, check::suggestion(&name, COSTS)))),
        };
        refuse_keys!(self, format_args!("this `{name}`"); to, point, falloff, by, within, field_of_view, speed);
        let weight = self.weight.unwrap_or(1.0);
        check::not_negative("weight", weight)?;
        Ok((cost, weight))
    }
}

/// Without a field of view, a watcher sees all round.
pub(crate) fn seen(what: Groups, by: Groups, within: f32, field_of_view: Option<f32>) -> Result<Condition, Invalid> {
    let degrees = field_of_view.unwrap_or(360.0);
    check::not_negative("within", within)?;
    check::between("field_of_view", degrees, 0.0, 360.0)?;
    Ok(Condition::seen(what, by, within, degrees))
}
