//! REDCap's data dictionary: one row for each field of the instrument.

use pareido_study::tables::{Sheet, SheetColumn, Value};

/// The name of the instrument. Its own fields' names begin with it.
pub const INSTRUMENT: &str = "pareido";

/// A field of the instrument.
pub struct Variable<'a> {
    pub field: SheetColumn<'a>,
    pub label: &'static str,
    pub kind: VariableKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VariableKind {
    /// The project's first field.
    RecordId,
    Text,
    Integer,
    Number,
    Date,
    YesNo,
    Notes,
}

impl VariableKind {
    /// The record id is on a form of its own, since it does not repeat with each visit.
    fn form(self) -> &'static str {
        if self == VariableKind::RecordId { "record" } else { INSTRUMENT }
    }

    fn field_type(self) -> &'static str {
        match self {
            VariableKind::YesNo => "yesno",
            VariableKind::Notes => "notes",
            _ => "text",
        }
    }

    fn validation(self) -> &'static str {
        match self {
            VariableKind::Integer => "integer",
            VariableKind::Number => "number",
            VariableKind::Date => "date_ymd",
            _ => "",
        }
    }
}

/// REDCap wants all of its columns, in this order.
pub fn sheet_of<'a>(variables: &'a [Variable]) -> Sheet<'a> {
    let blank = |name| SheetColumn::new(name, |_| Value::Missing);
    let fields = vec![
        SheetColumn::new("Variable / Field Name", |row| Value::text(&variables[row].field.name)),
        SheetColumn::new("Form Name", |row| Value::text(variables[row].kind.form())),
        blank("Section Header"),
        SheetColumn::new("Field Type", |row| Value::text(variables[row].kind.field_type())),
        SheetColumn::new("Field Label", |row| Value::text(variables[row].label)),
        blank("Choices, Calculations, OR Slider Labels"),
        blank("Field Note"),
        SheetColumn::new("Text Validation Type OR Show Slider Number", |row| {
            Value::text(variables[row].kind.validation())
        }),
        blank("Text Validation Min"),
        blank("Text Validation Max"),
        blank("Identifier?"),
        blank("Branching Logic (Show field only if...)"),
        blank("Required Field?"),
        blank("Custom Alignment"),
        blank("Question Number (surveys only)"),
        blank("Matrix Group Name"),
        blank("Matrix Ranking?"),
        blank("Field Annotation"),
    ];
    Sheet { fields, rows: variables.len() }
}
