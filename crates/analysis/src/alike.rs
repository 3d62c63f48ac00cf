//! Which visits may be compared with one another, and why the others are left out.

use indexmap::{IndexMap, IndexSet};
use pareido_core::visit::{Status, Visit};
use serde::Serialize;
use std::collections::{BTreeMap, HashSet};

/// How a visit was given. An empty part is unknown, as in another tool's table, and contradicts nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Given<'a> {
    pub protocol: &'a str,
    pub viewing: &'a str,
}

impl<'a> Given<'a> {
    pub fn of(visit: &Visit<'a>) -> Given<'a> {
        Given { protocol: visit.protocol, viewing: visit.viewing }
    }

    /// The way in which the most people took these visits.
    pub fn usual(visits: &[&Visit<'a>]) -> Given<'a> {
        most_taken(visits, |visit| Some(Given::of(visit)).filter(|given| *given != Given::default()))
            .unwrap_or_default()
    }

    pub fn admits(self, visit: &Visit) -> bool {
        let agree = |ours: &str, its: &str| ours.is_empty() || its.is_empty() || ours == its;
        agree(self.protocol, visit.protocol) && agree(self.viewing, visit.viewing)
    }
}

impl std::fmt::Display for Given<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match (self.protocol, self.viewing) {
            (only, "") | ("", only) => write!(out, "{only}"),
            (protocol, viewing) => write!(out, "{protocol} ({viewing})"),
        }
    }
}

/// The kind that the most people have a visit of. A tie goes to the kind with more trials, and then to the first.
pub fn most_taken<'a, K: Ord + Copy>(visits: &[&Visit<'a>], kind_of: impl Fn(&Visit<'a>) -> Option<K>) -> Option<K> {
    let mut kinds = BTreeMap::<K, (HashSet<u32>, usize)>::new();
    for visit in visits {
        if let Some(kind) = kind_of(visit) {
            let (people, trials) = kinds.entry(kind).or_default();
            people.insert(visit.person);
            *trials += visit.extent.recorded;
        }
    }
    kinds.into_iter().rev().max_by_key(|(_, (people, trials))| (people.len(), *trials)).map(|(kind, _)| kind)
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
        match visit.status {
            Status::Complete if wanted != Status::Complete => LeftOut::new(visit, "a whole form"),
            status if status != wanted => LeftOut::new(visit, status.name()),
            _ => LeftOut::new(visit, format!("under the protocol {}", Given::of(visit))),
        }
    }

    /// A sentence for each reason, which names the first few people.
    pub fn sentences(all: &[LeftOut], opening: &str) -> Vec<String> {
        let mut by_reason = IndexMap::<&str, Vec<&str>>::new();
        for one in all {
            by_reason.entry(&one.reason).or_default().push(&one.participant);
        }
        let sentence = |(reason, people): (&str, Vec<&str>)| {
            let visits = if people.len() == 1 { "1 visit".into() } else { format!("{} visits", people.len()) };
            format!("{opening} ({reason}): {visits}, of {}.", some_of(people.into_iter().collect::<IndexSet<_>>()))
        };
        by_reason.into_iter().map(sentence).collect()
    }
}

/// A few names for a message.
pub fn some_of<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<&str> = names.into_iter().filter(|name| !name.is_empty()).take(9).collect();
    if let Some(ninth) = names.get_mut(8) {
        *ninth = "and others";
    }
    if names.is_empty() { "none".to_owned() } else { names.join(", ") }
}
