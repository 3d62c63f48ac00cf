//! Estimates each item's [`ItemTerm`]: what counting errors implies, plus as much of the rest as the data support.
//!
//! An item's error is taken as `mean + Σ loading × trait + noise`, over the three traits. Each loading is the one that
//! the plain count implies, plus a part of the item's shrunk departure from it. The loadings are then divided into
//! what lies between the groups and what varies within them.

use super::departures::{NULL_PRIOR, shrunk_departures};
use super::evidence::ItemTerm;
use super::items::{ByTruth, ItemStatistics, NEGLIGIBLE};
use super::shrinkage::shrink_one;
use super::traits::{ByTrait, centred, covariance, excess_counts, traits};
use crate::cohort::data::Sample;

/// However well the traits explain an item, this share of its variance stays unique to it.
const MIN_UNIQUE_SHARE: f64 = 0.1;

/// All that a sample says about its items. It is the slow part, and serves for every weight of the departures.
pub struct ItemEstimates {
    items: Vec<ItemStatistics>,
    /// The covariance of each kind's count of errors with each trait.
    count_covariances: ByTruth<ByTrait<f64>>,
    /// For each trait and item, the shrunk departure from the count.
    departures: ByTrait<Vec<f64>>,
    /// Each trait's correlation with the group, which is 1 for a positive person and 0 for another.
    group_correlations: ByTrait<f64>,
    /// The mean of the group, `p`.
    positive_share: f64,
    /// Its standard deviation, `√(p (1 − p))`.
    group_sd: f64,
    people: usize,
}

impl ItemEstimates {
    /// `cohort_errors` is indexed by the cohort's people and items.
    pub fn new(sample: &Sample, cohort_errors: &[Vec<f32>]) -> ItemEstimates {
        let errors: Vec<&[f32]> = sample.people.iter().map(|&person| cohort_errors[person].as_slice()).collect();
        let people = errors.len();
        let items = ItemStatistics::of(sample, &errors);
        let counts = excess_counts(&errors, &items);

        let labels: Vec<f64> = sample.labels().map(f64::from).collect();
        let positive_share = labels.iter().sum::<f64>() / people as f64;
        let group = centred(&labels);
        let group_sd = covariance(&group, &group).sqrt();

        let traits = traits(&counts, &group);
        ItemEstimates {
            count_covariances: ByTruth::from_fn(|truth| traits.map(|values| covariance(&counts[truth], values))),
            departures: shrunk_departures(&errors, &items, &counts, &traits),
            group_correlations: traits.map(|values| covariance(&group, values) / group_sd),
            items,
            positive_share,
            group_sd,
            people,
        }
    }

    /// One term for each of the sample's items. With a `departure_weight` of 0, they are those of the plain count.
    pub fn terms(&self, departure_weight: f64) -> Vec<ItemTerm> {
        let correlations = self.shrunk_correlations(departure_weight);
        let mut terms = Vec::with_capacity(self.items.len());
        for (index, item) in self.items.iter().enumerate() {
            let loadings = self.loadings(index, departure_weight);
            terms.push(self.term(item, loadings, correlations));
        }
        terms
    }

    /// One item's loading on each trait: `share × Cov(count, trait) + weight × departure`.
    fn loadings(&self, index: usize, departure_weight: f64) -> ByTrait<f64> {
        let item = &self.items[index];
        let of_count = self.count_covariances[item.truth].map(|covariance| covariance * item.share);
        let of_departure = self.departures.map(|departures| departure_weight * departures[index]);
        ByTrait {
            total: of_count.total + of_departure.total,
            balance: of_count.balance + of_departure.balance,
            group: of_count.group + of_departure.group,
        }
    }

    /// The traits' correlations with the group. That of the balance is shrunk, so that illusions and misses weigh the
    /// same unless the groups clearly differ in it.
    ///
    /// Its standard error is `√((1 − ρ²) / n)`, where `ρ²` is the share of the group that errors in all explain.
    fn shrunk_correlations(&self, departure_weight: f64) -> ByTrait<f64> {
        let measured = self.group_correlations;
        let unexplained = (1.0 - measured.total.powi(2)).max(NEGLIGIBLE);
        let standard_error = (unexplained / self.people as f64).sqrt();
        let shrunk_z = shrink_one(measured.balance / standard_error, NULL_PRIOR.balance);
        ByTrait { balance: departure_weight * standard_error * shrunk_z, ..measured }
    }

    /// Divides an item's loadings `λ` into what lies between the groups and what varies within them.
    ///
    /// With the traits' `correlations` `ρ`, the item's covariance with the standardised group is `λ·ρ`. The difference
    /// of the groups' means is that over the group's standard deviation.
    fn term(&self, item: &ItemStatistics, loadings: ByTrait<f64>, correlations: ByTrait<f64>) -> ItemTerm {
        let through_counts = loadings.total * correlations.total + loadings.balance * correlations.balance;
        let between_groups = through_counts + loadings.group * correlations.group;
        let difference = between_groups / self.group_sd;

        // Within a group, the total and the balance have the covariance `I − ρρᵀ`, whose square root is `I − c ρρᵀ`.
        // So the loadings on two independent factors are `λ − c (λ·ρ) ρ`.
        let correction = square_root_coefficient(correlations) * through_counts;
        let on_total = loadings.total - correction * correlations.total;
        let on_balance = loadings.balance - correction * correlations.balance;

        let unique_variance = item.variance - between_groups.powi(2) - on_total.powi(2) - on_balance.powi(2);
        ItemTerm {
            // The sample's mean lies a share `p` of the way from the others' mean to the positive group's.
            midpoint: item.mean + difference * (0.5 - self.positive_share),
            difference,
            loadings: [on_total, on_balance],
            unique_variance: unique_variance.max(MIN_UNIQUE_SHARE * item.variance),
        }
    }
}

/// The `c` for which `(I − c ρρᵀ)² = I − ρρᵀ`, over the total and the balance: `c = (1 − √(1 − ‖ρ‖²)) / ‖ρ‖²`.
#[inline]
fn square_root_coefficient(correlations: ByTrait<f64>) -> f64 {
    let explained = (correlations.total.powi(2) + correlations.balance.powi(2)).clamp(NEGLIGIBLE, 1.0);
    (1.0 - (1.0 - explained).sqrt()) / explained
}
