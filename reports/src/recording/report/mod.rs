//! report.html: one file, with its data as JSON and its pictures inline. The script sets users' words only as text.

use super::digest::{Animation, Density, Digest};
use super::moment::{Ending, Footprint, Moment, id_of, row_of};
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::{IVec2, Vec2, Vec3Swizzles};
use mindseye_types::Shape;
use serde_json::{Value, json};
use std::cmp::Reverse;

/// The footprints that maps show.
const MAX_OUTLINES: usize = 5000;
/// The things listed as noticed most, and those listed of each kind as never noticed.
const MAX_NOTICED: usize = 10;
const MAX_UNNOTICED: usize = 5;
/// A thing whose half size reaches this many metres is the ground, which no map tries to take in.
const GROUND_SIZE: f32 = 1e4;
/// The radius drawn for a thing without a solid shape.
const DEFAULT_RADIUS: f32 = 0.3;
/// Coordinates are 16-bit shares of the map's size. This one marks an agent that is out of the world.
const ABSENT: u16 = u16::MAX;

/// The pictures are PNG files.
pub fn page(moment: &Moment<'_>, ending: &Ending<'_>, digest: &Digest, overview: &[u8], maps: &[Vec<u8>]) -> String {
    let setup = moment.setup;
    let data = json!({
        "name": setup.name,
        "description": setup.description,
        "parameters": setup.parameters,
        "seed": setup.seed.to_string(),
        "device": ending.details.device.to_string(),
        "hash": format!("{:016x}", ending.state_hash),
        "start": setup.seconds(digest.first_tick),
        "end": moment.time(),
        "ticks": digest.ticks,
        "agents": digest.max_agents,
        "kinds": setup.kinds.iter().map(|kind| &kind.name).collect::<Vec<_>>(),
        "outlines": outlines(moment, &ending.footprints),
        "animation": animation(moment, &digest.animation),
        "density": density(&digest.density, digest.ticks + 1),
        "events": {
            "names": setup.events,
            "interval": setup.seconds(digest.events.ticks_per_bin),
            "bins": digest.events.bins,
        },
        "noticed": noticed(moment, &digest.noticed),
        "tallies": ending.tallies.iter().filter(|(_, count)| *count > 0).collect::<Vec<_>>(),
        "stages": ending.stage_times.iter().map(|(name, time)| (name, time.as_secs_f64())).collect::<Vec<_>>(),
        "overview": data_url(overview),
        "maps": maps.iter().map(|map| data_url(map)).collect::<Vec<_>>(),
    });
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        // Without a `<`, no text can end the script that holds it.
        data = data.to_string().replace('<', "\\u003c"),
        script = include_str!("page.js"),
    )
}

fn data_url(png: &[u8]) -> String {
    format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png))
}

fn css_color(moment: &Moment<'_>, row: usize) -> String {
    let [red, green, blue] = moment.world.surfaces()[row].color;
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn outlines(moment: &Moment<'_>, footprints: &[Footprint]) -> Vec<Value> {
    let mut largest_first: Vec<&Footprint> = footprints.iter().collect();
    largest_first.sort_by(|a, b| b.reach.element_product().total_cmp(&a.reach.element_product()));
    let outline = |&Footprint { id, centre, half_size, heading, is_round, .. }: &Footprint| {
        json!([centre.x, centre.y, half_size.x, half_size.y, heading, is_round, css_color(moment, row_of(id))])
    };
    largest_first.into_iter().take(MAX_OUTLINES).map(outline).collect()
}

/// The corners of the box around the fixed things and all places that the animation visits.
fn bounds(moment: &Moment<'_>, animation: &Animation) -> [Vec2; 2] {
    let fixed = moment.rows(|kind| kind.is_fixed && kind.half_size.is_none_or(|half| half.x < GROUND_SIZE));
    let places = animation.frames.iter().flatten().copied().chain(fixed.map(|row| moment.positions[row].xz()));
    let mut places = places.filter(|place| place.is_finite());
    let first = places.next().unwrap_or_default();
    places.fold([first; 2], |[min, max], place| [min.min(place), max.max(place)])
}

fn animation(moment: &Moment<'_>, animation: &Animation) -> Value {
    let [min, max] = bounds(moment, animation);
    let margin = 1.0 + 0.03 * (max - min).max_element();
    let corner = min - margin;
    let size = max - min + 2.0 * margin;
    let encode = |place: &Vec2| {
        let scaled = (*place - corner) / size * f32::from(ABSENT - 1);
        if place.is_finite() { scaled.to_array().map(|code| code.round() as u16) } else { [ABSENT; 2] }
    };
    let positions: Vec<u8> = animation.frames.iter().flatten().flat_map(encode).flat_map(u16::to_le_bytes).collect();
    let agent = |&row: &usize| {
        let radius = match moment.world.shapes()[row] {
            Shape::Sphere { radius } | Shape::Capsule { radius, .. } | Shape::Cylinder { radius, .. } => radius,
            _ => moment.kind(row).half_size.map_or(DEFAULT_RADIUS, |half| half.xz().max_element()),
        };
        json!([id_of(row), moment.kinds[row].index(), radius, css_color(moment, row)])
    };
    json!({
        "least": corner,
        "size": size,
        "agents": animation.rows.iter().map(agent).collect::<Vec<_>>(),
        "out_of": animation.out_of,
        "frames": animation.frames.len(),
        "interval": moment.setup.seconds(animation.ticks_per_frame),
        "positions": BASE64_STANDARD.encode(positions),
    })
}

/// A count times `scale` is agents per square metre, as a mean over all `moments`.
fn density(density: &Density, moments: u64) -> Value {
    let Some([min, max]) = density.bounds else { return Value::Null };
    let cells = (min.y..=max.y).flat_map(|y| (min.x..=max.x).map(move |x| IVec2::new(x, y)));
    json!({
        "least": min.as_vec2() * density.side,
        "side": density.side,
        "columns": max.x - min.x + 1,
        "counts": cells.map(|cell| density.counts.get(&cell).copied().unwrap_or(0)).collect::<Vec<_>>(),
        "scale": 1.0 / (f64::from(density.side * density.side) * moments as f64),
    })
}

/// `counts` has, by row, the looks in which each thing was noticed.
fn noticed(moment: &Moment<'_>, counts: &[u64]) -> Value {
    let candidates = moment.rows(|kind| kind.can_be_sighted);
    let mut rows: Vec<usize> = candidates.filter(|&row| moment.present[row] || counts[row] > 0).collect();

    let mut kinds = Vec::new();
    for kind in 0..moment.setup.kinds.len() {
        let things: Vec<usize> = rows.iter().copied().filter(|&row| moment.kinds[row].index() == kind).collect();
        if things.is_empty() {
            continue;
        }
        let unnoticed: Vec<u32> = things.iter().copied().filter(|&row| counts[row] == 0).map(id_of).collect();
        kinds.push(json!({
            "kind": kind,
            "things": things.len(),
            "sightings": things.iter().map(|&row| counts[row]).sum::<u64>(),
            "never": unnoticed.len(),
            "examples": unnoticed[..unnoticed.len().min(MAX_UNNOTICED)],
        }));
    }

    rows.retain(|&row| counts[row] > 0);
    rows.sort_by_key(|&row| Reverse(counts[row]));
    let thing = |&row: &usize| {
        json!({
            "id": id_of(row),
            "kind": moment.kinds[row].index(),
            "sightings": counts[row],
            "color": css_color(moment, row),
        })
    };
    json!({"kinds": kinds, "most": rows.iter().take(MAX_NOTICED).map(thing).collect::<Vec<_>>()})
}
