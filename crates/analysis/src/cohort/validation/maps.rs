//! The paper's Figure 5: everyone in a one-way and in a two-way embedding that were trained on them.

use crate::cohort::data::{Cohort, Sample};
use crate::cohort::embedding::{EmbeddingTrainer, Loss, TrainedEmbedding};
use crate::cohort::settings::FitSettings;
use pareido_core::seed::Seed;

/// Everyone, under each loss.
#[derive(Clone, Debug)]
pub struct EmbeddingMaps {
    pub one_way: Vec<MappedPerson>,
    pub two_way: Vec<MappedPerson>,
}

/// Where a person's replicates lie in an embedding.
#[derive(Clone, Debug)]
pub struct MappedPerson {
    pub participant: String,
    pub group: String,
    pub places: Vec<[f64; 2]>,
}

pub fn maps(cohort: &Cohort, settings: &FitSettings, seed: Seed) -> EmbeddingMaps {
    let trainer = EmbeddingTrainer::new(&Sample::whole(cohort), seed);
    let train = |loss| trainer.train(loss, settings.sparsity(loss, cohort.items()));
    EmbeddingMaps {
        one_way: place_everyone(cohort, &train(Loss::OneWay)),
        two_way: place_everyone(cohort, &train(Loss::TwoWay)),
    }
}

fn place_everyone(cohort: &Cohort, trained: &TrainedEmbedding) -> Vec<MappedPerson> {
    let mut mapped = Vec::new();
    for person in &cohort.answers.people {
        let places = person.sheets.clone().map(|sheet| trained.place_sheet(sheet)).collect();
        mapped.push(MappedPerson { participant: person.id.clone(), group: person.group.clone(), places });
    }
    mapped
}
