//! The projects and exports of VIA, the VGG Image Annotator, in versions 1 and 2.

use super::shape::inscribed_in_bounds;
use pareido_core::geometry::Ellipse;
use serde::Deserialize;
use serde_json::Value;

const NAME_COLUMN: &str = "filename";
/// Each of its cells is the JSON of one shape.
const SHAPE_COLUMN: &str = "region_shape_attributes";
const LINE_ENDS: [char; 2] = ['\n', '\r'];

pub struct ViaRegion {
    /// The picture's file name or path.
    pub picture: String,
    pub face: Ellipse,
}

#[derive(Deserialize)]
#[serde(tag = "name", rename_all = "lowercase")]
enum ViaShape {
    Ellipse(Ellipse),
    Circle {
        cx: f64,
        cy: f64,
        r: f64,
    },
    Rect {
        x: f64,
        y: f64,
        width: f64,
        height: f64,
    },
    #[serde(alias = "polyline")]
    Polygon {
        all_points_x: Vec<f64>,
        all_points_y: Vec<f64>,
    },
}

impl ViaRegion {
    fn of_shape(picture: &str, shape: &Value) -> Result<ViaRegion, String> {
        let face = match ViaShape::deserialize(shape).map_err(|error| format!("on {picture}, {error}"))? {
            ViaShape::Ellipse(ellipse) => ellipse,
            ViaShape::Circle { cx, cy, r } => Ellipse::upright(cx, cy, r, r),
            ViaShape::Rect { x, y, width, height } => inscribed_in_bounds(&[x, x + width], &[y, y + height]),
            ViaShape::Polygon { all_points_x, all_points_y } => inscribed_in_bounds(&all_points_x, &all_points_y),
        };
        Ok(ViaRegion { picture: picture.into(), face })
    }
}

/// A project or a JSON export. `None` if the JSON is neither.
pub fn read_json(json: &Value) -> Result<Option<Vec<ViaRegion>>, String> {
    // An export is the part of a project that lists the pictures.
    let pictures = members(json.get("_via_img_metadata").unwrap_or(json)).unwrap_or_default();
    if !pictures.iter().any(|picture| picture.get("regions").is_some()) {
        return Ok(None);
    }

    let mut regions = Vec::new();
    for picture in pictures {
        let name = picture["filename"].as_str().ok_or("a picture has no `filename`")?;
        let drawn = members(&picture["regions"]).ok_or_else(|| format!("{name} has no list of `regions`"))?;
        for region in drawn {
            regions.push(ViaRegion::of_shape(name, &region["shape_attributes"])?);
        }
    }
    Ok(Some(regions))
}

/// VIA 1 keeps in an object what VIA 2 keeps in an array. `None` for any other value.
fn members(json: &Value) -> Option<Vec<&Value>> {
    match json {
        Value::Array(array) => Some(array.iter().collect()),
        Value::Object(object) => Some(object.values().collect()),
        _ => None,
    }
}

/// A CSV export, perhaps saved again by a spreadsheet. `None` if the text is not one.
pub fn read_csv(text: &str) -> Result<Option<Vec<ViaRegion>>, String> {
    let Some(table) = from_header_on(text) else { return Ok(None) };
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter_of(table)?)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(table.as_bytes());
    let header = reader.headers().map_err(|error| error.to_string())?;
    let name_column = find_column(header, NAME_COLUMN)?;
    let shape_column = find_column(header, SHAPE_COLUMN)?;

    let mut regions = Vec::new();
    for row in reader.records() {
        let row = row.map_err(|error| error.to_string())?;
        if row.iter().all(str::is_empty) {
            continue;
        }
        let Some(name) = row.get(name_column) else { continue };
        let cell = row.get(shape_column).unwrap_or_default();
        let shape: Value = serde_json::from_str(cell).map_err(|error| format!("in the row of {name}, {error}"))?;
        // A picture with no region has a row with an empty shape.
        let is_empty = shape.as_object().is_some_and(|attributes| attributes.is_empty());
        if !is_empty {
            regions.push(ViaRegion::of_shape(name, &shape)?);
        }
    }
    Ok(Some(regions))
}

/// The text from the line that names the shape column, so without any title above it.
fn from_header_on(text: &str) -> Option<&str> {
    let in_header = text.to_ascii_lowercase().find(SHAPE_COLUMN)?;
    let header_start = text[..in_header].rfind(LINE_ENDS).map_or(0, |line_end| line_end + 1);
    // VIA 1 starts its header with a `#`.
    Some(text[header_start..].trim_start_matches('#'))
}

/// Told from the header alone, since the JSON in the other rows is full of commas.
fn delimiter_of(table: &str) -> Result<u8, String> {
    let header = table.split(LINE_ENDS).next().unwrap_or_default();
    let sniffed = csv_nose::Sniffer::new().sniff_bytes(header.as_bytes()).map_err(|error| error.to_string())?;
    Ok(sniffed.dialect.delimiter)
}

fn find_column(header: &csv::StringRecord, wanted: &str) -> Result<usize, String> {
    let found = header.iter().position(|name| name.eq_ignore_ascii_case(wanted));
    found.ok_or_else(|| format!("it has no column `{wanted}`"))
}
