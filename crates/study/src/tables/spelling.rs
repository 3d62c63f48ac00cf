//! How text is spelled in a file, and how in a table.

use super::cells::is_missing;
use std::borrow::Cow;
use unicode_normalization::UnicodeNormalization;

/// A leading apostrophe keeps users' text from becoming a formula in a spreadsheet.
pub fn guarded(text: &str) -> Cow<'_, str> {
    if needs_guard(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guarded`].
pub fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest)).unwrap_or(text)
}

/// Whether a spreadsheet would run the text, or it looks like such text that has been guarded.
fn needs_guard(text: &str) -> bool {
    let starts_as_formula = text.trim_start_matches('\'').trim_start().starts_with(['=', '+', '-', '@']);
    starts_as_formula && !is_plain_number(text)
}

fn is_plain_number(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'-')) && text.parse::<f64>().is_ok()
}

/// The text as its author typed it. macOS stores an accent apart from its letter, text from a web page has no-break
/// spaces, and our own exports guard text that looks like a formula.
pub fn as_typed(cell: &str) -> String {
    let text = unguarded(cell);
    if text.is_ascii() { text.into() } else { text.replace('\u{a0}', " ").nfc().collect() }
}

/// The same, but empty for a missing value. `None` is a likely level of a condition, so here it is not missing.
pub fn as_label(cell: &str) -> String {
    let text = as_typed(cell);
    if is_missing(&text) && text != "None" { String::new() } else { text }
}

/// The same again, with a point for a decimal comma.
pub fn as_condition(cell: &str) -> String {
    let text = as_label(cell);
    if has_decimal_comma(&text) { text.replace(',', ".") } else { text }
}

fn has_decimal_comma(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let parts = text.trim_start_matches('-').split_once(',');
    parts.is_some_and(|(whole, fraction)| is_digits(whole) && is_digits(fraction))
}
