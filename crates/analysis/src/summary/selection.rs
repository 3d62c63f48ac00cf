//! Which visits enter which part of the summary, so that like is compared with like.
//!
//! One analysis is of one kind of visit: one status, and one protocol. Someone with no such visit still gets scores of
//! their own. Groups are compared on the same number of visits from everyone, of about one length, since d′ and the
//! other measures depend on how many trials they rest on.

use super::settings::SummarySettings;
use crate::calibration::DialKind;
use crate::comparable::{Administration, LeftOut, by_participant, most_taken};
use pareido_core::table::{Labels, TrialTable, column_key};
use pareido_core::visit::{Status, Visit, column};
use serde::Serialize;
use std::collections::BTreeSet;

/// Visits are of about one length if each is within this share of the usual one.
const LENGTH_TOLERANCE: f64 = 0.2;
/// Past this many trials, a visit's length hardly moves its measures.
const LONG_VISIT: usize = 200;

/// Visits of one kind can be compared with one another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct VisitKind<'a> {
    pub status: Status,
    #[serde(flatten)]
    pub administration: Administration<'a>,
}

impl<'a> VisitKind<'a> {
    /// Whole forms or short tests, whichever more participants finished, and failing both, incomplete visits.
    fn usual(visits: &[&Visit<'a>]) -> VisitKind<'a> {
        let is_finished = |status: &Status| matches!(status, Status::Complete | Status::Shortened);
        let status = most_taken(visits, |visit| Some(visit.status).filter(is_finished)).unwrap_or(Status::Incomplete);
        let with_status: Vec<&Visit> = visits.iter().copied().filter(|visit| visit.status == status).collect();
        VisitKind { status, administration: Administration::usual(&with_status) }
    }

    fn admits(self, visit: &Visit) -> bool {
        visit.status == self.status && self.administration.admits(visit)
    }

    /// Whether a visit can take the place of a complete one within a participant. In a table that gives no status, a
    /// visit that looks incomplete may only lack some conditions, which does no harm there.
    fn admits_as_substitute(self, visit: &Visit) -> bool {
        self.status == Status::Complete && !visit.status_is_stated && self.administration.admits(visit)
    }
}

/// Such as `complete visits under the protocol rating`.
impl std::fmt::Display for VisitKind<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} visits", self.status.name())?;
        if self.administration.is_known() {
            write!(out, " under the protocol {}", self.administration)?;
        }
        Ok(())
    }
}

/// Each list of visits is participant by participant.
#[derive(Default)]
pub struct VisitSelection<'v, 'a> {
    /// The kind that the analysis is of. `None` if every visit was asked for.
    pub kind: Option<VisitKind<'a>>,
    /// For scores, comparisons within participants, pictures, curves and norms.
    pub analysed: Vec<&'v Visit<'a>>,
    /// For the scores of participants who have no visit in `analysed`.
    pub scored_only: Vec<&'v Visit<'a>>,
    /// The part of `analysed` on which participants are compared with one another.
    pub compared: Vec<&'v Visit<'a>>,
    /// What is not in `analysed`.
    pub left_out: Vec<LeftOut>,
    /// What is in `analysed` and not in `compared`.
    pub left_out_of_groups: Vec<LeftOut>,
}

