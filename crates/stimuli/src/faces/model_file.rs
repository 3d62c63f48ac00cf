//! What a face model stores, and its safetensors file.

use super::components::Components;
use super::landmarks::Landmarks;
use super::texture::PLANES;
use super::warp::Warp;
use crate::Error;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::path::Path;

/// The mean is sharp and the components are soft, which keeps the file small and the sitters unrecognisable.
pub const MEAN_PX: usize = 192;
pub const APPEARANCE_PX: usize = 96;

const FORMAT: u32 = 1;
/// The header is JSON, under this key of the file's metadata.
const HEADER_KEY: &str = "pareido_face_model";

pub struct StoredFaceModel {
    /// How many people it was learned from.
    pub sitters: usize,
    pub credits: Vec<String>,
    /// The mean shape.
    pub landmarks: Landmarks,
    /// The mean appearance, at 8 bits and [`MEAN_PX`] a side.
    pub mean: Vec<u8>,
    /// Of the values of a [`Warp`].
    pub shape: Components,
    /// Of an appearance in the mean shape, at [`APPEARANCE_PX`] a side.
    pub appearance: Components,
}

/// All that is not in a tensor.
#[derive(Serialize, Deserialize)]
struct FaceModelHeader {
    format: u32,
    sitters: usize,
    credits: Vec<String>,
    landmarks: Landmarks,
    shape_scales: Vec<f32>,
    appearance_scales: Vec<f32>,
}

impl StoredFaceModel {
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = FaceModelHeader {
            format: FORMAT,
            sitters: self.sitters,
            credits: self.credits.clone(),
            landmarks: self.landmarks.clone(),
            shape_scales: self.shape.scales.clone(),
            appearance_scales: self.appearance.scales.clone(),
        };
        let header = serde_json::to_string(&header).expect("a plain header");
        let metadata = HashMap::from([(HEADER_KEY.into(), header)]);
        let tensors = [
            TensorSpec::mean().with_data(&self.mean),
            TensorSpec::shape(self.shape.count()).with_data(bytemuck::cast_slice(&self.shape.axes)),
            TensorSpec::appearance(self.appearance.count()).with_data(bytemuck::cast_slice(&self.appearance.axes)),
        ];
        safetensors::serialize(tensors, Some(metadata)).expect("well-formed tensors")
    }

    /// `path` only names the file in errors.
    pub fn from_bytes(bytes: &[u8], path: &Path) -> Result<StoredFaceModel, Error> {
        let invalid = || {
            let remedy = "give a folder of portraits, or a file made by [[job: faces learn]]";
            Error::unusable(path, format!("is not a whole face model; {remedy}"))
        };

        let (_, index) = SafeTensors::read_metadata(bytes).map_err(|_| invalid())?;
        let json = index.metadata().as_ref().and_then(|metadata| metadata.get(HEADER_KEY)).ok_or_else(invalid)?;
        let header: FaceModelHeader = pareido_files::parse_json(json.as_bytes(), path, "face model", FORMAT)?;
        if !header.is_plausible() {
            return Err(invalid());
        }

        let tensors = SafeTensors::deserialize(bytes).map_err(|_| invalid())?;
        let data = |spec: TensorSpec| spec.data_in(&tensors).ok_or_else(invalid);
        let mean = data(TensorSpec::mean())?;
        let shape_axes = data(TensorSpec::shape(header.shape_scales.len()))?;
        let appearance_axes = data(TensorSpec::appearance(header.appearance_scales.len()))?;
        Ok(StoredFaceModel {
            sitters: header.sitters,
            credits: header.credits,
            landmarks: header.landmarks,
            mean: mean.into(),
            shape: Components { axes: bytemuck::cast_slice(shape_axes).into(), scales: header.shape_scales },
            appearance: Components {
                axes: bytemuck::cast_slice(appearance_axes).into(),
                scales: header.appearance_scales,
            },
        })
    }
}

impl FaceModelHeader {
    /// A scale is one of an axis's 127 steps, in face units or in luminance, so a true one is far below 1.
    fn is_plausible(&self) -> bool {
        let mut scales = self.shape_scales.iter().chain(&self.appearance_scales);
        self.landmarks.are_plausible() && scales.all(|scale| scale.abs() < 1.0)
    }
}

/// What one of the file's three tensors must be.
struct TensorSpec {
    name: &'static str,
    dtype: Dtype,
    dimensions: Vec<usize>,
}

impl TensorSpec {
    fn mean() -> TensorSpec {
        TensorSpec { name: "mean", dtype: Dtype::U8, dimensions: vec![PLANES, MEAN_PX, MEAN_PX] }
    }

    fn shape(components: usize) -> TensorSpec {
        TensorSpec { name: "shape", dtype: Dtype::I8, dimensions: vec![components, Warp::VALUES] }
    }

    fn appearance(components: usize) -> TensorSpec {
        let dimensions = vec![components, PLANES, APPEARANCE_PX, APPEARANCE_PX];
        TensorSpec { name: "appearance", dtype: Dtype::I8, dimensions }
    }

    fn with_data(self, data: &[u8]) -> (&'static str, TensorView<'_>) {
        (self.name, TensorView::new(self.dtype, self.dimensions, data).expect("data of the size in the header"))
    }

    /// `None` if the tensor is missing, empty, or not as it must be.
    fn data_in<'a>(&self, tensors: &SafeTensors<'a>) -> Option<&'a [u8]> {
        let tensor = tensors.tensor(self.name).ok()?;
        let is_as_specified = tensor.dtype() == self.dtype && tensor.shape() == self.dimensions;
        (is_as_specified && !tensor.data().is_empty()).then(|| tensor.data())
    }
}
