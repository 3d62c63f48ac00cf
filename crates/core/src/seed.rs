//! Seeded random streams.
//!
//! Each item, person or replicate derives a stream of its own, so results depend on neither the order of the work nor
//! the number of threads.

use rand::SeedableRng;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The one generator that Pareido draws from. Its output is the same on every platform.
pub type Rng = rand::rngs::ChaCha8Rng;

/// A place in a tree of independent random streams: `Seed(7).named("faces").at(3).rng()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seed(pub u64);

impl Seed {
    /// The branch for one purpose or one person.
    pub fn named(self, name: &str) -> Seed {
        self.branch(b'n', name.as_bytes())
    }

    /// The branch for one of many alike things.
    pub fn at(self, index: usize) -> Seed {
        self.branch(b'i', &(index as u64).to_le_bytes())
    }

    pub fn rng(self) -> Rng {
        Rng::seed_from_u64(self.0)
    }

    /// The first 8 bytes of SHA-256 of this seed, the kind of branch and its key. The kind keeps a name apart from an
    /// index with the same bytes.
    fn branch(self, kind: u8, key: &[u8]) -> Seed {
        let hash = Sha256::new().chain_update(self.0.to_le_bytes()).chain_update([kind]).chain_update(key).finalize();
        let first_bytes = std::array::from_fn(|index| hash[index]);
        Seed(u64::from_le_bytes(first_bytes))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashSet;

    #[test]
    fn neighbouring_seeds_share_no_branch() {
        let branches = (0..50).flat_map(|seed| (0..50).map(move |index| Seed(seed).at(index).0));
        assert_eq!(branches.collect::<HashSet<_>>().len(), 2500);
        assert_ne!(Seed(1).named("a").named("b"), Seed(1).named("b").named("a"));
    }
}
