//! Named tensors in files: PyTorch's `.pth` and safetensors in, safetensors out. Names and layouts are PyTorch's.

use half::{bf16, f16};
use pareido_files::{self as files, Existing};
use pytorch_reader::{DType, PytorchReader};
use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The limit on a file, and on the tensors that it unpacks to. A whole `thesis` checkpoint is under half of it.
const MAX_WEIGHTS_MB: u64 = 1024;
const MAX_WEIGHTS_BYTES: u64 = MAX_WEIGHTS_MB * 1024 * 1024;
const FORMAT: u32 = 1;
/// Safetensors writes its metadata in any order, so ours is one entry and equal weights give equal bytes.
const HEADER_KEY: &str = "pareido";
/// PyTorch's `DataParallel` puts this before every name.
const DATA_PARALLEL_PREFIX: &str = "module.";

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] files::Error),
    #[error("{path} has no tensor {name}; check that it holds the weights of this kind of network")]
    Missing { path: PathBuf, name: String },
    #[error("{name} in {path} has shape {found:?}, not {wanted:?}; check that the weights are this network's")]
    Shape { path: PathBuf, name: String, found: Vec<usize>, wanted: Vec<usize> },
    #[error("{name} in {path} holds impossible values; its training diverged or the file is damaged, so use another")]
    Impossible { path: PathBuf, name: String },
}

/// A tensor's numbers, on no device.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    /// Last dimension fastest.
    pub values: Vec<f32>,
}

impl Array {
    pub fn is_finite(&self) -> bool {
        self.values.iter().all(|value| value.is_finite())
    }
}

/// How numbers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Storage {
    F32,
    F16,
}

impl Storage {
    fn dtype(self) -> Dtype {
        match self {
            Storage::F32 => Dtype::F32,
            Storage::F16 => Dtype::F16,
        }
    }

    fn encode(self, values: &[f32]) -> Vec<u8> {
        match self {
            Storage::F32 => values.iter().flat_map(|value| value.to_le_bytes()).collect(),
            Storage::F16 => values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect(),
        }
    }
}

/// The tensors of one or more networks, by name.
#[derive(Clone, Debug, Default)]
pub struct Weights {
    /// Named in errors.
    pub path: PathBuf,
    pub tensors: BTreeMap<String, Array>,
    /// Whatever the writer wants back. Empty in others' files.
    pub metadata: BTreeMap<String, String>,
}

/// What our safetensors files hold under [`HEADER_KEY`], as JSON.
#[derive(Serialize, Deserialize)]
struct WeightsHeader {
    format: u32,
    #[serde(flatten)]
    metadata: BTreeMap<String, serde_json::Value>,
}

impl Weights {
    /// Reads either format, whatever the file is called. Integer tensors, such as PyTorch's counters, are left out.
    pub fn read(path: &Path) -> Result<Weights, Error> {
        let bytes = files::read(path, MAX_WEIGHTS_MB)?;
        // Safetensors opens with an 8-byte length and then JSON.
        let is_safetensors = bytes.get(8) == Some(&b'{');
        if is_safetensors { Weights::from_safetensors(&bytes, path) } else { Weights::from_pth(path) }
    }

    /// The user's file if there is one, and otherwise weights that are built into the program.
    pub(crate) fn read_or(file: Option<&Path>, built_in: &[u8]) -> Result<Weights, Error> {
        match file {
            Some(path) => Weights::read(path),
            None => Weights::from_safetensors(built_in, Path::new("the built-in weights")),
        }
    }

    /// For built-in weights too; `path` is only named in errors.
    pub(crate) fn from_safetensors(bytes: &[u8], path: &Path) -> Result<Weights, Error> {
        let metadata = read_metadata(bytes, path)?;
        let tensors = SafeTensors::deserialize(bytes).map_err(|cause| invalid(path, cause))?;

        let mut weights = Weights { path: path.into(), tensors: BTreeMap::new(), metadata };
        for (name, view) in tensors.iter() {
            weights.insert_bytes(name, view.dtype(), view.shape(), view.data());
        }
        Ok(weights)
    }

