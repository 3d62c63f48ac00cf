//! The summary of a table, put together from each step's results.

use super::compare::{ConditionScores, LevelComparison, LevelResults, Trend, WithinDesign};
use super::curves::{CurveResults, StimulusCurves, fit_curves};
use super::error::Error;
use super::forms::{FormResults, FormSummary, Retest, summarise_forms};
use super::groups::{GroupComparison, GroupSummary, compare_groups};
use super::measure::Measure;
use super::notes::{notes_on_trials, notes_on_visits};
use super::participants::{ParticipantResults, ParticipantScores, score_participants};
use super::pictures::{PictureCodes, PictureSummary, summarise_pictures};
use super::selection::{VisitKind, VisitSelection};
use super::settings::SummarySettings;
use super::trials::TrialsByParticipant;
use crate::comparable::{LeftOut, by_participant};
use crate::detection::Scoring;
use pareido_core::table::TrialTable;
use pareido_core::visit::Visit;
use serde::Serialize;

/// It borrows its names from the table. `docs/analysis.md` describes the serialised fields.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    pub simulated: bool,
    pub emulated: bool,
    pub scoring: Scoring,
    /// How many rows the scores of `participants` rest on.
    pub trials: usize,
    /// The column whose levels were compared.
    pub compare: Option<String>,
    /// The column for each of whose values they were compared separately.
    pub within: Option<String>,
    pub notes: Vec<String>,
    /// The kind of visit that the analysis is of; `None` if all were pooled.
    pub basis: Option<VisitKind<'a>>,
    /// Visits of other kinds. They give scores only to participants who have no other.
    pub left_out: Vec<LeftOut>,
    /// Further visits that the comparisons between participants do without.
    pub left_out_of_groups: Vec<LeftOut>,
    /// How many participants have rows among `rows`.
    #[serde(skip)]
    pub participants_analysed: usize,
    /// The rows that were analysed.
    #[serde(skip)]
    pub rows: Vec<u32>,
    pub participants: Vec<ParticipantScores<'a>>,
    /// The scores on which participants are compared with one another.
    #[serde(skip)]
    pub compared: Vec<ParticipantScores<'a>>,
    pub conditions: Vec<ConditionScores<'a>>,
    pub comparisons: Vec<LevelComparison<'a>>,
    pub trends: Vec<Trend<'a>>,
    pub groups: Vec<GroupSummary<'a>>,
    pub group_comparisons: Vec<GroupComparison<'a>>,
    pub items: Vec<PictureSummary<'a>>,
    pub forms: Vec<FormSummary<'a>>,
    pub agreement: Vec<Retest<'a>>,
    pub psychometric: Vec<StimulusCurves<'a>>,
}

impl<'a> Summary<'a> {
    pub fn of(table: &'a TrialTable, settings: &SummarySettings) -> Result<Summary<'a>, Error> {
        if table.truth.iter().all(Option::is_none) {
            return Err(Error::NoTruth);
        }
        let compare = settings.compare.as_ref();
        let design = compare.map(|compare| WithinDesign::new(table, compare)).transpose()?;

        let visits = Visit::all(table);
        let selection = VisitSelection::new(table, &visits, settings);
        if selection.analysed.is_empty() {
            return Err(Error::AllVoided);
        }
        let trials = TrialsByParticipant::new(table, settings.scoring, &selection.analysed);

        let (AboutParticipants { participants, levels }, AboutStimuli { items, forms, curves }) = rayon::join(
            || AboutParticipants::of(&trials, &selection, design),
            || AboutStimuli::of(&trials, &selection.analysed),
        );
        let groups = compare_groups(&participants.compared);

        let visit_notes = notes_on_visits(&selection);
        let trial_notes = notes_on_trials(&trials, &participants.everyone);
        Ok(Summary {
            simulated: table.simulated,
            emulated: table.emulated,
            scoring: settings.scoring,
            trials: selection.analysed.iter().chain(&selection.scored_only).map(|visit| visit.rows.len()).sum(),
            compare: compare.map(|compare| compare.column.clone()),
            within: compare.and_then(|compare| compare.within.clone()),
            notes: [visit_notes, trial_notes, levels.notes, curves.notes, groups.notes].concat(),
            basis: selection.kind,
            left_out: selection.left_out,
            left_out_of_groups: selection.left_out_of_groups,
            participants_analysed: by_participant(&selection.analysed).count(),
            rows: trials.all_rows().into(),
            participants: participants.everyone,
            compared: participants.compared,
            conditions: levels.conditions,
            comparisons: levels.comparisons,
            trends: levels.trends,
            groups: groups.summaries,
            group_comparisons: groups.comparisons,
            items,
            forms: forms.summaries,
            agreement: forms.retests,
            psychometric: curves.curves,
        })
    }

    /// Whether anyone has a value of the measure.
    pub fn has(&self, measure: Measure) -> bool {
        self.participants.iter().any(|participant| participant.scores.get(measure).is_ok())
    }
}

/// One half of the work. It runs beside [`AboutStimuli`].
struct AboutParticipants<'a> {
    participants: ParticipantResults<'a>,
    levels: LevelResults<'a>,
}

impl<'a> AboutParticipants<'a> {
    fn of(trials: &TrialsByParticipant<'a>, selection: &VisitSelection, design: Option<WithinDesign<'a>>) -> Self {
        let levels = design.map(|design| design.compare_levels(trials)).unwrap_or_default();
        let participants = score_participants(trials, selection);
        AboutParticipants { participants, levels }
    }
}

struct AboutStimuli<'a> {
    items: Vec<PictureSummary<'a>>,
    forms: FormResults<'a>,
    curves: CurveResults<'a>,
}

impl<'a> AboutStimuli<'a> {
    fn of(trials: &TrialsByParticipant<'a>, visits: &[&Visit<'a>]) -> Self {
        let pictures = PictureCodes::new(trials.table);
        AboutStimuli {
            forms: summarise_forms(trials, visits, &pictures),
            items: summarise_pictures(trials, &pictures),
            curves: fit_curves(trials),
        }
    }
}
