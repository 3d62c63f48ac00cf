//! The part of the method report that repeats the experiment of Zhu, Kastner and Satoh.

use super::inputs::Replication;
use super::phrases::length;
use super::plots::{embedding_map, precision_by_person};
use crate::page::{decimal, figure, table};
use maud::{Markup, html};
use pareido_analysis::cohort::PaperEvaluation;

pub fn section(Replication { evaluation, maps, emulated }: &Replication) -> Markup {
    let PaperEvaluation { positive, held_out, .. } = evaluation;
    let dots = if *emulated { "One dot per detector, in one colour per person" } else { "One dot per person" };
    html! {
        h2 { "The published experiment, repeated" }
        p {
            "Zhu, Kastner and Satoh put detectors that emulate five patients and a healthy person on a two-dimensional "
            "map, or embedding, and asked whether a held-out patient’s nearest neighbours are of the same type. Mean "
            "average precision (mAP) scores that from 0 to 1. Here " (held_out.len()) " people of group " (positive)
            " were held out in turn, among " (evaluation.models)
            @if *emulated { " detectors." } @else { " people, whose own answers stand in for detectors." }
        }
        p.flag {
            "This experiment flatters, so judge the test by the figures above. It never asks about anyone outside "
            "group " (positive) ", so it cannot count false alarms"
            @if *emulated { ", and its pictures hold the held-out person’s own patterns" }
            ". Compare each column with its own chance level."
        }
        (beside_table_1(evaluation))
        @if *emulated {
            p {
                "The map is trained without the held-out person, so it can place them with their group only if their "
                "detectors also respond to other members’ patterns. Where each person’s patterns are theirs alone, or "
                "they marked none, expect a score near chance."
            }
        }
        div.columns {
            (figure(
                embedding_map("Map from the one-way loss", &maps.one_way, evaluation).svg(),
                &format!("Trained to part group {positive} (warm colours) from the others (cool colours). {dots}."),
            ))
            (figure(
                embedding_map("Map from the two-way loss", &maps.two_way, evaluation).svg(),
                "Trained to part individuals as well. Both maps were trained on the people whom they show.",
            ))
        }
        (figure(
            precision_by_person(evaluation).svg(),
            "A low bar is someone whose answers look more like those of the other groups.",
        ))
    }
}

/// The results here, beside those of the paper's Table 1.
fn beside_table_1(evaluation: &PaperEvaluation) -> Markup {
    let mut rows = Vec::new();
    for row in &evaluation.methods {
        rows.push(vec![
            row.method.name().to_owned(),
            length(row.items),
            decimal(row.map, 3),
            length(row.published_items),
            decimal(row.published_map, 4),
        ]);
    }
    rows.push(vec![
        "Chance".into(),
        String::new(),
        decimal(evaluation.chance, 3),
        String::new(),
        decimal(PaperEvaluation::PUBLISHED_CHANCE, 3),
    ]);
    table(&["Method", "Items here", "mAP here", "Items in the paper", "mAP in the paper"], rows)
}
