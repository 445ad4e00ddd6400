//! Numbers as spreadsheets write them, with a decimal point or comma, and perhaps with marks between the thousands.

/// These only ever stand between thousands.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '’'];

/// The mark before the decimals. The other one may stand between thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

impl Decimal {
    /// `None` if the cell is not a finite number when it is read with this mark.
    pub fn read(self, cell: &str) -> Option<f64> {
        let [mark, other] = if self == Self::Point { ['.', ','] } else { [',', '.'] };
        let is_spacer = |letter: char| letter == other || SPACERS.contains(&letter);
        let (whole, decimals) = cell.split_once(mark).unwrap_or((cell, ""));
        let is_plain = !whole.contains(is_spacer) && !cell.starts_with('−');
        let number: f64 = if is_plain && !cell.contains(',') {
            cell.parse().ok()?
        } else if is_plain || is_grouped(whole, is_spacer) {
            let digits = whole.replace(is_spacer, "").replace('−', "-");
            if decimals.is_empty() { digits } else { format!("{digits}.{decimals}") }.parse().ok()?
        } else {
            return None;
        };
        number.is_finite().then_some(number)
    }
}

fn is_grouped(whole: &str, is_spacer: impl Fn(char) -> bool + Copy) -> bool {
    let mut groups = whole.trim_start_matches(['+', '-', '−']).split(is_spacer);
    let first = groups.next().unwrap_or_default();
    let can_lead = (1..=3).contains(&first.len()) && !first.starts_with('0');
    groups.all(|group| can_lead && group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
}

/// What a cell says by itself.
#[derive(Debug, PartialEq)]
pub enum Reading {
    /// The same with either mark.
    Plain(f64),
    /// It is a number only with this mark, so the table uses that one.
    Only(Decimal, f64),
    /// As `12,500`: what it is with a decimal point, and with a decimal comma.
    Either {
        point: f64,
        comma: f64,
    },
    NoNumber,
}

impl Reading {
    pub fn of(cell: &str) -> Self {
        match (Decimal::Point.read(cell), Decimal::Comma.read(cell)) {
            (Some(point), Some(comma)) if point == comma => Self::Plain(point),
            (Some(point), Some(comma)) => Self::Either { point, comma },
            (Some(number), None) => Self::Only(Decimal::Point, number),
            (None, Some(number)) => Self::Only(Decimal::Comma, number),
            (None, None) => Self::NoNumber,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Decimal::{Comma, Point};
    use super::Reading::{self, *};

    #[test]
    fn a_cell_gives_its_number_and_its_mark_where_it_can() {
        let cases = [
            ("12", Plain(12.0)),
            ("1e3", Plain(1000.0)),
            ("−12\u{202f}500", Plain(-12_500.0)),
            ("12.5", Only(Point, 12.5)),
            ("-12,5", Only(Comma, -12.5)),
            ("0,125", Only(Comma, 0.125)),
            ("1234,125", Only(Comma, 1234.125)),
            ("1,25E+02", Only(Comma, 125.0)),
            ("1,234,567", Only(Point, 1_234_567.0)),
            ("1.234,5", Only(Comma, 1234.5)),
            ("1’234.5", Only(Point, 1234.5)),
            ("12,500", Either { point: 12_500.0, comma: 12.5 }),
            ("-1.250", Either { point: -1.25, comma: -1250.0 }),
        ];
        for (cell, expected) in cases {
            assert_eq!(Reading::of(cell), expected, "{cell}");
        }
        for cell in ["", "1,23,4", "1.2.3", "12 5", "1,234.5,6", "nan", "1e999", "3 m", ","] {
            assert_eq!(Reading::of(cell), NoNumber, "{cell}");
        }
    }
}
