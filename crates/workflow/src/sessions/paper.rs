//! Keying in a score sheet.

use super::{Standing, key_at};
use crate::visit::find_session;
use crate::{Error, Result, Study};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use pareido_core::manifest::Truth;
use pareido_core::scoring::Response;
use pareido_study::store::{Answer, Circumstances, Source};

/// One line of a score sheet.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PaperAnswer {
    pub response: Response,
    /// Faces reported after a yes.
    pub count: u16,
    /// Whether a yes pointed at the planted face, if there is one.
    pub located: bool,
}

impl Study {
    /// Makes a paper session agree with its sheet, which has a line or a blank for each position. A line that has
    /// changed supersedes the earlier one. `date` is the day of the test, as `2027-01-31`.
    pub fn key_in(&self, session: i64, date: &str, sheet: &[Option<PaperAnswer>]) -> Result<Standing> {
        self.store.write(|db| {
            let mut standing = self.standing_in(db, find_session(db, session)?)?;
            if standing.session.source != Source::Paper {
                return Err(Error::declined("answer", ""));
            }
            if standing.session.date().as_deref() != Some(date) {
                standing.session.started = midday(date).ok_or_else(|| Error::declined("date", date))?;
                db.update_session(&standing.session)?;
            }
            let session = &standing.session;
            for (position, line) in (0..).zip(sheet) {
                let stimulus = key_at(session, position)?;
                let has_face = db.stimulus(stimulus)?.truth == Some(Truth::Signal);
                let keyed = line.map(|PaperAnswer { response, count, located }| {
                    let yes = response == Response::Yes;
                    let count = response.is_answered().then_some(if yes { count.max(1) } else { 0 });
                    (response, count, (yes && has_face).then_some(located))
                });
                let held = standing.answer_at(position);
                if keyed == held.map(|held| (held.response, held.count, held.located)) {
                    continue;
                }
                held.map(|held| db.supersede(session.key, held)).transpose()?;
                let Some((response, count, located)) = keyed else { continue };
                let (attempt, trial) =
                    (db.attempts(session.key, position)?.len() as u32, session.plan.trial_at(position));
                let circumstances =
                    Some(Circumstances { received: Timestamp::now(), by_examiner: true, ..Default::default() });
                let answer = Answer {
                    position,
                    attempt,
                    stimulus,
                    trial,
                    response,
                    count,
                    located,
                    circumstances,
                    ..Default::default()
                };
                db.add_answer(session.key, &answer)?;
            }
            self.settle(db, standing.session)
        })
    }
}

/// `None` unless it is a date, and not in the future.
fn midday(date: &str) -> Option<Timestamp> {
    let date = date.parse::<Date>().ok().filter(|&date| date <= ZonedDateTime::now().date() && date.year() >= 1970)?;
    Some(date.at(12, 0, 0, 0).to_zoned_datetime(TimeZone::system()).ok()?.timestamp())
}
