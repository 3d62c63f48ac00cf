//! The few words by which several pages name a test, a picture or a visit's status.

use super::desk::Desk;
use super::test_choice::TestKind;
use maud::{Markup, html};
use pareido_core::visit::Status;
use pareido_study::store::{Session, SessionSource, SessionState, VisitRecord};

/// A visit's status as a page shows it.
pub struct StatusLabel {
    /// A session's state, or `voided`. Styles choose a colour by it, and scripts the buttons to show.
    pub state: &'static str,
    pub text: String,
}

impl Desk {
    pub fn status_label(&self, visit: &VisitRecord) -> StatusLabel {
        let session = &visit.session;
        let state = match visit.status {
            Status::Voided => Status::Voided.name(),
            Status::Complete | Status::Shortened => SessionState::Finished.name(),
            // An imported visit cannot be carried on, whatever its table said.
            Status::Incomplete if session.source == SessionSource::Table => SessionState::Stopped.name(),
            Status::Incomplete => session.state.name(),
        };
        let text = match visit.status {
            Status::Voided => self.say("status-voided"),
            Status::Complete => self.say("status-complete"),
            Status::Shortened => self.say("status-shortened"),
            Status::Incomplete if session.is_under_way() => self.say(&format!("state-{state}")),
            Status::Incomplete => self.say("status-incomplete"),
        };
        StatusLabel { state, text }
    }

    pub fn status_pill(&self, visit: &VisitRecord) -> Markup {
        let label = self.status_label(visit);
        html! { span.pill data-state=(label.state) { (label.text) } }
    }

    /// `name` is that of its form or model.
    pub fn test_title(&self, kind: TestKind, name: &str) -> String {
        let name = [("name", name.into())];
        match kind {
            TestKind::Form => self.say_with("test-form", name),
            TestKind::Short => self.say_with("test-short", name),
            TestKind::Adaptive => self.say_with("test-adaptive", name),
        }
    }

    /// Which test a session gave.
    pub fn test_name(&self, session: &Session) -> String {
        match &session.plan.shortening {
            Some(short) if short.adaptive => self.test_title(TestKind::Adaptive, &short.model),
            Some(short) => self.test_title(TestKind::Short, &short.model),
            None if session.form.is_empty() => self.say("source-table"),
            None => self.test_title(TestKind::Form, &session.form),
        }
    }

    /// Practice pictures and scored ones are each numbered from 1.
    pub fn picture_name(&self, session: &Session, position: u32) -> String {
        match session.plan.trial_at(position) {
            Some(trial) => trial.to_string(),
            None => self.say_with("log-practice", [("number", (position + 1).into())]),
        }
    }
}
