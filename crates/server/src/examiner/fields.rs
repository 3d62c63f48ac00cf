//! Reads what a form or a link sent into the struct that its route declares.
//!
//! Every value arrives as text, and the last of a repeated field counts. Each struct says what a bad value means:
//!
//! | A field that is | If its value is bad |
//! |---|---|
//! | an enum, or read with [`parsed`] or [`parsed_if_sent`] | The request names nothing in the study, and gets a 404. |
//! | read with [`if_valid`] | It is taken as not sent. |

use crate::failure::Failure;
use axum::Form;
use axum::extract::{FromRequest, FromRequestParts, Query, Request};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use pareido_workflow::Error;
use pareido_workflow::edit::Edit;
use pareido_workflow::people::Distinct;
use serde::de::{DeserializeOwned, Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer};
use std::str::FromStr;

/// What each field of a form holds, by its name.
pub type FieldValues = IndexMap<String, String>;

/// The fields of a posted form.
pub struct Posted<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Posted<T> {
    type Rejection = Response;

    async fn from_request(request: Request, state: &S) -> Result<Self, Response> {
        let Form(values) = Form::from_request(request, state).await.map_err(IntoResponse::into_response)?;
        typed(values).map(Posted).map_err(IntoResponse::into_response)
    }
}

/// The fields after the question mark of an address.
pub struct InQuery<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for InQuery<T> {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Response> {
        let Query(values) = Query::try_from_uri(&parts.uri).map_err(IntoResponse::into_response)?;
        typed(values).map(InQuery).map_err(IntoResponse::into_response)
    }
}

fn typed<T: DeserializeOwned>(values: FieldValues) -> Result<T, Failure> {
    let object: serde_json::Value = values.into_iter().collect();
    serde_json::from_value(object).map_err(|error| Error::Missing(format!("such thing ({error})")).into())
}

/// Reads a field that must hold a `T`.
pub fn parsed<'de, T: FromStr, D: Deserializer<'de>>(field: D) -> Result<T, D::Error> {
    let text = String::deserialize(field)?;
    text.parse().map_err(|_| D::Error::custom(format!("{text:?} cannot be read")))
}

/// Reads a field that may be left out, but otherwise must hold a `T`.
pub fn parsed_if_sent<'de, T: FromStr, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    parsed(field).map(Some)
}

/// Reads a field that is ignored unless it holds a `T`.
pub fn if_valid<'de, T: FromStr, D: Deserializer<'de>>(field: D) -> Result<Option<T>, D::Error> {
    Ok(String::deserialize(field)?.parse().ok())
}

/// Reads a checkbox, which a browser sends only if it is ticked.
pub fn is_sent<'de, D: Deserializer<'de>>(field: D) -> Result<bool, D::Error> {
    IgnoredAny::deserialize(field)?;
    Ok(true)
}

/// The hidden field `was`: what the fields of a [`super::layout::EditedForm`] held when its page was loaded.
#[derive(Default, Deserialize)]
#[serde(from = "String")]
pub struct AsLoaded(pub FieldValues);

impl From<String> for AsLoaded {
    fn from(json: String) -> AsLoaded {
        AsLoaded(serde_json::from_str(&json).unwrap_or_default())
    }
}

impl AsLoaded {
    /// The change to the field `name`, which holds `now`.
    pub fn edit(&self, name: &str, now: String) -> Edit<String> {
        Edit { was: self.0.get(name).cloned(), now }
    }
}

/// The boxes with which the examiner overrules the query of an id or a group that looks like another.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct DistinctBoxes {
    #[serde(deserialize_with = "is_sent")]
    distinct_id: bool,
    #[serde(deserialize_with = "is_sent")]
    distinct_group: bool,
}

impl From<DistinctBoxes> for Distinct {
    fn from(boxes: DistinctBoxes) -> Distinct {
        Distinct { id: boxes.distinct_id, group: boxes.distinct_group }
    }
}

const DETAIL_PREFIX: &str = "detail.";

/// The name of the field for a visit detail.
pub fn detail_field(detail: &str) -> String {
    format!("{DETAIL_PREFIX}{detail}")
}

/// The visit details among a form's fields, by their names in `study.toml`.
#[derive(Default, Deserialize)]
#[serde(from = "FieldValues")]
pub struct Details(pub IndexMap<String, String>);

impl From<FieldValues> for Details {
    fn from(values: FieldValues) -> Details {
        let mut details = IndexMap::new();
        for (field, value) in values {
            if let Some(detail) = field.strip_prefix(DETAIL_PREFIX) {
                details.insert(detail.into(), value.trim().into());
            }
        }
        Details(details)
    }
}

/// What a route would get from a query or a form's body, or else the status of the reply.
#[cfg(test)]
pub fn read<T: DeserializeOwned>(encoded: &str) -> Result<T, u16> {
    let values = form_urlencoded::parse(encoded.as_bytes()).into_owned().collect();
    typed(values).map_err(|failure| failure.into_response().status().as_u16())
}
