//! Face regions as VIA (projects, and JSON or CSV exports) and LabelMe write them.
//!
//! Every shape becomes an ellipse: a rectangle or polygon, the one that fits its bounding box.

use crate::Error;
use indexmap::IndexMap;
use pareido_core::geometry::Ellipse;
use serde::Deserialize;
use serde_json::Value;
use std::path::{Path, PathBuf};

/// LabelMe keeps a copy of the picture in each file.
const MAX_FILE_MB: u64 = 128;
const MAX_FACES_PER_PICTURE: usize = 1000;
const VIA_SHAPE_COLUMN: &str = "region_shape_attributes";

/// By the picture's file name. Places are in pixels of the upright picture.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Regions(pub(super) IndexMap<String, Annotation>);

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Annotation {
    pub faces: Vec<Ellipse>,
    /// Of the picture that they were drawn on, where the tool records it.
    pub size: Option<[f64; 2]>,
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
    shape_type: Option<String>,
}

impl Regions {
    /// Adds faces to a picture. One that it already has is not added again, so a project may lie beside its export.
    pub fn insert(&mut self, file_name: &str, faces: impl IntoIterator<Item = Ellipse>) {
        let known = &mut self.annotation(file_name).faces;
        for face in faces {
            if known.len() <= MAX_FACES_PER_PICTURE && !known.contains(&face) {
                known.push(face);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.values().all(|annotation| annotation.faces.is_empty())
    }

    /// One file, or all the region files in a folder, where JSON and CSV files of other kinds are passed over.
    pub fn read(path: &Path) -> Result<Regions, Error> {
        let mut regions = Regions::default();
        let files = if path.is_dir() { files_in(path)? } else { vec![path.into()] };
        for file in files {
            let bytes = pareido_files::read(&file, MAX_FILE_MB)?;
            let remedy = "give a VIA project or export, or LabelMe files, with an ellipse, circle, rectangle or polygon round each face";
            let unusable =
                |cause: &str| Error::unusable(&file, format!("cannot be read as regions ({cause}); {remedy}"));
            if !regions.add(&encoding_rs::UTF_8.decode(&bytes).0).map_err(|cause| unusable(&cause))? && file == path {
                return Err(unusable("it is of another kind"));
            }
        }
        match regions.0.iter().find(|(_, annotation)| annotation.faces.len() > MAX_FACES_PER_PICTURE) {
            Some((name, _)) => Err(Error::unusable(
                path,
                format!("gives {name:?} over {MAX_FACES_PER_PICTURE} regions; mark only its faces"),
            )),
            None => Ok(regions),
        }
    }

    /// Other tools record a path, from any system.
    fn annotation(&mut self, path: &str) -> &mut Annotation {
        self.0.entry(path.rsplit(['/', '\\']).next().unwrap_or_default().trim().into()).or_default()
    }

    /// Whether the text is of a kind that holds regions.
    fn add(&mut self, text: &str) -> Result<bool, String> {
        if !text.trim_start().starts_with(['{', '[']) {
            return if text.trim().is_empty() { Err("it is empty".into()) } else { self.add_via_table(text) };
        }
        let json: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if json.get("shapes").is_some() {
            return self.add_labelme(LabelMe::deserialize(&json).map_err(|error| error.to_string())?).map(|()| true);
        }
        let pictures = members(json.get("_via_img_metadata").unwrap_or(&json));
        if !pictures.iter().any(|picture| picture.get("regions").is_some()) {
            return Ok(false);
        }
        for picture in pictures {
            let name = picture["filename"].as_str().ok_or("a picture has no `filename`")?;
            let regions = picture.get("regions").filter(|regions| regions.is_array() || regions.is_object());
            for region in members(regions.ok_or_else(|| format!("{name} has no list of `regions`"))?) {
                self.add_via_shape(name, &region["shape_attributes"])?;
            }
        }
        Ok(true)
    }

    fn add_via_table(&mut self, text: &str) -> Result<bool, String> {
        let Some(heading) = text.to_ascii_lowercase().find(VIA_SHAPE_COLUMN) else { return Ok(false) };
        // VIA 1 starts its header with a `#`.
        let table = text[text[..heading].rfind(['\n', '\r']).map_or(0, |end| end + 1)..].trim_start_matches('#');
        let header = table.split(['\n', '\r']).next().unwrap_or_default();
        let sniffed = csv_nose::Sniffer::new().sniff_bytes(header.as_bytes()).map_err(|error| error.to_string())?;
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(sniffed.dialect.delimiter)
            .flexible(true)
            .trim(csv::Trim::All)
            .from_reader(table.as_bytes());
        let names = reader.headers().map_err(|error| error.to_string())?.clone();
        let column = |wanted: &str| {
            let found = names.iter().position(|name| name.eq_ignore_ascii_case(wanted));
            found.ok_or_else(|| format!("it has no column `{wanted}`"))
        };
        let (name, shape) = (column("filename")?, column(VIA_SHAPE_COLUMN)?);
        for row in reader.records() {
            let row = row.map_err(|error| error.to_string())?;
            let Some(name) = row.get(name).filter(|_| !row.as_slice().is_empty()) else { continue };
            let shape: Value = serde_json::from_str(row.get(shape).unwrap_or_default())
                .map_err(|error| format!("in the row of {name}, {error}"))?;
            // A picture with no region has a row with an empty shape.
            if shape.as_object().is_none_or(|shape| !shape.is_empty()) {
                self.add_via_shape(name, &shape)?;
            }
        }
        Ok(true)
    }

    fn add_via_shape(&mut self, name: &str, shape: &Value) -> Result<(), String> {
        let face = match ViaShape::deserialize(shape).map_err(|error| format!("on {name}, {error}"))? {
            ViaShape::Ellipse(ellipse) => ellipse,
            ViaShape::Circle { cx, cy, r } => Ellipse::upright(cx, cy, r, r),
            ViaShape::Rect { x, y, width, height } => fitting(&[x, x + width], &[y, y + height]),
            ViaShape::Polygon { all_points_x, all_points_y } => fitting(&all_points_x, &all_points_y),
        };
        self.insert(name, [face]);
        Ok(())
    }

    fn add_labelme(&mut self, file: LabelMe) -> Result<(), String> {
        self.annotation(&file.image_path).size = file.image_width.zip(file.image_height).map(Into::into);
        for LabelMeShape { points, shape_type } in file.shapes {
            let [xs, ys] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).collect::<Vec<_>>());
            let face = match (shape_type.as_deref().unwrap_or("polygon"), &points[..]) {
                ("circle", &[[cx, cy], [x, y]]) => {
                    Ellipse::upright(cx, cy, (x - cx).hypot(y - cy), (x - cx).hypot(y - cy))
                }
                ("rectangle" | "oriented_rectangle" | "polygon" | "mask", [_, _, ..]) => fitting(&xs, &ys),
                (kind, _) => return Err(format!("a shape of kind {kind:?} and {} points is no region", points.len())),
            };
            self.insert(&file.image_path, [face]);
        }
        Ok(())
    }
}

