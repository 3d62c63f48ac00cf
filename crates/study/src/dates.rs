//! Dates as people write them, and the order that sessions' names imply.

use jiff::civil::Date;
use pareido_core::names;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Outside these, three numbers are taken to be something other than a date.
const PLAUSIBLE_YEARS: Range<i16> = 1900..2200;
/// Spreadsheets count days from here.
const SPREADSHEET_DAY_ZERO: Date = jiff::civil::date(1899, 12, 30);
/// The counts from 1982 to 2064.
const PLAUSIBLE_DAY_COUNTS: Range<f64> = 30_000.0..60_000.0;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// How to read `05/01/2027`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateOrder {
    #[serde(rename = "dmy")]
    DayFirst,
    #[serde(rename = "mdy")]
    MonthFirst,
}

impl DateOrder {
    pub const BOTH: [DateOrder; 2] = [DateOrder::DayFirst, DateOrder::MonthFirst];

    /// The one order under which all these dates exist, if only one does. Text that is no date says nothing.
    pub fn shown_by<'a>(texts: impl Iterator<Item = &'a str>) -> Option<DateOrder> {
        let mut possible = DateOrder::BOTH.to_vec();
        for text in texts.filter(|text| is_date(text)) {
            possible.retain(|order| order.read(text).is_some());
        }
        if let [only] = possible[..] { Some(only) } else { None }
    }

    /// The date that the text begins with. A time may follow it.
    pub fn read(self, text: &str) -> Option<Date> {
        let text = names::folded(text);
        DateParts::find(&text, self)?.to_date()
    }
}

/// The words of a date.
struct DateParts<'a> {
    year: &'a str,
    month: &'a str,
    day: &'a str,
}

impl<'a> DateParts<'a> {
    /// `order` matters only where the spelling does not tell the day from the month.
    fn find(text: &'a str, order: DateOrder) -> Option<DateParts<'a>> {
        let is_long_year = |word: &str| word.len() == 4 && word.parse::<i16>().is_ok();
        let parts = match words_and_numbers(text)[..] {
            // 20270125
            [digits, ..] if digits.len() == 8 && digits.parse::<u32>().is_ok() => {
                DateParts { year: &digits[..4], month: &digits[4..6], day: &digits[6..] }
            }
            // 2027-01-25
            [year, month, day, ..] if is_long_year(year) => DateParts { year, month, day },
            // January 25, 2027
            [month, day, year, ..] if named_month(month).is_some() => DateParts { year, month, day },
            // 25-Jan-27
            [day, month, year, ..] if named_month(month).is_some() => DateParts { year, month, day },
            // 25.01.2027. With dots the day always comes first.
            [day, month, year, ..] if is_long_year(year) && text.starts_with(&format!("{day}.")) => {
                DateParts { year, month, day }
            }
            // Only slashes make a date of a short year: 1.2.10 may be a version.
            [_, _, year, ..] if !is_long_year(year) && !text.contains('/') => return None,
            [day, month, year, ..] if order == DateOrder::DayFirst => DateParts { year, month, day },
            [month, day, year, ..] => DateParts { year, month, day },
            _ => return None,
        };
        Some(parts)
    }

    fn to_date(&self) -> Option<Date> {
        let century = if self.year.len() == 2 { 2000 } else { 0 };
        let year = century + self.year.parse::<i16>().ok()?;
        if !PLAUSIBLE_YEARS.contains(&year) {
            return None;
        }
        let month = named_month(self.month).or_else(|| self.month.parse().ok())?;
        Date::new(year, month, self.day.parse().ok()?).ok()
    }
}

/// Whether it is a date under either order.
pub fn is_date(text: &str) -> bool {
    DateOrder::BOTH.iter().any(|order| order.read(text).is_some())
}

/// `None` if it is no date, or if it could be either of two and no `order` is known.
pub fn date_in(text: &str, order: Option<DateOrder>) -> Option<Date> {
    match DateOrder::BOTH.map(|order| order.read(text)) {
        [Some(one), Some(other)] if one != other => order?.read(text),
        [one, other] => one.or(other),
    }
}

/// A spreadsheet's count of days, which shows when a date's cell has lost its format.
pub fn of_serial(text: &str) -> Option<Date> {
    let days = text.parse::<f64>().ok().filter(|days| PLAUSIBLE_DAY_COUNTS.contains(days))?;
    SPREADSHEET_DAY_ZERO.checked_add(jiff::Span::new().days(days as i64)).ok()
}

/// What the names of one person's sessions say about their order.
#[derive(Debug, PartialEq)]
pub enum NameOrder {
    /// The names' indices, from the first session to the latest.
    Known(Vec<usize>),
    /// They are dates whose order depends on whether the day or the month comes first.
    Ambiguous,
    Unknown,
}

/// Dates give an order, and so do numbers after the same word, such as `visit 2b`.
pub fn order_of(names: &[&str]) -> NameOrder {
    match DateOrder::BOTH.map(|order| order_by_dates(names, order)) {
        [Some(one), Some(other)] if one != other => NameOrder::Ambiguous,
        [Some(order), _] | [_, Some(order)] => NameOrder::Known(order),
        [None, None] => order_by_numbers(names).map_or(NameOrder::Unknown, NameOrder::Known),
    }
}

/// `None` unless every name is a date. Within a day the names themselves, which may hold a time, give the order.
fn order_by_dates(names: &[&str], order: DateOrder) -> Option<Vec<usize>> {
    let mut keys = Vec::new();
    for &name in names {
        keys.push((order.read(name)?, name));
    }
    Some(indices_in_order(&keys))
}

/// `None` unless every name has a number, after the same word.
fn order_by_numbers(names: &[&str]) -> Option<Vec<usize>> {
    let numbered: Vec<NumberedName> = names.iter().map(|name| NumberedName::of(name)).collect::<Option<_>>()?;
    let have_one_word = numbered.iter().all(|name| name.word == numbered[0].word);
    have_one_word.then(|| indices_in_order(&numbered))
}

fn indices_in_order<K: PartialOrd>(keys: &[K]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).expect("numbers in names are finite"));
    order
}

