//! Which form to offer first when a session is started.

use pareido_core::manifest::{FormKind, Manifest};
use pareido_core::visit::Status;
use pareido_stimuli::form::Form;
use pareido_study::store::VisitRecord;
use std::collections::BTreeMap;

/// What speaks against a form, from the weightiest to the least. The form that sorts first is suggested.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    is_unlike_the_last: bool,
    is_no_test: bool,
    /// The index of the participant's latest visit that finished it. `None`, for never, sorts first.
    last_finished: Option<usize>,
    is_new_to_the_study: bool,
}

/// The form to give after `earlier` visits: one made like the last, which the participant has not finished or
/// finished longest ago. At a first visit it is the first of those that could be a test, preferring one that the
/// study has used; `uses` has each form's visits.
pub fn suggested_form<'a>(
    forms: &'a [Form],
    earlier: &[VisitRecord],
    uses: &BTreeMap<String, u32>,
) -> Option<&'a Form> {
    let form_of = |visit: &VisitRecord| forms.iter().find(|form| form.name() == visit.session.form);
    if let Some(last_visit) = earlier.iter().rfind(|visit| visit.counts())
        && last_visit.status == Status::Incomplete
        && let Some(unfinished) = form_of(last_visit)
    {
        return Some(unfinished);
    }

    let last_form = earlier.iter().rev().filter(|visit| visit.counts()).find_map(form_of);
    forms.iter().min_by_key(|form| Drawbacks {
        is_unlike_the_last: last_form.is_some_and(|last| !are_parallel(&last.manifest, &form.manifest)),
        is_no_test: !could_be_a_test(&form.manifest),
        last_finished: earlier.iter().rposition(|visit| has_finished(visit, form)),
        is_new_to_the_study: !uses.contains_key(&form.name()),
    })
}

/// Parallel forms were made in the same way, and have the same length.
fn are_parallel(one: &Manifest, other: &Manifest) -> bool {
    one.kind == other.kind && one.settings == other.settings && one.items.len() == other.items.len()
}

/// It needs pictures with a face and without, and must not be made of people's patterns.
fn could_be_a_test(manifest: &Manifest) -> bool {
    let signals = manifest.signal_count();
    let has_both_truths = signals > 0 && signals < manifest.scored_items().count();
    has_both_truths && manifest.kind != FormKind::Emulation
}

fn has_finished(visit: &VisitRecord, form: &Form) -> bool {
    matches!(visit.status, Status::Complete | Status::Shortened) && visit.session.form == form.name()
}
