//! sweep.svg. Each measure has a panel of means and 95% intervals along the first varied parameter, with a series for
//! each combination of the others.

use super::results::{Results, VariedParameter};
use super::summary::Summary;
use crate::error::Error;
use crate::folder::Folder;
use mindseye_types::Estimate;
use plotters::coord::Shift;
use plotters::prelude::*;
use std::io::Write;

const COLORS: [RGBColor; 6] = [
    RGBColor(36, 92, 200),
    RGBColor(232, 126, 20),
    RGBColor(30, 140, 80),
    RGBColor(200, 50, 60),
    RGBColor(130, 80, 190),
    RGBColor(90, 90, 90),
];
const FONT: (&str, u32) = ("sans-serif", 16);
const COLUMNS: usize = 4;
const PANEL_WIDTH: u32 = 320;
const PANEL_HEIGHT: u32 = 230;
const LINE_HEIGHT: u32 = 20;
const TITLE_LINES: usize = 2;
/// The series stand side by side over this share of the way between two values.
const SPREAD: f64 = 0.3;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;

pub fn write(folder: &mut Folder, results: &Results<'_>, summary: &Summary<'_>) -> Result<(), Error> {
    let unvaried = VariedParameter { name: String::new(), values: vec![String::new()] };
    let axis = results.varied.first().unwrap_or(&unvaried);
    let plot = Plot { results, summary, axis, series: summary.combinations.len() / axis.values.len() };
    let mut svg = String::new();
    plot.draw(&mut svg).map_err(|error| Error::Plot(error.to_string()))?;
    folder.write("sweep.svg", |file| file.write_all(svg.as_bytes()))
}

fn color(series: usize) -> RGBColor {
    COLORS[series % COLORS.len()]
}

struct Plot<'a> {
    results: &'a Results<'a>,
    summary: &'a Summary<'a>,
    /// The parameter along the X axis, whose values stand at 0, 1, 2 and so on.
    axis: &'a VariedParameter,
    /// How many there are.
    series: usize,
}

impl Plot<'_> {
    fn draw(&self, svg: &mut String) -> Drawn {
        let has_legend = self.results.varied.len() > 1;
        let legend_lines = if has_legend { self.series.div_ceil(COLUMNS) } else { 0 };
        let top = (TITLE_LINES + legend_lines) as u32 * LINE_HEIGHT;
        let rows = self.summary.measures.len().div_ceil(COLUMNS).max(1);
        let size = (COLUMNS as u32 * PANEL_WIDTH, top + rows as u32 * PANEL_HEIGHT);
        let page = SVGBackend::with_string(svg, size).into_drawing_area();
        page.fill(&WHITE)?;

        let seeds = self.results.runs.len() / self.summary.combinations.len();
        let title = format!("{}: means over {seeds} seeds, with 95% intervals", self.results.name);
        page.draw(&Text::new(title, (12, 12), FONT.into_font()))?;
        if has_legend {
            self.draw_legend(&page)?;
        }
        let (_, below) = page.split_vertically(top);
        let panels = below.split_evenly((rows, COLUMNS));
        for (measure, panel) in panels.iter().enumerate().take(self.summary.measures.len()) {
            self.draw_panel(panel, measure)?;
        }
        page.present()
    }

    fn draw_legend(&self, page: &Area<'_>) -> Drawn {
        for (series, combination) in self.summary.combinations.iter().enumerate().take(self.series) {
            let others = &combination.settings[1..];
            let label: Vec<String> = others.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            let x = 18 + (series % COLUMNS) as u32 * PANEL_WIDTH;
            let y = 4 + (TITLE_LINES + series / COLUMNS) as u32 * LINE_HEIGHT;
            let entry = EmptyElement::at((x as i32, y as i32))
                + Circle::new((0, 0), 5, color(series).filled())
                + Text::new(label.join(", "), (12, -6), FONT.into_font());
            page.draw(&entry)?;
        }
        Ok(())
    }

    fn draw_panel(&self, panel: &Area<'_>, measure: usize) -> Drawn {
        let combinations = &self.summary.combinations;
        let estimates: Vec<Estimate> = combinations.iter().map(|combination| combination.estimates[measure]).collect();
        let min = estimates.iter().map(|estimate| estimate.mean).fold(0.0, f64::min);
        // The margin of a single sample is NaN, which `max` passes over.
        let tops = estimates.iter().map(|estimate| estimate.mean.max(estimate.mean + estimate.margin));
        let max = tops.fold(0.0, f64::max);
        let values = self.axis.values.len();

        let mut chart = ChartBuilder::on(panel)
            .caption(self.summary.measures[measure], FONT.into_font())
            .margin(10)
            .x_label_area_size(36)
            .y_label_area_size(44)
            .build_cartesian_2d(-0.5..values as f64 - 0.5, min..if max > min { 1.08 * max } else { 1.0 })?;
        chart
            .configure_mesh()
            .disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .y_labels(6)
            .x_labels(values.min(10) + 1)
            .x_label_formatter(&|x| self.label(*x))
            .x_desc(&self.axis.name)
            .draw()?;

        let cap = 0.02 * values as f64;
        for series in 0..self.series {
            let color = color(series);
            let points = self.points(&estimates, series);
            let means = || points.iter().map(|(x, estimate)| (*x, estimate.mean));
            chart.draw_series(LineSeries::new(means(), color.mix(0.5)))?;
            for &(x, estimate) in points.iter().filter(|(_, estimate)| estimate.samples > 1) {
                let low = (estimate.mean - estimate.margin).max(min);
                let high = estimate.mean + estimate.margin;
                let strokes =
                    [[(x, low), (x, high)], [(x - cap, low), (x + cap, low)], [(x - cap, high), (x + cap, high)]];
                chart.draw_series(strokes.map(|stroke| PathElement::new(stroke, color)))?;
            }
            chart.draw_series(means().map(|point| Circle::new(point, 2, color.filled())))?;
        }
        Ok(())
    }

    /// The estimates of one series that have samples, each with its X.
    fn points(&self, estimates: &[Estimate], series: usize) -> Vec<(f64, Estimate)> {
        let offset = SPREAD * ((series as f64 + 0.5) / self.series as f64 - 0.5);
        let along_the_axis = estimates.iter().skip(series).step_by(self.series).enumerate();
        let sampled = along_the_axis.filter(|(_, estimate)| estimate.samples > 0);
        sampled.map(|(value, estimate)| (value as f64 + offset, *estimate)).collect()
    }

    /// A mark between two values has no label.
    fn label(&self, x: f64) -> String {
        let is_on_a_value = (x - x.round()).abs() < 1e-6 && x > -0.1;
        self.axis.values.get(x.round() as usize).filter(|_| is_on_a_value).cloned().unwrap_or_default()
    }
}