/// A name with one number in it, such as `visit 2b`. Such names are ordered by their fields, from first to last.
#[derive(PartialEq, PartialOrd)]
struct NumberedName<'a> {
    /// What comes before the number, in lower case.
    word: String,
    number: f64,
    /// What follows it.
    rest: &'a str,
}

impl NumberedName<'_> {
    fn of(name: &str) -> Option<NumberedName<'_>> {
        let is_digit = |letter: char| letter.is_ascii_digit();
        let is_only_a_number = name.parse::<f64>().is_ok();
        let span = if is_only_a_number { 0..name.len() } else { name.find(is_digit)?..name.rfind(is_digit)? + 1 };
        let number = name[span.clone()].parse().ok().filter(|number: &f64| number.is_finite())?;
        Some(NumberedName { word: name[..span.start].to_lowercase(), number, rest: &name[span.end..] })
    }
}

/// The month, from 1, whose English name begins with this word of three or more lower-case letters.
pub fn named_month(word: &str) -> Option<i8> {
    let index = MONTHS.iter().position(|month| word.len() >= 3 && month.starts_with(word))?;
    Some(index as i8 + 1)
}

/// The runs of Latin letters and of digits. Anything else only parts them, as `年` does.
fn words_and_numbers(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in text.split(|letter: char| !letter.is_ascii_alphanumeric()) {
        let runs = part.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        words.extend(runs.filter_map(|run| str::from_utf8(run).ok()));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_gives_the_day() {
        let spellings = "2027-01-25|2027/1/25|20270125|２０２７年１月２５日|25.01.2027|25/01/27|1/25/2027 9:30|25-Jan-27|\
            January 25, 2027|2027-01-25T09:30:00Z|2027-01-25_09h30.12.123|2027_Jan_25_0930";
        for text in spellings.split('|') {
            assert_eq!(date_in(text, None), Date::new(2027, 1, 25).ok(), "{text}");
        }
        assert!(!["", "2", "visit 2", "1.2.10", "2027-02-30", "12345678", "99999-1-1"].into_iter().any(is_date));
    }

    #[test]
    fn a_date_that_could_be_either_of_two_is_never_guessed() {
        assert_eq!(date_in("05/01/2027", None), None);
        let order = DateOrder::shown_by(["05/01/2027", "pre", "25/01/2027"].into_iter());
        assert_eq!(date_in("05/01/2027", order), Date::new(2027, 1, 5).ok());
        assert_eq!(order_of(&["05/01/2027", "01/05/2027"]), NameOrder::Ambiguous);
        assert_eq!(order_of(&["05/01/2027", "01/05/2026"]), NameOrder::Known(vec![1, 0]));
    }
}