    fn from_pth(path: &Path) -> Result<Weights, Error> {
        let tensors = PytorchReader::new(path).map_err(|cause| invalid(path, cause))?.into_tensors();
        let unpacked_bytes: u64 = tensors.values().map(|tensor| tensor.byte_len() as u64).sum();
        if unpacked_bytes > MAX_WEIGHTS_BYTES {
            return Err(files::Error::TooLarge { path: path.into(), limit_mb: MAX_WEIGHTS_MB }.into());
        }

        let mut weights = Weights { path: path.into(), ..Weights::default() };
        for (name, tensor) in tensors {
            let dtype = match tensor.dtype() {
                DType::F64 => Dtype::F64,
                DType::F32 => Dtype::F32,
                DType::F16 => Dtype::F16,
                DType::BF16 => Dtype::BF16,
                _ => continue,
            };
            let bytes = tensor.read().map_err(|cause| invalid(path, cause))?;
            weights.insert_bytes(&name, dtype, tensor.shape(), &bytes);
        }
        Ok(weights)
    }

    /// Adds a tensor of little-endian floats. One of any other type is left out.
    fn insert_bytes(&mut self, name: &str, dtype: Dtype, shape: &[usize], bytes: &[u8]) {
        let values = match dtype {
            Dtype::F64 => decode(bytes, |number| f64::from_le_bytes(number) as f32),
            Dtype::F32 => decode(bytes, f32::from_le_bytes),
            Dtype::F16 => decode(bytes, |number| f16::from_le_bytes(number).to_f32()),
            Dtype::BF16 => decode(bytes, |number| bf16::from_le_bytes(number).to_f32()),
            _ => return,
        };
        let name = name.strip_prefix(DATA_PARALLEL_PREFIX).unwrap_or(name);
        self.tensors.insert(name.into(), Array { shape: shape.into(), values });
    }

    pub(crate) fn to_safetensors(&self, storage: Storage) -> Vec<u8> {
        let encoded: Vec<Vec<u8>> = self.tensors.values().map(|array| storage.encode(&array.values)).collect();
        let mut views = Vec::new();
        for ((name, array), bytes) in self.tensors.iter().zip(&encoded) {
            let view = TensorView::new(storage.dtype(), array.shape.clone(), bytes).expect("values fill their shape");
            views.push((name, view));
        }

        let metadata = self.metadata.iter().map(|(key, text)| (key.clone(), text.as_str().into())).collect();
        let header = serde_json::to_string(&WeightsHeader { format: FORMAT, metadata }).expect("text is valid JSON");
        let entries = HashMap::from([(HEADER_KEY.into(), header)]);
        safetensors::serialize(views, Some(entries)).expect("views are checked")
    }

    /// As safetensors, whatever the file is called.
    pub fn write(&self, path: &Path, existing: Existing, storage: Storage) -> Result<(), Error> {
        Ok(files::write(path, existing, &self.to_safetensors(storage))?)
    }

    pub fn get(&self, name: &str) -> Result<&Array, Error> {
        self.tensors.get(name).ok_or_else(|| Error::Missing { path: self.path.clone(), name: name.into() })
    }

    /// The values of a tensor that must have this shape and be finite.
    pub fn checked(&self, name: &str, shape: &[usize]) -> Result<&[f32], Error> {
        let array = self.get(name)?;
        if array.shape != shape {
            let found = array.shape.clone();
            return Err(Error::Shape { path: self.path.clone(), name: name.into(), found, wanted: shape.into() });
        }
        if !array.is_finite() {
            return Err(Error::Impossible { path: self.path.clone(), name: name.into() });
        }
        Ok(&array.values)
    }

    /// Adds `part`'s tensors with `prefix` before their names, so that one file holds several networks.
    pub(crate) fn insert_under(&mut self, prefix: &str, part: Weights) {
        for (name, array) in part.tensors {
            self.tensors.insert(format!("{prefix}{name}"), array);
        }
    }

