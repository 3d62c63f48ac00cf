//! What every manifest must keep to, whoever wrote it.

use pareido_core::geometry::Ellipse;
use pareido_core::manifest::Manifest;
use std::collections::HashSet;

pub const MAX_ITEMS: usize = 100_000;

/// The error finishes a sentence that begins with the manifest's name.
pub fn check(manifest: &Manifest) -> Result<(), String> {
    if manifest.scored_items().next().is_none() || manifest.items.len() > MAX_ITEMS {
        return Err(format!("must list from 1 to {MAX_ITEMS} scored items"));
    }
    let mut ids = HashSet::new();
    for item in &manifest.items {
        let id = &item.id;
        if id.is_empty() || !ids.insert(id) {
            return Err(format!("has an empty or repeated item id, {id:?}"));
        }
        if let Some(name) = item.files().find(|name| !stays_inside(name)) {
            return Err(format!("names a file outside the form, {name:?}"));
        }
        if !item.faces().iter().chain(item.control_sites()).all(has_size) {
            return Err(format!("gives item {id} a region with no size"));
        }
    }
    Ok(())
}

/// Judged alike on every system, since forms travel between them.
fn stays_inside(name: &str) -> bool {
    !name.contains(['\\', ':']) && name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'))
}

pub fn has_size(region: &Ellipse) -> bool {
    let is_finite = (region.area() + region.cx + region.cy + region.theta).is_finite();
    region.rx > 0.0 && region.ry > 0.0 && is_finite
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_name_cannot_leave_the_form() {
        assert!(["a.png", "masks/a.png"].into_iter().all(stays_inside));
        assert!(!["../a.png", "/a.png", "C:a.png", "..\\a.png", "a/../../b", ""].into_iter().any(stays_inside));
    }
}
