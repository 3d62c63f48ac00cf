//! Dates as people write them, and the order that sessions' names imply.

use jiff::civil::Date;
use pareido_core::names;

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
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayFirst,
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
        let words = words_and_numbers(&text);
        let is_year = |word: &str| word.len() == 4 && word.parse::<i16>().is_ok();
        let [year, month, day] = match words[..] {
            [all, ..] if all.len() == 8 && all.parse::<u32>().is_ok() => [&all[..4], &all[4..6], &all[6..]],
            [year, month, day, ..] if is_year(year) => [year, month, day],
            [month, day, year, ..] if named_month(month).is_some() => [year, month, day],
            [day, month, year, ..] if named_month(month).is_some() => [year, month, day],
            // With dots the day always comes first, and only slashes make a date of a short year.
            [day, month, year, ..] if is_year(year) && text.starts_with(&format!("{day}.")) => [year, month, day],
            [_, _, year, ..] if !is_year(year) && !text.contains('/') => return None,
            [day, month, year, ..] if self == DateOrder::DayFirst => [year, month, day],
            [month, day, year, ..] => [year, month, day],
            _ => return None,
        };
        let century = if year.len() == 2 { 2000 } else { 0 };
        let year = century + year.parse::<i16>().ok()?;
        let month = named_month(month).or_else(|| month.parse().ok())?;
        Date::new(year, month, day.parse().ok()?).ok().filter(|_| (1900..2200).contains(&year))
    }
}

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

/// A spreadsheet's count of days, which shows when a date's cell has lost its format. These are from 1982 to 2064.
pub fn of_serial(text: &str) -> Option<Date> {
    let days = text.parse::<f64>().ok().filter(|days| (30_000.0..60_000.0).contains(days))?;
    jiff::civil::date(1899, 12, 30).checked_add(jiff::Span::new().days(days as i64)).ok()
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
    let by_dates = |order: DateOrder| sorted(names.iter().map(|&name| Some((order.read(name)?, name))).collect());
    match DateOrder::BOTH.map(by_dates) {
        [Some(one), Some(other)] if one != other => return NameOrder::Ambiguous,
        [Some(order), _] | [_, Some(order)] => return NameOrder::Known(order),
        [None, None] => (),
    }
    let numbered: Option<Vec<_>> = names.iter().map(|name| number_in(name)).collect();
    let after_one_word = numbered.filter(|all| all.iter().all(|(word, ..)| *word == all[0].0));
    sorted(after_one_word).map_or(NameOrder::Unknown, NameOrder::Known)
}

fn sorted<K: PartialOrd>(keys: Option<Vec<K>>) -> Option<Vec<usize>> {
    let keys = keys?;
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).expect("numbers in names are finite"));
    Some(order)
}

/// A name as the word before its one number, that number, and what follows.
fn number_in(name: &str) -> Option<(String, f64, &str)> {
    let is_digit = |letter: char| letter.is_ascii_digit();
    let (start, end) = match name.parse::<f64>() {
        Ok(_) => (0, name.len()),
        Err(_) => (name.find(is_digit)?, name.rfind(is_digit)? + 1),
    };
    let number = name[start..end].parse().ok().filter(|number: &f64| number.is_finite())?;
    Some((name[..start].to_lowercase(), number, &name[end..]))
}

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
