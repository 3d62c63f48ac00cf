//! Reads numbers whichever mark their decimals have, and finds those that could be read in two ways.

use super::cells::half_width;

/// Reads one column's numbers, and keeps the evidence on whether `1,234` is about one or about a thousand.
#[derive(Default)]
pub struct NumberParser {
    point: Evidence,
    comma: Evidence,
}

/// What a column's cells have shown about one of the two marks.
#[derive(Default)]
struct Evidence {
    /// A cell such as `0.5` has shown that the mark stands before decimals.
    is_decimal: bool,
    /// The first cell in which the mark could also stand between thousands.
    doubt: Option<Doubt>,
}

/// A cell that was read as a decimal fraction and may not be one.
pub struct Doubt {
    pub row: u64,
    pub cell: String,
}

impl NumberParser {
    /// The number may be infinite or NaN.
    pub fn parse(&mut self, cell: &str, row: u64) -> Option<f64> {
        match cell.parse::<f64>() {
            Ok(number) => {
                self.point.observe(cell, '.', row);
                Some(number)
            }
            Err(_) => self.parse_local(&half_width(cell).replace('−', "-"), row),
        }
    }

    /// For cells such as `1.234,5` and `1 234`. The last point or comma is taken as the decimal mark.
    fn parse_local(&mut self, cell: &str, row: u64) -> Option<f64> {
        let has_comma_last = cell.rfind(',') > cell.rfind('.');
        let decimal_mark = if has_comma_last { ',' } else { '.' };
        let thousands_marks = if has_comma_last { ['.', ' '] } else { [',', ' '] };
        let evidence = if has_comma_last { &mut self.comma } else { &mut self.point };
        evidence.observe(cell, decimal_mark, row);

        let (whole, fraction) = cell.split_once(decimal_mark).unwrap_or((cell, ""));
        if whole.split(thousands_marks).skip(1).any(|digits| digits.len() != 3) {
            return None;
        }
        let whole = whole.replace(thousands_marks, "");
        if fraction.is_empty() { whole.parse().ok() } else { format!("{whole}.{fraction}").parse().ok() }
    }

    /// A doubt that the whole column has not settled. A `trusted` mark is decimal unless the column shows otherwise.
    pub fn doubt(&self, trusted: &[char]) -> Option<&Doubt> {
        let about_point = self.point.unsettled_doubt(&self.comma, trusted.contains(&'.'));
        let about_comma = self.comma.unsettled_doubt(&self.point, trusted.contains(&','));
        about_point.or(about_comma)
    }
}

impl Evidence {
    fn observe(&mut self, cell: &str, mark: char, row: u64) {
        if self.is_decimal {
            return;
        }
        let Some(place) = cell.bytes().position(|byte| byte == mark as u8) else { return };
        let whole = cell[..place].trim_start_matches('-');
        let fraction = &cell[place + 1..];
        let could_be_thousands = (1..=3).contains(&whole.len()) && !whole.starts_with('0') && fraction.len() == 3;
        if !could_be_thousands {
            self.is_decimal = true;
        } else if self.doubt.is_none() {
            self.doubt = Some(Doubt { row, cell: cell.into() });
        }
    }

    fn unsettled_doubt(&self, other_mark: &Evidence, is_trusted: bool) -> Option<&Doubt> {
        let is_settled = (self.is_decimal || is_trusted) && !other_mark.is_decimal;
        if is_settled { None } else { self.doubt.as_ref() }
    }
}
