//! The pictures that examiners are turning into forms. Each upload is known by the batch id that its page drew.

use indexmap::IndexMap;
use pareido_workflow::upload::Upload;
use pareido_workflow::{Declined, Result, Study};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Past this many, the oldest upload goes. Its page can send the files again, and keeps what was drawn.
const MAX_UPLOADS: usize = 16;

/// From the oldest to the newest.
#[derive(Default)]
pub struct Uploads(Mutex<IndexMap<String, Arc<Upload>>>);

impl Uploads {
    pub fn get(&self, batch: &str) -> Result<Arc<Upload>> {
        self.lock().get(batch).cloned().ok_or(Declined::UploadGone.into())
    }

    /// A batch's first file starts its upload.
    pub fn get_or_start(&self, batch: &str, study: &Study) -> Result<Arc<Upload>> {
        let mut uploads = self.lock();
        if let Some(upload) = uploads.get(batch) {
            return Ok(upload.clone());
        }
        let upload = Arc::new(Upload::new(study)?);
        uploads.insert(batch.into(), upload.clone());
        if uploads.len() > MAX_UPLOADS {
            uploads.shift_remove_index(0);
        }
        Ok(upload)
    }

    pub fn remove(&self, batch: &str) {
        self.lock().shift_remove(batch);
    }

    fn lock(&self) -> MutexGuard<'_, IndexMap<String, Arc<Upload>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
