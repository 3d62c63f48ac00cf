//! A face model: a mean head, and principal components of shape and of shape-free appearance (after Cootes, Edwards and
//! Taylor's active appearance model, with the two sets drawn independently).

use super::components::Components;
use super::landmarks::{self, EYES, Landmarks, MOUTH};
use super::{Head, MESH, Texture, place, relief};
use crate::Error;
use crate::field::{Field, smoothstep};
use pareido_core::seed::Seed;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};
use std::path::Path;
use std::sync::{Arc, OnceLock};

pub const FORMAT: u32 = 1;
/// The mean is sharp and the components are soft, which keeps the file small and the sitters unrecognisable.
pub const MEAN_PX: usize = 192;
pub const APPEARANCE_PX: usize = 96;
pub const WARP_PX: usize = 40;
/// Red, green, blue and alpha.
pub const PLANES: usize = 4;
/// The move of every landmark, then of the whole frame in x and in y.
pub const SHAPE_LENGTH: usize = 2 * (landmarks::COUNT + WARP_PX * WARP_PX);
const HEADER_KEY: &str = "pareido_face_model";
const MAX_FILE_MB: u64 = 16;

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    pub sitters: usize,
    pub credits: Vec<String>,
    pub landmarks: Landmarks,
    pub shape_scales: Vec<f32>,
    pub appearance_scales: Vec<f32>,
}

/// Cheap to clone.
#[derive(Clone)]
pub struct FaceModel(Arc<Parts>);

struct Parts {
    header: Header,
    mean: Texture,
    shape: Components,
    appearance: Components,
}

