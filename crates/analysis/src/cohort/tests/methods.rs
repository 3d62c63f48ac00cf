//! Whether the methods find what is there, and nothing else.

use super::cohorts::*;
use crate::average::mean;
use crate::cohort::{ComparedMethod, FitSettings, paper_protocol};
use pareido_core::NO_PROGRESS;
use pareido_core::manifest::Truth;
use pareido_core::seed::Seed;
use pareido_core::table::Trial;
use rand::seq::SliceRandom;
use std::collections::HashSet;

#[test]
fn a_quarter_of_the_items_keeps_up_with_the_count_whichever_group_errs_more() {
    for shift in [1.2, -1.2] {
        let results: Vec<_> =
            (0..6).map(|seed| evaluated(&table(120, seed, by_amount(shift)), keeping(15), QUICK)).collect();
        let short = mean(results.iter().map(|result| result.accuracy.auc.auc));
        let count = mean(results.iter().map(|result| result.count.auc.auc));
        let random = mean(results.iter().map(|result| result.random.auc.auc));
        assert!(count > 0.72 && short > count - 0.03 && short > random, "{shift}: {short} {count} {random}");
        assert!(mean(results.iter().map(|result| result.adaptive.as_ref().unwrap().mean_items)) <= 12.0);
    }
}

#[test]
fn unless_a_length_is_given_the_test_stays_long_where_errors_are_rare() {
    let rare_errors = table(150, 1, |at| -5.5 + 1.5 * (at.proneness + at.positive));
    assert!(fitted(&rare_errors, FitSettings::default()).items.len() > 30);
    let plain_difference = table(150, 1, |at| -2.0 + at.proneness + 3.0 * at.positive);
    assert!(fitted(&plain_difference, FitSettings::default()).items.len() < 25);
}

/// Errors with no chance in them: a person fails so many noise items in each eleven, and more if they are positive.
fn is_wrong_by_rule(person: usize, item: usize) -> bool {
    let errors_in_eleven = if is_positive(person) { 3 + person % 7 } else { person % 4 };
    truth(item) == Truth::Noise && (7 * person + 3 * item) % 11 < errors_in_eleven
}

#[test]
fn it_falls_back_on_the_count_where_items_are_far_from_independent() {
    let table = edited(&table(30, 1, by_pattern), |row, trial| {
        let person = row / ITEMS;
        let item = row % ITEMS;
        Some(Trial { response: response(item, is_wrong_by_rule(person, item)), ..trial })
    });
    let result = evaluated(&table, FitSettings::default(), QUICK);
    let count = result.count.auc.auc;
    assert!(count > 0.9, "{:?}", result.methods);
    assert!(result.accuracy.auc.auc > count - 0.05, "{:?}", result.methods);
}

#[test]
fn groups_that_differ_only_in_which_items_they_fail_are_told_apart() {
    let methods = evaluated(&table(120, 1, by_pattern), keeping(15), EVERY_METHOD).methods;
    let auc = |method| methods.iter().find(|score| score.method == method).unwrap().auc.auc;
    assert!(auc(ComparedMethod::Shrunk) > 0.9, "{methods:?}");
    assert!(auc(ComparedMethod::ErrorCount) < 0.6, "{methods:?}");
    assert!(auc(ComparedMethod::OneWaySelected) > 0.85, "{methods:?}");
    assert!(auc(ComparedMethod::Hamming) > 0.85, "{methods:?}");
}

#[test]
fn fifty_shuffles_of_the_labels_average_chance() {
    let table = table(90, 1, by_pattern);
    let mut aucs = Vec::new();
    for seed in 0..50 {
        let mut groups: Vec<&str> = (0..90).map(|person| if person < 30 { "DLB" } else { "control" }).collect();
        groups.shuffle(&mut Seed(seed).rng());
        let shuffled = edited(&table, |row, trial| Some(Trial { group: groups[row / ITEMS], ..trial }));
        aucs.push(evaluated(&shuffled, keeping(15), QUICK).accuracy.auc.auc);
    }
    let mean_auc = mean(aucs);
    assert!((0.47..0.53).contains(&mean_auc), "{mean_auc}");
}

#[test]
fn ratings_are_used_when_they_help_and_not_when_they_are_noise() {
    let unrated = table(240, 1, by_amount(0.5));
    let coin = |row: usize| f64::from(Seed(1).at(row).0.is_multiple_of(2));
    let noisy = edited(&unrated, |row, trial| Some(Trial { rating: Some(coin(row)), ..trial }));
    assert!(!fitted(&noisy, keeping(15)).uses_ratings());

    let telling = edited(&unrated, |row, trial| {
        let of_group = f64::from(trial.group != "DLB");
        Some(Trial { rating: Some(coin(row) + of_group), ..trial })
    });
    assert!(fitted(&telling, keeping(15)).uses_ratings());
}

#[test]
fn only_the_papers_protocol_is_helped_by_a_persons_own_patterns() {
    let table = emulated(40);
    let honest = evaluated(&table, FitSettings::default(), EVERY_METHOD);
    assert_eq!(honest.people.total, 40);
    assert!(honest.methods.iter().all(|score| score.auc.auc < 0.7), "{:?}", honest.methods);

    let paper = paper_protocol(&cohort(&table), &FitSettings::default(), Seed(1), NO_PROGRESS).unwrap();
    assert!(paper.methods[0].map > paper.chance + 0.2, "{paper:?}");
    assert_eq!(paper.held_out.len(), 20);

    // Neighbours are people, and not replicates.
    let identified = fitted(&table, FitSettings::default()).identify(&table, false).unwrap();
    let neighbours: HashSet<&String> = identified[0].nearest.iter().map(|other| &other.participant).collect();
    assert_eq!(neighbours.len(), 5);
}