/// VIA 1 keeps in an object what VIA 2 keeps in an array.
fn members(json: &Value) -> Vec<&Value> {
    json.as_array()
        .into_iter()
        .flatten()
        .chain(json.as_object().into_iter().flat_map(|object| object.values()))
        .collect()
}

fn fitting(xs: &[f64], ys: &[f64]) -> Ellipse {
    let [(cx, rx), (cy, ry)] = [xs, ys].map(|values| {
        let [least, most] = [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(0.0));
        ((least + most) / 2.0, (most - least) / 2.0)
    });
    Ellipse::upright(cx, cy, rx, ry)
}

fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_text = |path: &PathBuf| {
        ["json", "csv"].iter().any(|kind| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(kind)))
    };
    Ok(crate::visible_files(folder)?.into_iter().filter(is_text).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    /// One circle on `a.png`, as each tool writes it.
    const SAMPLES: [&str; 6] = [
        r#"{"_via_settings": {}, "_via_img_metadata": {"a.png9": {"filename": "a.png", "regions": [
            {"shape_attributes": {"name": "ellipse", "cx": 30, "cy": 40, "rx": 10, "ry": 10, "theta": 0}}]}}}"#,
        r#"{"a.png9": {"filename": "a.png", "regions": {"0":
            {"shape_attributes": {"name": "polygon", "all_points_x": [20, 40, 30], "all_points_y": [30, 30, 50]}}}}}"#,
        "filename,file_size,region_shape_attributes\r\nb.png,9,\"{}\"\r\n\
         a.png,9,\"{\"\"name\"\":\"\"rect\"\",\"\"x\"\":20,\"\"y\"\":30,\"\"width\"\":20,\"\"height\"\":20}\"\r\n",
        "Faces\n\n#Filename;File_size;File_attributes;Region_count;Region_id;Region_Shape_Attributes;Region_attributes\n\
         ;;;;;;\na.png;9;{};1;0;\"{\"\"name\"\":\"\"circle\"\",\"\"cx\"\":30,\"\"cy\"\":40,\"\"r\"\":10}\";{}",
        r#"{"imagePath": "..\\scans\\a.png", "shapes": [{"shape_type": "circle", "points": [[30, 40], [36, 48]]}]}"#,
        r#"{"imagePath": "a.png", "shapes": [{"shape_type": "rectangle", "points": [[40, 50], [20, 30]]}]}"#,
    ];

    #[test]
    fn every_tool_s_shapes_give_the_same_region() {
        for sample in SAMPLES {
            let mut regions = Regions::default();
            assert_eq!(regions.add(sample), Ok(true), "{sample}");
            assert_eq!(
                (regions.0.len(), &regions.0["a.png"].faces[..]),
                (1, &[Ellipse::upright(30.0, 40.0, 10.0, 10.0)][..])
            );
        }
    }

    #[test]
    fn a_point_is_not_taken_for_a_region_nor_another_file_for_none() {
        let point = r#"{"imagePath": "a.png", "shapes": [{"shape_type": "point", "points": [[1, 2]]}]}"#;
        assert!(Regions::default().add(point).unwrap_err().contains("is no region"));
        assert_eq!(Regions::default().add(r#"{"images": [], "annotations": []}"#), Ok(false));
    }

    proptest! {
        #![proptest_config(crate::seeded_cases(600))]

        #[test]
        fn damage_adds_no_region(sample in prop::sample::select(&SAMPLES[..]), at: prop::sample::Index, value: u8, cut: bool) {
            let (mut bytes, mut regions) = (sample.as_bytes().to_vec(), Regions::default());
            *at.get_mut(&mut bytes) = value;
            let text = String::from_utf8_lossy(if cut { &bytes[..at.index(bytes.len())] } else { &bytes });
            prop_assert!(regions.add(&text).is_err() || regions.0.values().map(|one| one.faces.len()).sum::<usize>() <= 1);
        }
    }
}
