//! The methods paragraph: what was done, with every parameter, in words fit for a paper.

use pareido_analysis::detection::Scoring;
use pareido_analysis::summary::{Measure, Summary};
use pareido_analysis::{rank_tests, trend_tests};

const INTENSITY: &str =
    "Intensity was the mean rating of hits, after rescaling each person's ratings of yeses to 1–99.";

const CURVES: &str = "\
    Seeing the face was fitted as guess + (1 − guess − lapse) Φ((x − threshold) / spread), x being the \
    power or the logarithm of λ, by penalised likelihood. Trials at a λ of 0 or less were left out. With the tested \
    range scaled to 0–1, the priors were N(0.5, 2²) on the threshold, N(−1.5, 1) on the log spread, and \
    Dirichlet(0.5, 0.5, 9) on the guess rate, the lapse rate and the rest. A person's threshold has a \
    profile-likelihood interval, and the pooled curve's level has a jackknife interval over people. Its guess and \
    lapse rates were capped at those of a joint fit with a threshold for each person, and the remainder was put down \
    to people whose thresholds lay outside the tested range.";

const FORMS: &str = "Percentiles (linearly interpolated) and split-half reliability (alternate pictures of each truth, \
    with the Spearman-Brown correction) used each person's first complete visit; agreement between visits and forms \
    was ICC(2,1).";

/// `materials` are sentences on how the forms were made and given.
pub fn methods(summary: &Summary, materials: &[String]) -> String {
    let mut sentences = vec![describe_sample(summary)];
    sentences.extend_from_slice(materials);
    sentences.extend(describe_visits(summary));
    sentences.push(describe_scoring(summary.scoring));
    if summary.has(Measure::Intensity) {
        sentences.push(INTENSITY.into());
    }
    if let Some(column) = &summary.compare {
        sentences.push(describe_level_tests(column, summary.within.as_deref()));
    }
    if !summary.group_comparisons.is_empty() {
        sentences.push(describe_group_tests());
    }
    if !summary.psychometric.is_empty() {
        sentences.push(CURVES.into());
    }
    sentences.push(FORMS.into());
    sentences.join(" ")
}

fn describe_sample(summary: &Summary) -> String {
    let trials = summary.rows.len();
    let count = summary.participants_analysed;
    let adjectives = match (summary.emulated, summary.simulated) {
        (false, false) => "",
        (false, true) => "simulated ",
        (true, false) => "detector-emulated ",
        (true, true) => "detector-emulated, simulated ",
    };
    let noun = if count == 1 { "participant" } else { "participants" };
    let version = env!("CARGO_PKG_VERSION");
    format!("We analysed {trials} trials of {count} {adjectives}{noun} with Pareido {version}.")
}

/// Which visits were analysed, and how many were not.
fn describe_visits(summary: &Summary) -> Vec<String> {
    let Some(kind) = summary.basis else {
        return vec!["Visits were pooled whatever their status, protocol and length.".into()];
    };
    let mut sentences = Vec::new();
    let left_out = summary.left_out.len();
    if left_out > 0 {
        sentences.push(format!("Only {kind} were analysed, which left out {left_out} of the visits."));
    }
    if left_out > 0 || !summary.left_out_of_groups.is_empty() {
        let compared = summary.compared.len();
        sentences.push(format!(
            "Comparisons between people used the {compared} who had visits of the usual length, and as many of each \
             one's first visits as all of them had."
        ));
    }
    sentences
}

fn describe_scoring(scoring: Scoring) -> String {
    let mislocated = match scoring {
        Scoring::Standard => "a face missed, but as a yes in d′, the criterion and the ROC curve",
        Scoring::Thesis => "a false alarm (Endo's rule)",
        Scoring::YesNo => "a hit",
    };
    format!(
        "The unit of analysis was the person: their visits were pooled, replicates were averaged, and time-outs and \
         skips were left out. A yes marked away from the planted face counted as {mislocated}. With s signal and n \
         noise trials and p = s / (s + n), the rates of yes were corrected as H = (x + p) / (s + 2p) and \
         F = (x + 1 − p) / (n + 2(1 − p)); d′ was z(H) − z(F) and the criterion −(z(H) + z(F)) / 2; their 95% \
         intervals were Gourevitch and Galanter's. ROC curves ran from a firm yes to a firm no, with unrated answers \
         last among the yeses or the noes, and ties counted half in the area under them."
    )
}

fn describe_level_tests(column: &str, within: Option<&str>) -> String {
    let within = within.map(|within| format!(" within each value of {within}")).unwrap_or_default();
    let exact_pairs = rank_tests::MAX_EXACT_PAIRS;
    let exact_levels = trend_tests::MAX_EXACT_LEVELS;
    let exact_people = trend_tests::MAX_EXACT_PEOPLE;
    format!(
        "Levels of {column} were compared{within} by two-sided Wilcoxon signed-rank tests (zeros dropped, mid-ranks, \
         exact up to {exact_pairs} pairs and otherwise normal), with the rank-biserial correlation as effect size and \
         Holm's correction among the pairs of levels of each measure. Levels at which nobody had a value were left \
         out, and people with a value at every other level also entered Friedman's test, corrected for ties, and \
         Page's one-sided test of a rise (exact up to {exact_levels} levels and {exact_people} people, and otherwise \
         normal). Means have Student's 95% intervals, cut at the limits of the measure; correlations are Pearson's, \
         between the levels' means."
    )
}

fn describe_group_tests() -> String {
    let exact_people = rank_tests::MAX_EXACT_PEOPLE;
    format!(
        "Groups were compared by two-sided Mann-Whitney tests (exact up to {exact_people} people, and otherwise normal \
         with corrections for ties and continuity), with Holm's correction among the pairs of groups of each measure."
    )
}
