//! Which visits may be compared with one another, and why the others are left out.

use indexmap::{IndexMap, IndexSet};
use pareido_core::visit::{Status, Visit};
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

/// How a visit was given. An empty part is unknown, as in another tool's table, and contradicts nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Administration<'a> {
    pub protocol: &'a str,
    /// How long and how large the pictures were shown.
    pub viewing: &'a str,
}

impl<'a> Administration<'a> {
    /// It admits every visit.
    pub const UNKNOWN: Administration<'a> = Administration { protocol: "", viewing: "" };

    pub fn of(visit: &Visit<'a>) -> Administration<'a> {
        Administration { protocol: visit.protocol, viewing: visit.viewing }
    }

    /// The known way in which the most participants took these visits.
    pub fn usual(visits: &[&Visit<'a>]) -> Administration<'a> {
        let if_known = |visit: &Visit<'a>| Some(Administration::of(visit)).filter(|way| way.is_known());
        most_taken(visits, if_known).unwrap_or(Administration::UNKNOWN)
    }

    /// Whether either part is.
    pub fn is_known(self) -> bool {
        self != Administration::UNKNOWN
    }

    /// Whether a visit may have been given in this way.
    pub fn admits(self, visit: &Visit) -> bool {
        let agree = |wanted: &str, found: &str| wanted.is_empty() || found.is_empty() || wanted == found;
        agree(self.protocol, visit.protocol) && agree(self.viewing, visit.viewing)
    }
}

impl std::fmt::Display for Administration<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.protocol, self.viewing) {
            (only, "") | ("", only) => write!(out, "{only}"),
            (protocol, viewing) => write!(out, "{protocol} ({viewing})"),
        }
    }
}

/// Each participant's visits in turn. `visits` must be participant by participant, as [`Visit::all`] gives them.
pub(crate) fn by_participant<'s, 'v, 'a>(visits: &'s [&'v Visit<'a>]) -> impl Iterator<Item = &'s [&'v Visit<'a>]> {
    visits.chunk_by(|a, b| a.person == b.person)
}

/// The kind that the most participants have a visit of. A tie goes to the kind with more trials, and then to the one
/// that sorts first. Visits for which `kind_of` gives `None` do not count.
pub fn most_taken<'a, K: Ord + Copy>(visits: &[&Visit<'a>], kind_of: impl Fn(&Visit<'a>) -> Option<K>) -> Option<K> {
    #[derive(Default)]
    struct Uptake {
        participants: HashSet<u32>,
        trials: usize,
    }

    let mut uptakes = BTreeMap::<K, Uptake>::new();
    for visit in visits {
        if let Some(kind) = kind_of(visit) {
            let uptake = uptakes.entry(kind).or_default();
            uptake.participants.insert(visit.person);
            uptake.trials += visit.extent.recorded;
        }
    }
    // Reversed, because `max_by_key` takes the last of equals.
    let (kind, _) = uptakes.into_iter().rev().max_by_key(|(_, uptake)| (uptake.participants.len(), uptake.trials))?;
    Some(kind)
}

/// A visit that did not enter an analysis, or a part of one.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LeftOut {
    pub participant: String,
    pub session: String,
    pub form: String,
    /// Such as `incomplete`.
    pub reason: String,
}

impl LeftOut {
    pub fn new(visit: &Visit, reason: impl Into<String>) -> LeftOut {
        LeftOut {
            participant: visit.participant.into(),
            session: visit.session.into(),
            form: visit.form.into(),
            reason: reason.into(),
        }
    }

    /// For a visit that does not have the `wanted` status, or else was given in another way.
    pub fn unlike(visit: &Visit, wanted: Status) -> LeftOut {
        if visit.status == wanted {
            LeftOut::new(visit, format!("under the protocol {}", Administration::of(visit)))
        } else if visit.status == Status::Complete {
            LeftOut::new(visit, "a whole form")
        } else {
            LeftOut::new(visit, visit.status.name())
        }
    }

    /// A sentence for each reason, such as `Left out (incomplete): 2 visits, of P1, P7.`
    pub fn sentences(all: &[LeftOut], opening: &str) -> Vec<String> {
        let mut by_reason = IndexMap::<&str, Vec<&LeftOut>>::new();
        for visit in all {
            by_reason.entry(&visit.reason).or_default().push(visit);
        }

        let mut sentences = Vec::new();
        for (reason, visits) in by_reason {
            let count = visits.len();
            let noun = if count == 1 { "visit" } else { "visits" };
            let participants: IndexSet<&str> = visits.iter().map(|visit| visit.participant.as_str()).collect();
            sentences.push(format!("{opening} ({reason}): {count} {noun}, of {}.", some_of(participants)));
        }
        sentences
    }
}

/// The first few names as a list for a message, with `and others` if there are more, or `none`.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 8;
    let mut names = names.into_iter().filter(|name| !name.is_empty());
    let mut listed: Vec<&str> = names.by_ref().take(MAX_LISTED).collect();
    if names.next().is_some() {
        listed.push("and others");
    }
    if listed.is_empty() { "none".to_owned() } else { listed.join(", ") }
}
