//! Well-known text, as its standard and PostGIS write it. A file may list several geometries. Heights and measures are left out.

use super::polygons::{self, Drawing};
use geo::{Coord, Geometry, LineString, Polygon};

const MARKS: [char; 4] = ['(', ')', ',', ';'];
/// Collections may lie this deep in each other.
const MAX_DEPTH: usize = 16;

/// The end of a sentence about the text, and the byte that it concerns.
pub struct Fault {
    pub cause: String,
    pub offset: Option<usize>,
}

pub fn parse_wkt(text: &str, metres_per_unit: f64) -> Result<Drawing, Fault> {
    let mut parser = Parser { text, rest: text.trim_start(), geometries: Vec::new() };
    let mut systems = Vec::new();
    while !parser.rest.is_empty() {
        if let Some(code) = parser.peek().to_uppercase().strip_prefix("SRID=") {
            systems.push(format!("EPSG:{code}"));
            parser.next();
        } else if !parser.take(";") && !parser.take(",") {
            parser.geometry(0)?;
        }
    }
    let area = polygons::checked(parser.geometries, metres_per_unit).map_err(|cause| Fault { cause, offset: None })?;
    Ok(Drawing { area, systems })
}

struct Parser<'a> {
    text: &'a str,
    /// It starts with a word, a number or a mark.
    rest: &'a str,
    geometries: Vec<Geometry>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        let end = self.rest.find(|letter: char| letter.is_whitespace() || MARKS.contains(&letter));
        &self.rest[..end.map_or(self.rest.len(), |end| end.max(1))]
    }

    fn next(&mut self) {
        self.rest = self.rest[self.peek().len()..].trim_start();
    }

    fn take(&mut self, word: &str) -> bool {
        let is_there = self.peek().eq_ignore_ascii_case(word);
        if is_there {
            self.next();
        }
        is_there
    }

    fn lacks(&self, what: &str) -> Fault {
        let found = if self.rest.is_empty() { "its end".into() } else { format!("`{:.30}`", self.peek()) };
        Fault {
            cause: format!("is not WKT: expected {what}, but found {found}"),
            offset: Some(self.text.len() - self.rest.len()),
        }
    }

    /// `EMPTY`, or items in brackets.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Result<T, Fault>) -> Result<Vec<T>, Fault> {
        if self.take("EMPTY") {
            return Ok(Vec::new());
        }
        if !self.take("(") {
            return Err(self.lacks("`(`"));
        }
        let mut items = vec![item(self)?];
        while self.take(",") {
            items.push(item(self)?);
        }
        if self.take(")") { Ok(items) } else { Err(self.lacks("`,` or `)`")) }
    }

    fn number(&mut self) -> Result<f64, Fault> {
        let number = self.peek().parse().map_err(|_| self.lacks("a number"))?;
        self.next();
        Ok(number)
    }

    fn position(&mut self) -> Result<Coord, Fault> {
        let position = Coord { x: self.number()?, y: self.number()? };
        // PostGIS writes a height and a measure without announcing them.
        _ = self.number().and_then(|_| self.number());
        Ok(position)
    }

    fn polygon(&mut self) -> Result<(), Fault> {
        let rings = self.list(|parser| parser.list(Self::position))?;
        let mut rings = rings.into_iter().filter(|ring| !ring.is_empty()).map(LineString::new);
        self.geometries.extend(rings.next().map(|shell| Polygon::new(shell, rings.collect()).into()));
        Ok(())
    }

    fn geometry(&mut self, depth: usize) -> Result<(), Fault> {
        let unknown = self.lacks("`POLYGON`, `MULTIPOLYGON` or `GEOMETRYCOLLECTION`");
        let name = self.peek().to_uppercase();
        self.next();
        _ = self.take("Z") || self.take("M") || self.take("ZM");
        match name.trim_end_matches(['Z', 'M']) {
            "POLYGON" | "TRIANGLE" => self.polygon(),
            "MULTIPOLYGON" | "POLYHEDRALSURFACE" | "TIN" => self.list(Self::polygon).map(drop),
            "GEOMETRYCOLLECTION" if depth < MAX_DEPTH => self.list(|parser| parser.geometry(depth + 1)).map(drop),
            "POINT" | "MULTIPOINT" | "LINESTRING" | "MULTILINESTRING" => {
                if self.take("EMPTY") {
                    return Ok(());
                }
                while self.take("(") {}
                Err(Fault { cause: polygons::not_an_area(Some(self.position()?)), ..unknown })
            }
            _ => Err(unknown),
        }
    }
}
