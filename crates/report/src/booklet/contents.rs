//! What goes into a booklet.

use super::layout::BookletLayout;
use super::plate::Plate;
use crate::i18n::Words;
use pareido_core::manifest::Manifest;
use pareido_core::seed::Seed;

pub struct Booklet<'a> {
    pub name: String,
    pub manifest: &'a Manifest,
    /// Practice first. There is at least one.
    pub plates: Vec<Plate>,
    pub layout: BookletLayout,
}

impl Booklet<'_> {
    pub(super) fn words(&self) -> Words {
        Words(self.layout.language)
    }

    /// The name, and a fingerprint of the items' ids. That tells apart forms of one name, so that a score sheet is not
    /// used with another form's key.
    pub(super) fn title(&self) -> String {
        const MAX_NAME_CHARACTERS: usize = 40;
        /// Six hexadecimal digits.
        const FINGERPRINT_BITS: u32 = 24;
        let name: String = self.name.chars().take(MAX_NAME_CHARACTERS).collect();
        let Seed(hash) = self.manifest.items.iter().fold(Seed(0), |hash, item| hash.named(&item.id));
        let fingerprint = hash >> (u64::BITS - FINGERPRINT_BITS);
        format!("{name} ({fingerprint:06x})")
    }
}
