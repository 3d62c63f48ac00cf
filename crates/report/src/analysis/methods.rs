//! The methods paragraph: what was done, with every parameter, in words fit for a paper.

use pareido_analysis::detection::Scoring;
use pareido_analysis::summary::{Basis, Measure, Summary};
use pareido_analysis::{rank_tests, trend_tests};

/// Which visits were analysed, and how many were not.
fn visits(summary: &Summary) -> Vec<String> {
    let Some(Basis { status, given }) = summary.basis else {
        return vec!["Visits were pooled whatever their status, protocol and length.".into()];
    };
    let mut text = Vec::new();
    if !summary.left_out.is_empty() {
        let protocol = if given == Default::default() { String::new() } else { format!(" under the protocol {given}") };
        let (status, others) = (status.name(), summary.left_out.len());
        text.push(format!("Only {status} visits{protocol} were analysed, which left out {others} of the visits."));
    }
    if !summary.left_out.is_empty() || !summary.left_out_of_groups.is_empty() {
        text.push(format!(
            "Comparisons between people used the {} who had visits of the usual length, and as many of each one's first \
             visits as all of them had.",
            summary.compared.len()
        ));
    }
    text
}

/// `materials` are sentences on how the forms were made and given.
pub fn methods(summary: &Summary, materials: &[String]) -> String {
    let (people, trials, version) = (summary.people_analysed, summary.rows.len(), env!("CARGO_PKG_VERSION"));
    let whose = match (summary.emulated, summary.simulated) {
        (false, false) => "",
        (false, true) => "simulated ",
        (true, false) => "detector-emulated ",
        (true, true) => "detector-emulated, simulated ",
    };
    let mislocated = match summary.scoring {
        Scoring::Standard => "a face missed, but as a yes in d′, the criterion and the ROC curve",
        Scoring::Thesis => "a false alarm (Endo's rule)",
        Scoring::YesNo => "a hit",
    };
    let plural = if people == 1 { "" } else { "s" };
    let mut text =
        vec![format!("We analysed {trials} trials of {people} {whose}participant{plural} with Pareido {version}.")];
    text.extend_from_slice(materials);
    text.extend(visits(summary));
    text.push(format!(
        "The unit of analysis was the person: their visits were pooled, replicates were averaged, and time-outs and \
         skips were left out. A yes marked away from the planted face counted as {mislocated}. With s signal and n \
         noise trials and p = s / (s + n), the rates of yes were corrected as H = (x + p) / (s + 2p) and \
         F = (x + 1 − p) / (n + 2(1 − p)); d′ was z(H) − z(F) and the criterion −(z(H) + z(F)) / 2; their 95% intervals \
         were Gourevitch and Galanter's. ROC curves ran from a firm yes to a firm no, with unrated answers last among \
         the yeses or the noes, and ties counted half in the area under them."
    ));
    if summary.has(Measure::Intensity) {
        text.push(
            "Intensity was the mean rating of hits, after rescaling each person's ratings of yeses to 1–99.".into(),
        );
    }
    if let Some(column) = &summary.compare {
        let within =
            summary.within.as_ref().map(|within| format!(" within each value of {within}")).unwrap_or_default();
        text.push(format!(
            "Levels of {column} were compared{within} by two-sided Wilcoxon signed-rank tests (zeros dropped, \
             mid-ranks, exact up to {} pairs and otherwise normal), with the rank-biserial correlation as effect size \
             and Holm's correction among the pairs of levels of each measure. Levels at which nobody had a value were \
             left out, and people with a value at every other level also \
             entered Friedman's test, corrected for ties, and Page's one-sided test of a rise (exact up to {} levels \
             and {} people, and otherwise normal). Means have Student's 95% intervals, cut at the limits of the \
             measure; correlations are Pearson's, \
             between the levels' means.",
            rank_tests::MAX_EXACT_PAIRS,
            trend_tests::MAX_EXACT_LEVELS,
            trend_tests::MAX_EXACT_PEOPLE
        ));
    }
    if !summary.group_comparisons.is_empty() {
        text.push(format!(
            "Groups were compared by two-sided Mann-Whitney tests (exact up to {} people, and otherwise normal with \
             corrections for ties and continuity), with Holm's correction among the pairs of groups of each measure.",
            rank_tests::MAX_EXACT_PEOPLE
        ));
    }
    if !summary.psychometric.is_empty() {
        text.push(
            "Seeing the face was fitted as guess + (1 − guess − lapse) Φ((x − threshold) / spread), x being the power \
             or the logarithm of λ, by penalised likelihood. Trials at a λ of 0 or less were left out. \
             With the tested range scaled to 0–1, the priors were \
             N(0.5, 2²) on the threshold, N(−1.5, 1) on the log spread, and Dirichlet(0.5, 0.5, 9) on the guess rate, \
             the lapse rate and the rest. A person's threshold has a profile-likelihood interval, and the pooled \
             curve's level has a jackknife interval over people. Its guess and lapse rates were capped at those of a \
             joint fit with a threshold for each person, and the remainder was put down to people whose thresholds lay \
             outside the tested range."
                .into(),
        );
    }
    text.push(
        "Percentiles (linearly interpolated) and split-half reliability (alternate pictures of each truth, with the \
         Spearman-Brown correction) used each person's first complete visit; agreement between visits and forms was \
         ICC(2,1)."
            .into(),
    );
    text.join(" ")
}