    /// Takes out what [`Weights::insert_under`] put in.
    pub(crate) fn remove_under(&mut self, prefix: &str) -> Weights {
        let mut part = Weights { path: self.path.clone(), ..Weights::default() };
        for (name, array) in self.tensors.extract_if(.., |name, _| name.starts_with(prefix)) {
            part.tensors.insert(name[prefix.len()..].into(), array);
        }
        part
    }
}

/// Our own metadata in a safetensors file. Others' files have none.
fn read_metadata(bytes: &[u8], path: &Path) -> Result<BTreeMap<String, String>, Error> {
    let (_, index) = SafeTensors::read_metadata(bytes).map_err(|cause| invalid(path, cause))?;
    let Some(json) = index.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY)) else {
        return Ok(BTreeMap::new());
    };
    let header: WeightsHeader = serde_json::from_str(json).map_err(|cause| invalid(path, cause))?;
    if header.format > FORMAT {
        return Err(files::Error::Newer { path: path.into(), found: header.format, known: FORMAT }.into());
    }

    let mut metadata = BTreeMap::new();
    for (key, value) in header.metadata {
        if let serde_json::Value::String(text) = value {
            metadata.insert(key, text);
        }
    }
    Ok(metadata)
}

/// Numbers of `N` bytes each.
fn decode<const N: usize>(bytes: &[u8], to_f32: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    let (numbers, _) = bytes.as_chunks();
    numbers.iter().copied().map(to_f32).collect()
}

fn invalid(path: &Path, cause: impl ToString) -> Error {
    files::Error::Invalid { path: path.into(), what: ".pth or safetensors file", cause: cause.to_string() }.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use pareido_core::seed::Seed;
    use rand::RngExt;

    fn sample() -> Weights {
        let mut weights = Weights::default();
        weights.tensors.insert("a.weight".into(), Array { shape: vec![2, 2], values: vec![0.1, -2.0, 3.5, 1e-3] });
        weights.metadata.extend([("kind".into(), "test".into()), ("step".into(), "7".into())]);
        weights
    }

    #[test]
    fn weights_come_back_whatever_the_file_is_called() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("net.pth");
        sample().write(&path, Existing::Refuse, Storage::F32).unwrap();
        let read = Weights::read(&path).unwrap();
        assert_eq!(read.tensors, sample().tensors);
        assert_eq!(read.metadata, sample().metadata);
        assert!(matches!(read.checked("a.weight", &[4]), Err(Error::Shape { .. })));
        assert!(matches!(read.checked("b.weight", &[4]), Err(Error::Missing { .. })));
        let half = Weights::from_safetensors(&sample().to_safetensors(Storage::F16), &path).unwrap();
        assert!((half.checked("a.weight", &[2, 2]).unwrap()[0] - 0.1).abs() < 1e-4);
    }

    #[test]
    fn a_newer_format_is_named_as_such() {
        let mut bytes = sample().to_safetensors(Storage::F32);
        let key = br#"format\":"#;
        let key_start = bytes.windows(key.len()).position(|text| text == key).unwrap();
        bytes[key_start + key.len()] = b'2';
        let error = Weights::from_safetensors(&bytes, Path::new("net")).unwrap_err();
        assert!(matches!(error, Error::File(files::Error::Newer { found: 2, .. })));
    }

    #[test]
    fn damaged_files_give_errors_that_name_them() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("net");
        let mut rng = Seed(1).rng();
        let zipped = include_bytes!("../fixtures/layers_before.pth");
        let legacy = include_bytes!("../fixtures/layers_after.pth");
        for whole in [sample().to_safetensors(Storage::F32), zipped.into(), legacy.into()] {
            for round in 0..600 {
                let mut bytes = whole.clone();
                let at = rng.random_range(0..bytes.len());
                if round % 3 == 0 {
                    bytes.truncate(at)
                } else {
                    bytes[at] = rng.random()
                }
                std::fs::write(&path, bytes).unwrap();
                if let Err(error) = Weights::read(&path) {
                    assert!(error.to_string().contains(path.to_str().unwrap()), "{error}");
                }
            }
        }
    }
}
