//! The part of the method report that repeats the experiment of Zhu, Kastner and Satoh.

use super::{Replication, length};
use crate::map::groups;
use crate::page::{decimal, figure, table};
use crate::plot::{Axis, Plot, Series};
use maud::{Markup, html};
use pareido_analysis::cohort::{PaperEvaluation, Placed, Rival};

/// With no more people than this, a map's legend names each one.
const NAMED_PEOPLE: usize = 7;
const MAX_DOTS: usize = 1500;

pub fn section(Replication { evaluation, maps, emulated }: &Replication) -> Markup {
    let PaperEvaluation { positive, held_out, .. } = evaluation;
    let rows = evaluation.methods.iter().map(|row| {
        let (ours, theirs) =
            ([length(row.items), decimal(row.map, 3)], [length(row.published_items), decimal(row.published_map, 4)]);
        [row.method.name().to_owned()].into_iter().chain(ours).chain(theirs).collect()
    });
    let chance = vec![
        "Chance".into(),
        String::new(),
        decimal(evaluation.chance, 3),
        String::new(),
        decimal(PaperEvaluation::PUBLISHED_CHANCE, 3),
    ];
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
        (table(&["Method", "Items here", "mAP here", "Items in the paper", "mAP in the paper"], rows.chain([chance])))
        @if *emulated {
            p {
                "The map is trained without the held-out person, so it can place them with their group only if their "
                "detectors also respond to other members’ patterns. Where each person’s patterns are theirs alone, or "
                "they marked none, expect a score near chance."
            }
        }
        div.columns {
            (figure(map("Map from the one-way loss", &maps[0], evaluation).svg(),
                &format!("Trained to part group {positive} (warm colours) from the others (cool colours). {dots}.")))
            (figure(map("Map from the two-way loss", &maps[1], evaluation).svg(),
                "Trained to part individuals as well. Both maps were trained on the people whom they show."))
        }
        (figure(by_patient(evaluation).svg(), "A low bar is someone whose answers look more like those of the other groups."))
    }
}

fn map(title: &str, placed: &[Placed], evaluation: &PaperEvaluation) -> Plot {
    let (groups, each) = (groups(&evaluation.people, &evaluation.positive), (MAX_DOTS / placed.len()).max(1));
    let named = placed.len() <= NAMED_PEOPLE;
    let mut plot = Plot::new(title, Axis::linear("First coordinate"), Axis::linear("Second coordinate"));
    for (style, &group) in groups.iter().enumerate() {
        for (order, person) in placed.iter().filter(|person| person.group == group).take(MAX_DOTS).enumerate() {
            let name = match order {
                _ if named => format!("{} ({group})", person.participant),
                0 => group.to_owned(),
                _ => String::new(),
            };
            let dots = Series::scatter(&name, person.places.iter().take(each).map(|&place| place.into())).shape(style);
            plot = plot.with(dots.shade(group == evaluation.positive, order + 7 * style.saturating_sub(1)));
        }
    }
    plot
}

fn by_patient(evaluation: &PaperEvaluation) -> Plot {
    let bars = [(Rival::OneWaySelected, 0), (Rival::TwoWaySelected, 4)].into_iter().filter_map(|(method, style)| {
        let row = evaluation.methods.iter().find(|row| row.method == method)?;
        Some(Series::bars(method.name(), row.map_by_patient.iter().copied()).style(style))
    });
    let across = [-0.5, evaluation.held_out.len() as f64].map(|x| (x, evaluation.chance));
    Plot::new(
        "mAP for each held-out person",
        Axis::categories("", &evaluation.held_out),
        Axis::linear("mAP").range(0.0, 1.0),
    )
    .size(940.0, 200.0)
    .with_all(bars)
    .with(Series::reference("Chance", across))
}
