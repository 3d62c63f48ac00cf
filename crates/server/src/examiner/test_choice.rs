//! One of the tests that a study can give, as links and forms name it: `form:NAME`, `short:MODEL` or `adaptive:MODEL`.

use pareido_study::store::Shortening;
use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestKind {
    /// A whole form.
    Form,
    /// All of a model's items.
    Short,
    /// A model's items, until it has enough answers.
    Adaptive,
}

impl TestKind {
    const ALL: [TestKind; 3] = [TestKind::Form, TestKind::Short, TestKind::Adaptive];

    /// As links have it.
    pub fn name(self) -> &'static str {
        match self {
            TestKind::Form => "form",
            TestKind::Short => "short",
            TestKind::Adaptive => "adaptive",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct TestChoice {
    pub kind: TestKind,
    /// Of the form or the model.
    pub name: String,
}

impl TestChoice {
    pub fn new(kind: TestKind, name: &str) -> TestChoice {
        TestChoice { kind, name: name.into() }
    }

    /// `None` for a whole form.
    pub fn shortening(&self) -> Option<Shortening> {
        match self.kind {
            TestKind::Form => None,
            TestKind::Short => Some(Shortening { model: self.name.clone(), adaptive: false }),
            TestKind::Adaptive => Some(Shortening { model: self.name.clone(), adaptive: true }),
        }
    }
}

impl fmt::Display for TestChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.kind.name(), self.name)
    }
}

pub struct NotATest;

impl FromStr for TestChoice {
    type Err = NotATest;

    fn from_str(text: &str) -> Result<TestChoice, NotATest> {
        let (kind, name) = text.split_once(':').ok_or(NotATest)?;
        let kind = TestKind::ALL.into_iter().find(|known| known.name() == kind).ok_or(NotATest)?;
        Ok(TestChoice::new(kind, name))
    }
}
