//! LabelMe's JSON, which has a file for each picture.

use super::shape::inscribed_in_bounds;
use pareido_core::geometry::Ellipse;
use serde::Deserialize;
use serde_json::Value;

pub struct LabelMePicture {
    pub path: String,
    /// Width and height.
    pub size: Option<[f64; 2]>,
    pub faces: Vec<Ellipse>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LabelMe {
    image_path: String,
    image_width: Option<f64>,
    image_height: Option<f64>,
    shapes: Vec<LabelMeShape>,
}

#[derive(Deserialize)]
struct LabelMeShape {
    points: Vec<[f64; 2]>,
    /// A shape that has none is a polygon.
    shape_type: Option<String>,
}

/// `None` if the JSON is not LabelMe's.
pub fn read(json: &Value) -> Result<Option<LabelMePicture>, String> {
    if json.get("shapes").is_none() {
        return Ok(None);
    }
    let file = LabelMe::deserialize(json).map_err(|error| error.to_string())?;
    let size = file.image_width.zip(file.image_height).map(|(width, height)| [width, height]);
    let faces = file.shapes.iter().map(LabelMeShape::to_ellipse).collect::<Result<_, _>>()?;
    Ok(Some(LabelMePicture { path: file.image_path, size, faces }))
}

impl LabelMeShape {
    fn to_ellipse(&self) -> Result<Ellipse, String> {
        let kind = self.shape_type.as_deref().unwrap_or("polygon");
        match (kind, self.points.as_slice()) {
            // The centre, and a point on the outline.
            ("circle", &[[cx, cy], [x, y]]) => {
                let radius = (x - cx).hypot(y - cy);
                Ok(Ellipse::upright(cx, cy, radius, radius))
            }
            ("rectangle" | "oriented_rectangle" | "polygon" | "mask", points) if points.len() >= 2 => {
                let (xs, ys): (Vec<f64>, Vec<f64>) = points.iter().map(|&[x, y]| (x, y)).unzip();
                Ok(inscribed_in_bounds(&xs, &ys))
            }
            (_, points) => Err(format!("a shape of kind {kind:?} and {} points is no region", points.len())),
        }
    }
}
