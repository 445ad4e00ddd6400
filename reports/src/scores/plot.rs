//! scores.svg: a panel for each measure, with a row for each model and baseline.

use super::Scores;
use super::metrics::METRICS;
use crate::error::Error;
use crate::folder::Folder;
use mindseye_types::Estimate;
use plotters::coord::Shift;
use plotters::prelude::*;
use std::io::Write;

const MODEL: RGBColor = RGBColor(36, 92, 200);
const BASELINE: RGBColor = RGBColor(130, 130, 130);
const COLUMNS: usize = 4;
const FONT: (&str, u32) = ("sans-serif", 16);

type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub fn write(folder: &mut Folder, scores: &Scores) -> Result<(), Error> {
    let mut svg = String::new();
    draw(&mut svg, scores).map_err(|error| Error::Plot(error.to_string()))?;
    folder.write("scores.svg", |file| file.write_all(svg.as_bytes()))
}

fn draw(svg: &mut String, scores: &Scores) -> Drawn {
    let panel_height = 70 + 24 * scores.names().count() as u32;
    let page = SVGBackend::with_string(svg, (330 * COLUMNS as u32, 40 + 2 * panel_height)).into_drawing_area();
    page.fill(&WHITE)?;
    let title =
        format!("Means over {} pictures, with 95% intervals. Higher is better, but for KL.", scores.viewings.len());
    page.draw(&Text::new(title, (12, 12), FONT.into_font()))?;
    for (metric, panel) in page.split_vertically(40).1.split_evenly((2, COLUMNS)).iter().enumerate().take(METRICS.len())
    {
        draw_panel(panel, scores, metric)?;
    }
    page.present()
}

fn draw_panel(panel: &DrawingArea<SVGBackend<'_>, Shift>, scores: &Scores, metric: usize) -> Drawn {
    let names: Vec<&str> = scores.names().collect();
    let estimates = (0..names.len()).map(|model| (model, scores.estimate(model, metric)));
    // The margin of a single picture is NaN, which `max` passes over.
    let ends = |estimate: Estimate| [-1.0, 1.0].map(|sign| estimate.mean + sign * estimate.margin.max(0.0));
    let rows: Vec<_> = estimates.filter(|(_, estimate)| estimate.samples > 0).collect();
    let min = rows.iter().map(|(_, estimate)| ends(*estimate)[0]).reduce(f64::min).unwrap_or(0.0);
    let max = rows.iter().map(|(_, estimate)| ends(*estimate)[1]).reduce(f64::max).unwrap_or(1.0);
    let room = 0.08 * (max - min).max(0.01);
    let mut chart = ChartBuilder::on(panel)
        .caption(METRICS[metric].1, FONT.into_font())
        .margin(8)
        .x_label_area_size(24)
        .y_label_area_size(96)
        .build_cartesian_2d(min - room..max + room, -(names.len() as i32)..1)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .x_labels(5)
        .y_labels(names.len() + 2)
        .y_label_formatter(&|y| names.get(-y as usize).copied().unwrap_or_default().into())
        .draw()?;
    for (model, estimate) in rows {
        let color = if model < scores.entries.models.len() { MODEL } else { BASELINE };
        let y = -(model as i32);
        chart.draw_series([PathElement::new(ends(estimate).map(|x| (x, y)), color.stroke_width(2))])?;
        chart.draw_series([Circle::new((estimate.mean, y), 3, color.filled())])?;
    }
    Ok(())
}