impl FaceModel {
    pub fn built_in() -> &'static FaceModel {
        static MODEL: OnceLock<FaceModel> = OnceLock::new();
        let bytes = include_bytes!("../../assets/faces.safetensors");
        MODEL.get_or_init(|| FaceModel::from_bytes(bytes, Path::new("built-in")).expect("a whole built-in model"))
    }

    pub(super) fn new(header: Header, mean: &[u8], shape: Vec<i8>, appearance: Vec<i8>) -> FaceModel {
        let [red, green, blue, alpha] =
            planes(&mean.iter().map(|&value| f32::from(value) / 255.0).collect::<Vec<_>>(), MEAN_PX);
        let (eyes, mouth) = (header.landmarks.filled(&EYES, MEAN_PX), header.landmarks.filled(&[MOUTH], MEAN_PX));
        FaceModel(Arc::new(Parts {
            mean: Texture { colour: [red, green, blue], alpha, eyes, mouth },
            shape: Components { axes: shape, scales: header.shape_scales.clone() },
            appearance: Components { axes: appearance, scales: header.appearance_scales.clone() },
            header,
        }))
    }

    /// A new identity.
    pub fn draw(&self, seed: Seed) -> Head {
        let (Parts { header, mean, shape, appearance }, rng) = (&*self.0, &mut seed.rng());
        let moves = shape.draw(rng);
        let (of_points, of_frame) = moves.split_at(2 * landmarks::COUNT);
        let moved = header.landmarks.0.iter().zip(of_points.chunks(2)).map(|([x, y], by)| [x + by[0], y + by[1]]);
        let landmarks = Landmarks(moved.collect());
        let [dx, dy] = planes(of_frame, WARP_PX).map(|plane| plane.resized(MESH, MESH).values);
        let rest = (0..MESH * MESH).map(|vertex| place(vertex % MESH, vertex / MESH, MESH));
        let places: Vec<_> = rest.zip(dx.iter().zip(dy)).map(|([x, y], (dx, dy))| [x + dx, y + dy]).collect();

        let changes: [Field; PLANES] =
            planes(&appearance.draw(rng), APPEARANCE_PX).map(|plane| plane.resized(MEAN_PX, MEAN_PX));
        let texture = Texture {
            colour: std::array::from_fn(|c| {
                mean.colour[c].zip(&changes[c], |mean, change| (mean + change).clamp(0.02, 1.0))
            }),
            alpha: mean.alpha.zip(&changes[3], |mean, change| smoothstep(0.35, 0.65, mean + change)),
            eyes: mean.eyes.clone(),
            mouth: mean.mouth.clone(),
        };
        let source = format!("face-{:08x}", seed.0 as u32);
        Head { source, vertices: relief::raise(&landmarks, &places), landmarks, texture }
    }

    /// The average of the sitters.
    pub fn mean(&self) -> Head {
        Head::frontal("mean".into(), self.0.header.landmarks.clone(), self.0.mean.clone())
    }

    pub(super) fn landmarks(&self) -> &Landmarks {
        &self.0.header.landmarks
    }

    pub fn credits(&self) -> &[String] {
        &self.0.header.credits
    }

    pub fn sitters(&self) -> usize {
        self.0.header.sitters
    }

    /// Of shape, and as many again of appearance.
    pub fn components(&self) -> usize {
        self.0.shape.scales.len()
    }

    /// A safetensors file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Parts { header, mean, shape, appearance } = &*self.0;
        let mean: Vec<u8> =
            mean.colour.iter().chain([&mean.alpha]).flat_map(|plane| plane.to_grey().into_raw()).collect();
        let data = [&mean[..], bytemuck::cast_slice(&shape.axes), bytemuck::cast_slice(&appearance.axes)];
        let tensors = layout(header).into_iter().zip(data).map(|((name, kind, dimensions), data)| {
            (name, TensorView::new(kind, dimensions, data).expect("data of the size in the header"))
        });
        let header = serde_json::to_string(header).expect("a plain header");
        safetensors::serialize(tensors, Some([(HEADER_KEY.into(), header)].into())).expect("well-formed tensors")
    }

    pub fn read(path: &Path) -> Result<FaceModel, Error> {
        FaceModel::from_bytes(&pareido_files::read(path, MAX_FILE_MB)?, path)
    }

    pub(super) fn from_bytes(bytes: &[u8], path: &Path) -> Result<FaceModel, Error> {
        let invalid = || {
            Error::unusable(
                path,
                "is not a whole face model; give a folder of portraits, or a file made by `pareido faces learn`",
            )
        };
        let (_, metadata) = SafeTensors::read_metadata(bytes).map_err(|_| invalid())?;
        let text = metadata.metadata().as_ref().and_then(|keys| keys.get(HEADER_KEY)).ok_or_else(invalid)?;
        let header: Header = pareido_files::parse_json(text.as_bytes(), path, "face model", FORMAT)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(|_| invalid())?;
        let [mean, shape, appearance] = layout(&header).map(|(name, kind, dimensions)| {
            let tensor =
                tensors.tensor(name).ok().filter(|tensor| tensor.dtype() == kind && tensor.shape() == dimensions);
            tensor.map(|tensor| tensor.data()).filter(|data| !data.is_empty()).ok_or_else(invalid)
        });
        let mut scales = header.shape_scales.iter().chain(&header.appearance_scales);
        if !header.landmarks.are_plausible() || !scales.all(|scale| scale.abs() < 1.0) {
            return Err(invalid());
        }
        Ok(FaceModel::new(header, mean?, bytemuck::cast_slice(shape?).into(), bytemuck::cast_slice(appearance?).into()))
    }
}

fn layout(header: &Header) -> [(&'static str, Dtype, Vec<usize>); 3] {
    [
        ("mean", Dtype::U8, vec![PLANES, MEAN_PX, MEAN_PX]),
        ("shape", Dtype::I8, vec![header.shape_scales.len(), SHAPE_LENGTH]),
        ("appearance", Dtype::I8, vec![header.appearance_scales.len(), PLANES, APPEARANCE_PX, APPEARANCE_PX]),
    ]
}

fn planes<const N: usize>(values: &[f32], size: usize) -> [Field; N] {
    std::array::from_fn(|plane| Field {
        width: size,
        height: size,
        values: values[plane * size * size..][..size * size].into(),
    })
}
