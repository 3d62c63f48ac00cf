use super::data::TableOptions;
use super::options::ForceOption;
use crate::terminal::{Terminal, columns};
use anyhow::{Result, bail};
use pareido_jobs::data::DataSource;
use pareido_jobs::detector::USUAL_THRESHOLD;
use pareido_jobs::score::{Against, FormScores, Score, ScoredPicture, Scores};
use pareido_report::faceness::tables;
use std::path::PathBuf;

/// Rows of pictures in the terminal.
const MAX_ROWS: usize = 100;

/// Predict how face-like pictures are, and where each face's eyes and mouth lie
///
/// It takes objects, scenes, two-tone pictures, noise and real faces. A score is a prediction from 0 to 1 of how
/// readily people would see a face.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  pareido score kettle.jpg
  pareido score photos --table scores.csv --report gallery.html --against ratings.csv
  pareido score my-study/forms/A")]
pub struct Args {
    /// Pictures and folders of them, or one form
    #[arg(required = true, value_name = "PICTURE")]
    pictures: Vec<PathBuf>,
    /// Write a row for each picture
    #[arg(long, value_name = "FILE.csv")]
    table: Option<PathBuf>,
    /// Write a ranked gallery, with heat maps
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Compare with people's answers: a study, or a table with participant, item, and response or rating. Repeat it for
    /// more tables
    #[arg(long, value_name = "DATA")]
    against: Vec<PathBuf>,
    /// A score above this counts as a face
    #[arg(long, default_value_t = USUAL_THRESHOLD)]
    threshold: f32,
    /// Weights from `detector train-faceness` [default: built in]
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    tables: TableOptions,
    #[command(flatten)]
    force: ForceOption,
}

impl Args {
    pub fn run(self, terminal: &Terminal) -> Result<()> {
        let answers = DataSource { paths: self.against, reading: self.tables.into_reading() };
        let reading = &answers.reading;
        let reads_a_table = !(reading.columns.is_empty() && reading.values.is_empty() && reading.filters.is_empty());
        if reads_a_table && answers.paths.is_empty() {
            bail!("--column, --value and --where apply to the answers in --against; give that, or leave them out");
        }
        let job = Score {
            pictures: self.pictures,
            weights: self.weights,
            threshold: self.threshold,
            against: (!answers.paths.is_empty()).then_some(answers),
            table: self.table,
            report: self.report,
            force: self.force.force,
        };
        terminal.run(&job, |scores| describe(scores, job.threshold))
    }
}

fn describe(scores: &Scores, threshold: f32) -> String {
    let mut text = "Each score is a prediction, from 0 to 1, of how readily people would see a face.\n\n".to_owned();
    text += &match &scores.form {
        Some(form) => describe_form(form, scores, threshold),
        None => ranking(&scores.ranked()),
    };
    if let Some(against) = &scores.against {
        text += &describe_agreement(against);
    }
    for path in &scores.written {
        text += &format!("\nWrote {}", path.display());
    }
    text
}

fn ranking(images: &[&ScoredPicture]) -> String {
    let row = |image: &&ScoredPicture| {
        let [left, top, right, bottom] = image.faces[0].corners;
        let place = format!("({left:.0}, {top:.0}) to ({right:.0}, {bottom:.0})");
        let mut name = image.file.display().to_string();
        if let Some(of_item) = &image.of_item {
            let source = of_item.conditions.get("source").map(|source| format!(" from {source}"));
            name += &format!(" ({}{})", of_item.role, source.unwrap_or_default());
        }
        vec![tables::score(image.faceness), place, name]
    };
    let mut text = columns(&["Prediction", "Most face-like place", "Picture"], images.iter().take(MAX_ROWS).map(row));
    if images.len() > MAX_ROWS {
        text += &format!("and {} more, which --table and --json give\n", images.len() - MAX_ROWS);
    }
    text
}

fn describe_form(form: &FormScores, scores: &Scores, threshold: f32) -> String {
    let mut text = columns(&tables::POWER_HEAD, form.by_power.iter().map(tables::power_row));
    text += &format!("\n{}\n", tables::accidental_faces(form.accidental.len(), threshold.into()));
    let mut flagged = scores.ranked();
    flagged.retain(|image| image.of_item.as_ref().is_some_and(|of_item| of_item.accidental));
    if !flagged.is_empty() {
        text += &ranking(&flagged);
    }
    text
}

fn describe_agreement(against: &Against) -> String {
    if against.agreement.is_empty() {
        return "\nNobody gave these pictures a yes, a no or a rating.\n".into();
    }
    let people = if against.simulated { "SIMULATED people" } else { "your raters" };
    let table = columns(&tables::AGREEMENT_HEAD, against.agreement.iter().map(tables::agreement_row));
    let notes: String = against.notes.iter().flat_map(|note| [note, "\n"]).collect();
    format!("\nAgreement with {people}\n{table}{}\n{notes}", tables::AGREEMENT_NOTE)
}
