//! The text of one scenario.

use glam::Vec2;

/// The kinds `person`, which is the default walker, and `exit`.
const PEOPLE: &str = include_str!("people.toml");
/// That of a `person`.
pub const RADIUS: f32 = 0.2;

/// A part of a plan, along its axes.
#[derive(Clone, Copy)]
pub struct Rectangle {
    pub min: Vec2,
    pub max: Vec2,
}

impl Rectangle {
    pub fn new(x: [f32; 2], y: [f32; 2]) -> Self {
        Self { min: Vec2::new(x[0], y[0]), max: Vec2::new(x[1], y[1]) }
    }

    /// One whose middle is the x axis.
    pub fn along_x(x: [f32; 2], width: f32) -> Self {
        Self::new(x, [-width / 2.0, width / 2.0])
    }

    pub fn area(self) -> f32 {
        (self.max - self.min).element_product()
    }

    pub fn contains(self, point: Vec2) -> bool {
        point.clamp(self.min, self.max) == point
    }
}

/// The WKT of the area that some rectangles cover.
pub fn union(parts: &[Rectangle]) -> String {
    let polygon = |Rectangle { min, max }: &Rectangle| {
        format!("(({0} {1}, {2} {1}, {2} {3}, {0} {3}, {0} {1}))", min.x, min.y, max.x, max.y)
    };
    format!("MULTIPOLYGON ({})", parts.iter().map(polygon).collect::<Vec<_>>().join(", "))
}

/// A scenario as a user would write it.
pub struct Trial {
    /// Its file's name, without the extension.
    pub name: String,
    /// Whether it is a fault if anyone is left at the end.
    pub must_empty: bool,
    wkt: String,
    seconds: f32,
    ticks_per_second: u32,
    /// Its own kinds, and its spawns.
    tables: String,
}

impl Trial {
    /// An empty plan, whose run lasts until all have left.
    pub fn new(name: impl Into<String>, wkt: impl Into<String>) -> Self {
        let name = name.into();
        Self { name, must_empty: true, wkt: wkt.into(), seconds: 600.0, ticks_per_second: 20, tables: String::new() }
    }

    /// Ends the run before people have left.
    pub fn lasting(self, seconds: f32) -> Self {
        Self { seconds, must_empty: false, ..self }
    }

    /// Halves the work, for large crowds.
    pub fn at_ten_ticks_a_second(self) -> Self {
        Self { ticks_per_second: 10, ..self }
    }

    /// Adds a kind that differs from another in some `keys`.
    pub fn kind(mut self, name: &str, parent: &str, keys: &str) -> Self {
        self.tables += &format!("\n[kinds.{name}]\nis = \"{parent}\"\n{keys}\n");
        self
    }

    /// Spawns one thing.
    pub fn one(mut self, kind: &str, at: impl Into<Vec2>) -> Self {
        self.tables += &format!("\n[[spawn]]\nkind = \"{kind}\"\nat = {}\n", at.into());
        self
    }

    /// Spawns things at random places.
    pub fn crowd(mut self, kind: &str, count: usize, Rectangle { min, max }: Rectangle) -> Self {
        self.tables += &format!("\n[[spawn]]\nkind = \"{kind}\"\ncount = {count}\nregion = [{min}, {max}]\n");
        self
    }

    pub fn toml(&self) -> String {
        let Self { seconds, ticks_per_second, wkt, tables, .. } = self;
        format!("seconds = {seconds}\nticks_per_second = {ticks_per_second}\nplan.wkt = \"{wkt}\"\n\n{PEOPLE}{tables}")
    }
}