impl<'v, 'a> VisitSelection<'v, 'a> {
    /// `visits` are participant by participant.
    pub fn new(table: &TrialTable, visits: &'v [Visit<'a>], settings: &SummarySettings) -> VisitSelection<'v, 'a> {
        let mut selection = VisitSelection::default();
        let usable = selection.leave_out_voided(visits);
        if settings.all_visits {
            selection.analysed = usable.clone();
            selection.compared = usable;
            return selection;
        }

        let kind = VisitKind::usual(&relevant_visits(table, &usable, settings));
        selection.kind = Some(kind);

        let mut kind_to_analyse = kind;
        if compares_protocols(settings) {
            kind_to_analyse.administration = Administration::UNKNOWN;
        }
        for own_visits in by_participant(&usable) {
            selection.add_participant(own_visits, kind_to_analyse);
        }
        selection.choose_compared(kind);
        selection
    }

    /// Returns the other visits.
    fn leave_out_voided(&mut self, visits: &'v [Visit<'a>]) -> Vec<&'v Visit<'a>> {
        let mut usable = Vec::new();
        for visit in visits {
            if visit.status == Status::Voided {
                self.left_out.push(LeftOut::new(visit, Status::Voided.name()));
            } else {
                usable.push(visit);
            }
        }
        usable
    }

    fn add_participant(&mut self, own_visits: &[&'v Visit<'a>], kind: VisitKind) {
        let needs_substitute = !own_visits.iter().any(|visit| kind.admits(visit));
        let mut is_analysed = false;
        for &visit in own_visits {
            if kind.admits(visit) || (needs_substitute && kind.admits_as_substitute(visit)) {
                self.analysed.push(visit);
                is_analysed = true;
            } else {
                self.left_out.push(LeftOut::unlike(visit, kind.status));
            }
        }

        if !is_analysed {
            let own_kind = VisitKind::usual(own_visits);
            self.scored_only.extend(own_visits.iter().filter(|visit| own_kind.admits(visit)));
        }
    }

    /// Narrows the analysed visits to those of the `kind` and of the usual length, and to as many from everyone.
    fn choose_compared(&mut self, kind: VisitKind) {
        let mut of_the_kind = Vec::new();
        for &visit in &self.analysed {
            if kind.admits(visit) {
                of_the_kind.push(visit);
            } else {
                self.left_out_of_groups.push(LeftOut::unlike(visit, kind.status));
            }
        }

        let length = usual_length(&of_the_kind);
        let mut of_the_length = Vec::new();
        for visit in of_the_kind {
            if has_length_near(visit, length) {
                of_the_length.push(visit);
            } else {
                self.left_out_of_groups.push(LeftOut::new(visit, "of another length than most"));
            }
        }

        let fewest_visits = by_participant(&of_the_length).map(|own_visits| own_visits.len()).min().unwrap_or(0);
        for own_visits in by_participant(&of_the_length) {
            let (first, later) = own_visits.split_at(fewest_visits);
            self.compared.extend(first);
            for visit in later {
                self.left_out_of_groups.push(LeftOut::new(visit, "a later visit, which not everyone has"));
            }
        }
    }
}

/// All long visits count as equally long.
fn capped_length(visit: &Visit) -> usize {
    visit.extent.recorded.min(LONG_VISIT)
}

fn has_length_near(visit: &Visit, length: usize) -> bool {
    capped_length(visit).abs_diff(length) as f64 <= LENGTH_TOLERANCE * length as f64
}

/// The length near which the most participants have a visit; of several, the longest.
fn usual_length(visits: &[&Visit]) -> usize {
    let lengths: BTreeSet<usize> = visits.iter().map(|visit| capped_length(visit)).collect();
    lengths.into_iter().max_by_key(|&length| participants_near(visits, length)).unwrap_or(0)
}

fn participants_near(visits: &[&Visit], length: usize) -> usize {
    by_participant(visits).filter(|own_visits| own_visits.iter().any(|visit| has_length_near(visit, length))).count()
}

/// Whether the difference between protocols is what the user asks about, as it may be between forms.
fn compares_protocols(settings: &SummarySettings) -> bool {
    let Some(compare) = &settings.compare else { return false };
    let follows_protocol =
        |name: &str| ["form", column::PROTOCOL, column::VIEWING].contains(&column_key(name).as_str());
    follows_protocol(&compare.column) || compare.within.as_deref().is_some_and(follows_protocol)
}

/// The visits in which what is compared or calibrated varies; failing that, those that have it; failing that, all.
fn relevant_visits<'v, 'a>(
    table: &TrialTable,
    visits: &[&'v Visit<'a>],
    settings: &SummarySettings,
) -> Vec<&'v Visit<'a>> {
    let names = match &settings.compare {
        Some(compare) => vec![compare.column.as_str()],
        None if settings.calibrates => DialKind::ALL.map(DialKind::name).to_vec(),
        None => return visits.to_vec(),
    };
    let columns: Vec<&Labels> = names.into_iter().filter_map(|name| table.labels(name)).collect();

    for condition in [varies_in, has_value_in] {
        let mut found = visits.to_vec();
        found.retain(|visit| columns.iter().any(|column| condition(column, visit)));
        if !found.is_empty() {
            return found;
        }
    }
    visits.to_vec()
}

fn varies_in(column: &Labels, visit: &Visit) -> bool {
    let mut values = values_in(column, visit);
    values.next().is_some_and(|first| values.any(|other| other != first))
}

fn has_value_in(column: &Labels, visit: &Visit) -> bool {
    values_in(column, visit).next().is_some()
}

/// Without the blanks.
fn values_in<'c>(column: &'c Labels, visit: &Visit) -> impl Iterator<Item = &'c str> {
    visit.rows.iter().map(|&row| column.get(row as usize)).filter(|value| !value.is_empty())
}
