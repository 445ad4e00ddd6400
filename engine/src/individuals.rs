//! What sets a thing apart from the others of its kind.

use crate::things::{Things, id_of};
use mindseye_scenario::Draw;
use mindseye_types::{Purpose, Stream};
use mindseye_world::FileError;

/// Draws the values of a row that is about to come into the world at `tick`. Its size is among them, so it is placed after.
pub fn draw(things: &mut Things, row: usize, seed: u64, tick: u64) -> Result<(), FileError> {
    let draws = &things.kind(row).draws;
    if draws.is_empty() {
        return Ok(());
    }
    let own_seed = Stream::new(seed, row as u64, tick, Purpose::Individual).bits();
    let traits = draws.traits(own_seed);
    let values: Box<[f32]> = draws.values.iter().map(|draw| draw.value(own_seed, traits)).collect();
    let refused = draws.values.iter().zip(&values).find(|(draw, value)| !draw.limits.contains(*value));
    if let Some((draw, value)) = refused {
        let kind = &things.kind(row).name;
        let traits: Vec<String> =
            things.names().save_traits(traits).iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let traits = if traits.is_empty() { "no traits".into() } else { traits.join(", ") };
        let cause = format!(
            "`kinds.{kind}.{}` {} for the `{kind}` {}, which has {traits}",
            draw.field,
            problem(draw, *value),
            id_of(row)
        );
        return Err(things.scenario.fault_at(draw.offset, cause));
    }
    things.traits[row] = traits;
    things.drawn[row] = values;
    Ok(())
}

fn problem(draw: &Draw, value: f32) -> String {
    let formula = draw.formula().expect("distributions keep within the limits");
    let result = if value.is_nan() { "no number".into() } else { value.to_string() };
    format!("must be from {} to {}, but `{formula}` gives {result}", draw.limits.start(), draw.limits.end())
}
