//! Walkers' figures, over the range that they should lie in.

use plotters::prelude::*;

const SIZE: (u32, u32) = (520, 340);
const FONT: (&str, u32) = ("sans-serif", 16);
const WALKERS: RGBColor = RGBColor(36, 92, 200);
const REFERENCE: RGBColor = RGBColor(232, 126, 20);
/// The axes go this much beyond the largest value, which leaves room for the legend.
const ROOM: [f64; 2] = [1.05, 1.3];

/// Both axes start at 0.
#[derive(Debug)]
pub struct Plot {
    pub title: &'static str,
    pub x_label: &'static str,
    pub y_label: &'static str,
    pub walkers: Vec<(f64, f64)>,
    pub reference: Reference,
}

/// What walkers are held to.
#[derive(Debug)]
pub struct Reference {
    pub label: &'static str,
    pub line: Vec<(f64, f64)>,
    /// By how much they may differ from each point of the line.
    pub tolerances: Vec<f64>,
}

impl Reference {
    fn edge(&self, side: f64) -> impl DoubleEndedIterator<Item = (f64, f64)> {
        self.line.iter().zip(&self.tolerances).map(move |((x, y), tolerance)| (*x, y + side * tolerance))
    }
}

impl Plot {
    pub fn svg(&self) -> Result<String, Box<dyn std::error::Error>> {
        let Self { reference, .. } = self;
        let walkers = || self.walkers.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite());
        let band: Vec<(f64, f64)> = reference.edge(1.0).chain(reference.edge(-1.0).rev()).collect();
        let all = || walkers().chain(reference.line.iter().copied()).chain(band.iter().copied());
        let right = all().map(|(x, _)| x).fold(0.0, f64::max) * ROOM[0];
        let top = all().map(|(_, y)| y).fold(0.0, f64::max) * ROOM[1];

        let mut svg = String::new();
        let page = SVGBackend::with_string(&mut svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&page)
            .caption(self.title, FONT.into_font())
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(64)
            .build_cartesian_2d(0.0..right, 0.0..top)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(FONT)
            .x_labels(8)
            .y_labels(8)
            .x_desc(self.x_label)
            .y_desc(self.y_label)
            .draw()?;
        chart.draw_series([Polygon::new(band, REFERENCE.mix(0.15))])?;
        chart
            .draw_series(LineSeries::new(reference.line.iter().copied(), REFERENCE.stroke_width(2)))?
            .label(reference.label)
            .legend(|(x, y)| PathElement::new([(x, y), (x + 18, y)], REFERENCE.stroke_width(2)));
        chart
            .draw_series(walkers().map(|point| Circle::new(point, 3, WALKERS.filled())))?
            .label("walkers")
            .legend(|(x, y)| Circle::new((x + 9, y), 3, WALKERS.filled()));
        chart.configure_series_labels().position(SeriesLabelPosition::UpperMiddle).label_font(FONT).draw()?;
        page.present()?;
        drop(chart);
        drop(page);
        Ok(svg)
    }
}
