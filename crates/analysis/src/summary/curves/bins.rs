//! The levels at which answers are counted. Each is a bin of one or more neighbouring levels of a dial.

use super::stimulus::DialColumn;
use crate::psychometric::LevelCounts;

/// More levels than this, as from a staircase, are put in at most this many bins.
const MAX_BINS: usize = 32;

pub struct LevelBins {
    /// Each bin's level, in ascending order.
    pub levels: Vec<f64>,
    /// For each code of the dial's column that the rows use, its index in `levels`.
    pub bin_by_code: Vec<usize>,
}

/// One code of the dial's column. Codes such as `10` and `10.0` share a level.
#[derive(Clone, Copy)]
struct UsedCode {
    code: usize,
    level: f64,
    trials: f64,
}

impl LevelBins {
    /// Each bin but the last holds equally many of the distinct levels among `rows`.
    pub fn of(dial: &DialColumn, rows: &[u32]) -> LevelBins {
        let used = used_codes(dial, rows);
        let by_level: Vec<&[UsedCode]> = used.chunk_by(|a, b| a.level == b.level).collect();
        let levels_per_bin = by_level.len().div_ceil(MAX_BINS).max(1);

        let mut levels = Vec::new();
        let mut bin_by_code = vec![0; dial.level_by_code.len()];
        for (bin, neighbours) in by_level.chunks(levels_per_bin).enumerate() {
            let members = neighbours.concat();
            for member in &members {
                bin_by_code[member.code] = bin;
            }
            levels.push(mean_level(&members));
        }
        LevelBins { levels, bin_by_code }
    }

    /// For each bin, counts with no trials yet.
    pub fn empty_counts(&self) -> Vec<LevelCounts> {
        self.levels.iter().map(|&level| LevelCounts { level, trials: 0.0, seen: 0.0 }).collect()
    }
}

/// In ascending order of level.
fn used_codes(dial: &DialColumn, rows: &[u32]) -> Vec<UsedCode> {
    let mut trials_by_code = vec![0.0; dial.level_by_code.len()];
    for &row in rows {
        trials_by_code[dial.code_of(row)] += 1.0;
    }

    let mut used = Vec::new();
    for (code, trials) in trials_by_code.into_iter().enumerate() {
        if let Some(level) = dial.level_by_code[code]
            && trials > 0.0
        {
            used.push(UsedCode { code, level, trials });
        }
    }
    used.sort_by(|a, b| a.level.total_cmp(&b.level));
    used
}

/// The mean over trials. It sums distances from the first level, so that a bin of one level keeps it exactly.
fn mean_level(members: &[UsedCode]) -> f64 {
    let first = members[0].level;
    let trials: f64 = members.iter().map(|member| member.trials).sum();
    let distances: f64 = members.iter().map(|member| (member.level - first) * member.trials).sum();
    first + distances / trials
}
