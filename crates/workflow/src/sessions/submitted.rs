//! An answer as a page sends it, and the checks that it must pass to be stored.

use jiff::{SignedDuration, Timestamp};
use pareido_core::geometry::Mark;
use pareido_core::protocol::Protocol;
use pareido_core::scoring::Response;
use pareido_core::table::{CheckedMark, TimeMs};
use pareido_study::store::{Circumstances, Session};
use serde::Deserialize;

const MAX_MARKS: usize = 100;
const MAX_ID_BYTES: usize = 64;
/// What [`Circumstances::input`] may be. It is empty where the participant pressed nothing.
const INPUTS: [&str; 5] = ["", "touch", "mouse", "pen", "key"];
/// How long a page may take to learn that its session was stopped.
const STOP_DELAY: SignedDuration = SignedDuration::from_millis(1500);

/// It has been neither checked nor scored.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SubmittedAnswer {
    pub position: u32,
    pub response: Response,
    #[serde(default)]
    pub marks: Vec<Mark>,
    pub rating: Option<u16>,
    pub rt_ms: Option<f64>,
    /// How long ago it was given, by the page's own clock.
    pub age_ms: Option<u32>,
    pub circumstances: Circumstances,
}

impl SubmittedAnswer {
    /// Whether it was given before the page could learn that its session was stopped or voided.
    pub(super) fn is_in_time(&self, session: &Session) -> bool {
        let Some(closed) = session.closed else { return true };
        let Some(age_ms) = self.age_ms else { return false };
        let since_closing = Timestamp::now().duration_since(closed);
        since_closing <= SignedDuration::from_millis(age_ms.into()) + STOP_DELAY
    }

    /// Whether a page that follows the protocol could have sent it.
    pub(super) fn suits(&self, protocol: &Protocol) -> bool {
        let describes_a_face = !self.marks.is_empty() || self.rating.is_some();
        if describes_a_face && self.response != Response::Yes {
            return false;
        }
        self.marks.len() <= MAX_MARKS
            && self.marks.iter().all(|&mark| CheckedMark::new(mark).is_ok())
            && self.rating.is_none_or(|rating| is_on_scale(rating, protocol))
            && self.rt_ms.is_none_or(|rt_ms| TimeMs::new(rt_ms).is_ok())
            && (1..=MAX_ID_BYTES).contains(&self.circumstances.id.len())
            && INPUTS.contains(&self.circumstances.input.as_str())
    }
}

fn is_on_scale(rating: u16, protocol: &Protocol) -> bool {
    protocol.scale.is_some_and(|scale| (scale.min..=scale.max).contains(&rating))
}
