//! A bar per case, with its quartiles. Each workload has its own scale.

use crate::study::Study;
use crate::tables::grouped;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

const LINE: i32 = 22;
/// Where bars start, the length of the longest, and the page's width.
const LEFT: i32 = 290;
const LONGEST: f64 = 440.0;
const WIDTH: u32 = 920;

pub fn draw(study: &Study) -> Result<String, Box<dyn std::error::Error>> {
    let measured: Vec<_> = study.measured().collect();
    let groups: Vec<_> = measured.chunk_by(|(a, _), (b, _)| a.workload == b.workload).collect();
    let height = LINE * (3 + measured.len() as i32) + LINE / 2 * groups.len() as i32;
    let mut svg = String::new();
    let page = SVGBackend::with_string(&mut svg, (WIDTH, height as u32)).into_drawing_area();
    page.fill(&WHITE)?;
    let font = |side| TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center));
    page.draw_text(&format!("Mindseye {}: {}", study.commit, study.device), &font(HPos::Left), (12, LINE * 3 / 4))?;
    let legend = format!("{}. Medians and quartiles; each workload has its own scale.", study.processor);
    page.draw_text(&legend, &font(HPos::Left).color(&RGBColor(100, 100, 100)), (12, LINE * 7 / 4))?;
    let mut y = 3 * LINE;
    for group in groups {
        let max_rate = group.iter().map(|(_, measurement)| measurement.quartiles[1]).fold(0.0, f64::max);
        let x = |rate: f64| LEFT + (LONGEST * rate / max_rate) as i32;
        for (case, measurement) in group {
            let [low, high] = measurement.quartiles.map(x);
            page.draw_text(&case.to_string(), &font(HPos::Right), (LEFT - 10, y))?;
            page.draw(&Rectangle::new(
                [(LEFT, y - 8), (x(measurement.per_second), y + 8)],
                RGBColor(120, 160, 230).filled(),
            ))?;
            let whisker = [(low, y - 4), (low, y + 4), (low, y), (high, y), (high, y - 4), (high, y + 4)];
            page.draw(&PathElement::new(whisker, BLACK))?;
            let figure = format!("{} {}/s", grouped(measurement.per_second), case.workload.unit());
            page.draw_text(&figure, &font(HPos::Left), (high + 8, y))?;
            y += LINE;
        }
        y += LINE / 2;
    }
    page.present()?;
    drop(page);
    Ok(svg)
}
