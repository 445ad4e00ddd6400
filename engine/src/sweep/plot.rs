//! A panel per measure: means and 95% intervals along the first varied parameter, in a colour per combination of the others.

use super::Sweep;
use super::tables::Summary;
use plotters::prelude::*;

const COLORS: [RGBColor; 6] = [
    RGBColor(36, 92, 200),
    RGBColor(232, 126, 20),
    RGBColor(30, 140, 80),
    RGBColor(200, 50, 60),
    RGBColor(130, 80, 190),
    RGBColor(90, 90, 90),
];
const PANEL: (u32, u32) = (320, 230);
const COLUMNS: usize = 4;
const LINE: u32 = 20;

pub fn draw(sweep: &Sweep, summary: &Summary) -> Result<String, Box<dyn std::error::Error>> {
    let (name, values) = sweep.varied.first().cloned().unwrap_or((String::new(), vec![String::new()]));
    let (series, mut svg) = (summary.combinations.len() / values.len(), String::new());
    let (rows, legend_rows) = (
        summary.measures.len().div_ceil(COLUMNS).max(1),
        if sweep.varied.len() > 1 { series.div_ceil(COLUMNS) } else { 0 },
    );
    let top = (2 + legend_rows as u32) * LINE;
    let page =
        SVGBackend::with_string(&mut svg, (COLUMNS as u32 * PANEL.0, top + rows as u32 * PANEL.1)).into_drawing_area();
    page.fill(&WHITE)?;
    let (font, color) = (("sans-serif", 16).into_font(), |index: usize| COLORS[index % COLORS.len()]);
    let seeds = sweep.runs.len() / summary.combinations.len();
    page.draw(&Text::new(
        format!("{}: means over {seeds} seeds, with 95% intervals", sweep.name),
        (12, 12),
        font.clone(),
    ))?;
    for (index, (settings, _)) in summary.combinations.iter().enumerate().take(series.min(legend_rows * COLUMNS)) {
        let label: Vec<String> = settings[1..].iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let at = (18 + (index % COLUMNS) as i32 * PANEL.0 as i32, ((2 + index / COLUMNS) as u32 * LINE) as i32 + 4);
        page.draw(
            &(EmptyElement::at(at)
                + Circle::new((0, 0), 5, color(index).filled())
                + Text::new(label.join(", "), (12, -6), font.clone())),
        )?;
    }

    for (measure, panel) in
        page.split_vertically(top).1.split_evenly((rows, COLUMNS)).iter().enumerate().take(summary.measures.len())
    {
        let estimates = || summary.combinations.iter().map(|(_, estimates)| estimates[measure]);
        let ends = || estimates().flat_map(|it| [it.mean, it.mean - it.margin, it.mean + it.margin]);
        let (least, most) = (estimates().map(|it| it.mean).fold(0.0, f64::min), ends().fold(0.0, f64::max));
        let mut chart = ChartBuilder::on(panel);
        chart.caption(&summary.measures[measure], font.clone()).margin(10).x_label_area_size(36).y_label_area_size(44);
        let mut chart = chart
            .build_cartesian_2d(-0.5..values.len() as f64 - 0.5, least..if most > least { 1.08 * most } else { 1.0 })?;
        let label = |x: &f64| {
            values
                .get(x.round() as usize)
                .filter(|_| (x - x.round()).abs() < 1e-6 && *x > -0.1)
                .cloned()
                .unwrap_or_default()
        };
        let mut axes = chart.configure_mesh();
        axes.disable_x_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.08)).y_labels(6);
        axes.x_labels(values.len().min(10) + 1).x_label_formatter(&label).x_desc(&name).draw()?;
        for own in 0..series {
            let place = |index: usize| index as f64 + 0.3 * ((own as f64 + 0.5) / series as f64 - 0.5);
            let points = || {
                estimates()
                    .skip(own)
                    .step_by(series)
                    .enumerate()
                    .map(|(index, it)| (place(index), it))
                    .filter(|(_, it)| it.samples > 0)
            };
            chart.draw_series(LineSeries::new(points().map(|(x, it)| (x, it.mean)), color(own).mix(0.5)))?;
            for (x, it) in points().filter(|(_, it)| it.samples > 1) {
                let (low, high, cap) =
                    ((it.mean - it.margin).max(least), it.mean + it.margin, 0.02 * values.len() as f64);
                let strokes =
                    [[(x, low), (x, high)], [(x - cap, low), (x + cap, low)], [(x - cap, high), (x + cap, high)]];
                chart.draw_series(strokes.map(|stroke| PathElement::new(stroke, color(own))))?;
            }
            chart.draw_series(points().map(|(x, it)| Circle::new((x, it.mean), 2, color(own).filled())))?;
        }
    }
    page.present()?;
    drop(page);
    Ok(svg)
}
