//! Orders items by forward selection: each next item is the one that adds the most separation to those before it.

use super::evidence::{ItemTerm, RunningEvidence};
use pareido_core::manifest::Truth;

/// At least one item in this many holds a face, as in the clinical test, and as many hold none.
const QUOTA_ONE_IN: usize = 5;
/// The quota holds from this many items on.
const QUOTA_FROM: usize = 3;

/// Yields the index of each item in turn.
pub struct ForwardSelection<'a> {
    terms: &'a [ItemTerm],
    truths: &'a [Truth],
    /// The indices not yet chosen, in their first order.
    remaining: Vec<usize>,
    evidence: RunningEvidence,
    signals_chosen: usize,
}

impl<'a> ForwardSelection<'a> {
    /// There is a truth for each term.
    pub fn new(terms: &'a [ItemTerm], truths: &'a [Truth]) -> ForwardSelection<'a> {
        let remaining = (0..terms.len()).collect();
        ForwardSelection { terms, truths, remaining, evidence: RunningEvidence::BEFORE_ANY_ANSWER, signals_chosen: 0 }
    }

    /// The separation of the groups once so many items are chosen.
    pub fn separation_after(mut self, items: usize) -> f64 {
        for _ in 0..items {
            self.next();
        }
        self.evidence.separation
    }

    /// The truth that the next item must have to keep the quota, if there is an item left that has it.
    fn required_truth(&self) -> Option<Truth> {
        let chosen = self.terms.len() - self.remaining.len();
        let length = chosen + 1;
        let quota = if length < QUOTA_FROM { 0 } else { length.div_ceil(QUOTA_ONE_IN) };
        let lacking = if self.signals_chosen < quota {
            Truth::Signal
        } else if chosen - self.signals_chosen < quota {
            Truth::Noise
        } else {
            return None;
        };
        self.remaining.iter().any(|&index| self.truths[index] == lacking).then_some(lacking)
    }

    /// The position in `remaining` of the allowed item that adds the most separation; the first of equals.
    fn best_remaining(&self, is_allowed: impl Fn(usize) -> bool) -> usize {
        let mut best = 0;
        let mut best_gain = f64::NEG_INFINITY;
        for (position, &index) in self.remaining.iter().enumerate() {
            if !is_allowed(index) {
                continue;
            }
            let gain = self.evidence.added_separation(&self.terms[index]);
            if gain > best_gain {
                best = position;
                best_gain = gain;
            }
        }
        best
    }
}

impl Iterator for ForwardSelection<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if self.remaining.is_empty() {
            return None;
        }
        let position = match self.required_truth() {
            Some(truth) => self.best_remaining(|index| self.truths[index] == truth),
            None => self.best_remaining(|_| true),
        };
        let index = self.remaining.remove(position);
        self.evidence = self.evidence.after_any_answer(&self.terms[index]);
        self.signals_chosen += usize::from(self.truths[index] == Truth::Signal);
        Some(index)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.len(), Some(self.remaining.len()))
    }
}
