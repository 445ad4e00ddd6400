//! The paper's figures 5 and 6.

use crate::trial::{Case, Catch, STORY, Tactic, Trial, gap};
use glam::{Vec2, Vec3, Vec3Swizzles};
use mindseye_motion::Solid;
use mindseye_types::Estimate;
use plotters::coord::Shift;
use plotters::prelude::*;
use std::path::Path;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

const CAT: RGBColor = RGBColor(232, 126, 20);
const BIRD: RGBColor = RGBColor(36, 92, 200);
const STONE: RGBColor = RGBColor(205, 200, 192);
const FONT: (&str, u32) = ("sans-serif", 15);
/// Distances go in this many bins of this many metres; the last takes all that is further.
const BINS: usize = 10;
const BIN: f32 = 2.0;

/// A view from above, `radius` metres around `middle`.
struct Map<'a> {
    middle: Vec2,
    radius: f32,
    obstacles: &'a [Solid],
    cat: &'a [Vec3],
    catches: &'a [Catch],
}

fn draw_map(area: &Area<'_>, title: &str, map: Map<'_>) -> Drawn {
    let Map { middle, radius, obstacles, cat, catches } = map;
    let area = area.margin(6, 6, 6, 6).titled(title, FONT)?;
    let (width, height) = area.dim_in_pixel();
    let centre = Vec2::new(width as f32, height as f32) / 2.0;
    let half_side = width.min(height) as f32 / 2.0 - 2.0;
    let at = |point: Vec2| {
        let offset = ((point - middle) / radius).clamp(-Vec2::ONE, Vec2::ONE);
        <(i32, i32)>::from((centre + offset * half_side).round().as_ivec2())
    };
    area.draw(&Rectangle::new([at(middle - radius), at(middle + radius)], STONE))?;
    for solid in obstacles {
        let outline = |angle: f32| {
            Vec2::from_angle(angle) / if solid.round { 1.0 } else { Vec2::from_angle(angle).abs().max_element() }
        };
        let corners = (0..48)
            .map(|step| at(solid.centre.xz() + solid.half.xz() * outline(step as f32 * std::f32::consts::TAU / 48.0)));
        area.draw(&Polygon::new(corners.collect::<Vec<_>>(), STONE))?;
    }
    let line = |points: &mut dyn Iterator<Item = Vec3>, style: ShapeStyle| {
        let mut points: Vec<_> = points.map(|point| at(point.xz())).collect();
        points.dedup();
        area.draw(&PathElement::new(points, style))
    };
    let width = if radius < 40.0 { 3 } else { 1 };
    line(&mut cat.iter().copied(), CAT.stroke_width(width))?;
    for catch in catches {
        line(&mut catch.story.iter().rev().step_by(3).map(|moment| moment.bird), BIRD.mix(0.7).stroke_width(width))?;
        area.draw(&Circle::new(at(catch.place().xz()), 2 + width, BLACK.filled()))?;
    }
    Ok(())
}

/// The share of all points in each bin, as a mean over the seeds that have any, with its interval.
fn histogram(
    area: &Area<'_>,
    title: &str,
    color: RGBColor,
    trials: &[Trial],
    points: fn(&Trial) -> Vec<Vec3>,
) -> Drawn {
    let bins = |trial: &Trial| {
        points(trial).into_iter().map(|at| ((gap(&trial.obstacles, at) / BIN) as usize).min(BINS - 1)).collect()
    };
    let seeds: Vec<Vec<usize>> = trials.iter().map(bins).filter(|bins: &Vec<usize>| !bins.is_empty()).collect();
    let mut chart = ChartBuilder::on(area)
        .caption(title, FONT)
        .margin(8)
        .x_label_area_size(34)
        .y_label_area_size(40)
        .build_cartesian_2d(0.0..BINS as f32 * BIN, 0.0..100.0)?;
    let mut axes = chart.configure_mesh();
    axes.disable_mesh().x_labels(6).y_labels(6).x_desc("metres to the nearest obstacle").y_desc("%");
    axes.x_label_formatter(&|x| format!("{x:.0}")).y_label_formatter(&|y| format!("{y:.0}")).draw()?;
    if seeds.is_empty() {
        return Ok(());
    }
    for bin in 0..BINS {
        let share =
            |bins: &Vec<usize>| 100.0 * bins.iter().filter(|found| **found == bin).count() as f64 / bins.len() as f64;
        let Estimate { mean, margin, .. } = Estimate::of(seeds.iter().map(share));
        let left = bin as f32 * BIN;
        chart.draw_series([Rectangle::new([(left + 0.1, 0.0), (left + BIN - 0.1, mean)], color.filled())])?;
        let interval = [(mean - margin).max(0.0), mean + margin].map(|y| (left + BIN / 2.0, y));
        if margin.is_finite() {
            chart.draw_series([PathElement::new(interval, BLACK)])?;
        }
    }
    Ok(())
}

pub fn five(path: &Path, cases: &[Case]) -> Drawn {
    let page = SVGBackend::new(path, (1500, 810)).into_drawing_area();
    page.fill(&WHITE)?;
    let cells = page.split_evenly((3, 6));
    for (index, Case { obstacle, view, trials }) in cases.iter().enumerate() {
        let cells = &cells[index % 3 * 6 + index / 3 * 3..];
        let number = index + 1;
        let Trial { obstacles, cat, catches, .. } = &trials[0];
        let map = Map { middle: Vec2::ZERO, radius: 55.0, obstacles, cat, catches };
        draw_map(&cells[0], &format!("{number}.a  {obstacle}, view {view}"), map)?;
        histogram(&cells[1], &format!("{number}.b  the cat"), CAT, trials, |trial| trial.cat.clone())?;
        histogram(&cells[2], &format!("{number}.c  its catches"), BIRD, trials, |trial| {
            trial.catches.iter().map(Catch::place).collect()
        })?;
    }
    Ok(page.present()?)
}

/// The first catch of each tactic with a whole story: chases of blind birds, and the others at view distance 50 or more.
pub fn six(path: &Path, cases: &[Case]) -> Drawn {
    let page = SVGBackend::new(path, (1200, 320)).into_drawing_area();
    page.fill(&WHITE)?;
    for (cell, (tactic, name)) in page.split_evenly((1, 4)).iter().zip(Tactic::ALL) {
        let apt = cases.iter().filter(|case| (case.view == "0") == (tactic == Tactic::Chase));
        let mut all = apt.flat_map(|case| {
            case.trials.iter().flat_map(move |trial| trial.catches.iter().map(move |catch| (case, trial, catch)))
        });
        let Some((case, trial, catch)) = all.find(|(.., catch)| catch.tactic == tactic && catch.story.len() >= STORY)
        else {
            cell.titled(&format!("{name}: none arose"), FONT)?;
            continue;
        };
        let cat: Vec<Vec3> = catch.story.iter().rev().step_by(3).map(|moment| moment.cat).collect();
        let catches = std::slice::from_ref(catch);
        let map = Map { middle: catch.place().xz(), radius: 28.0, obstacles: &trial.obstacles, cat: &cat, catches };
        draw_map(cell, &format!("{name} (view {})", case.view), map)?;
    }
    Ok(page.present()?)
}
