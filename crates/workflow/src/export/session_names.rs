//! A session's name can identify someone, as a date or a ward does. Such names leave a study only as numbers.

use indexmap::IndexSet;
use pareido_core::names;
use pareido_core::visit::Status;
use pareido_study::dates::{self, NameOrder};
use pareido_study::tables::{TableVisit, TableWithVisits};

/// A session's name may leave if it is one of these words, a number of up to three digits, or both.
const SESSION_WORDS: &str = "visit session ses v t time block run wave part phase day week month year \
    pre post baseline followup test retest voided";
const MAX_SESSION_DIGITS: usize = 3;

/// Numbers the visits of everyone whose visits' names may not leave, or would give another order than their dates.
/// Returns whether any name was held back.
pub fn number_where_needed(answers: &mut TableWithVisits, dates_may_leave: bool) -> bool {
    let may_leave = |name: &str| is_plain(name) || (dates_may_leave && is_only_a_date(name));
    let mut new_names = Vec::new();
    let mut is_any_held_back = false;
    for visits in answers.visits_by_person() {
        let counted = visits.iter().filter(|visit| visit.status != Status::Voided);
        let names: IndexSet<&str> = counted.map(|visit| visit.session.as_str()).collect();
        let is_private = !names.iter().all(|name| may_leave(name));
        let is_numbered = is_private || would_mislead(&names, visits, dates_may_leave);
        is_any_held_back |= is_private;

        for visit in visits {
            match names.get_index_of(visit.session.as_str()) {
                Some(index) if is_numbered => new_names.push((index + 1).to_string()),
                _ => new_names.push(visit.session.clone()),
            }
        }
    }
    answers.rename_sessions(new_names);
    is_any_held_back
}

/// Whether a reader would put one person's visits in the wrong order by their `names`, which are in the right one.
fn would_mislead(names: &IndexSet<&str>, visits: &[TableVisit], dates_may_leave: bool) -> bool {
    let dates_give_the_order = dates_may_leave && visits.iter().all(|visit| visit.date.is_some());
    if dates_give_the_order {
        return false;
    }
    let names: Vec<&str> = names.iter().copied().collect();
    matches!(dates::order_of(&names), NameOrder::Known(order) if !order.is_sorted())
}

fn is_plain(session: &str) -> bool {
    let name = names::folded(session);
    let word = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let digits = name.len() - word.len();
    let word = word.replace([' ', '-', '_'], "");
    digits <= MAX_SESSION_DIGITS && (word.is_empty() || SESSION_WORDS.split(' ').any(|known| known == word))
}

/// A date with no word beside it but its month. A single letter, such as `T` or `年`, is no word.
fn is_only_a_date(session: &str) -> bool {
    let mut words = session.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.chars().count() > 1);
    dates::is_date(session) && words.all(|word| dates::named_month(&word.to_lowercase()).is_some())
}
