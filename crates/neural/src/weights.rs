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
const FORMAT: u32 = 1;
/// Safetensors writes its metadata in any order, so ours is one entry and equal weights give equal bytes.
const HEADER_KEY: &str = "pareido";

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

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub shape: Vec<usize>,
    /// Last dimension fastest.
    pub values: Vec<f32>,
}

/// How numbers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    F32,
    F16,
}

#[derive(Clone, Debug, Default)]
pub struct Weights {
    /// Named in errors.
    pub path: PathBuf,
    pub tensors: BTreeMap<String, Array>,
    /// Whatever the writer wants back. Empty in others' files.
    pub metadata: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    #[serde(flatten)]
    metadata: BTreeMap<String, serde_json::Value>,
}

impl Weights {
    /// Reads either format, whatever the file is called. Integer tensors, such as PyTorch's counters, are left out.
    pub fn read(path: &Path) -> Result<Weights, Error> {
        let bytes = files::read(path, MAX_WEIGHTS_MB)?;
        // Safetensors opens with an 8-byte length and then JSON.
        if bytes.get(8) == Some(&b'{') { Weights::from_safetensors(&bytes, path) } else { Weights::from_pth(path) }
    }

    /// The user's file if there is one, and otherwise weights that are built into the program.
    pub(crate) fn read_or(file: Option<&Path>, built_in: &[u8]) -> Result<Weights, Error> {
        file.map_or_else(|| Weights::from_safetensors(built_in, Path::new("the built-in weights")), Weights::read)
    }

    /// For built-in weights too; `path` is only named in errors.
    pub(crate) fn from_safetensors(bytes: &[u8], path: &Path) -> Result<Weights, Error> {
        let mut weights = Weights { path: path.into(), ..Weights::default() };
        let (_, index) = SafeTensors::read_metadata(bytes).map_err(|cause| invalid(path, cause))?;
        if let Some(header) = index.metadata().as_ref().and_then(|entries| entries.get(HEADER_KEY)) {
            let Header { format, metadata } = serde_json::from_str(header).map_err(|cause| invalid(path, cause))?;
            if format > FORMAT {
                return Err(files::Error::Newer { path: path.into(), found: format, known: FORMAT }.into());
            }
            weights.metadata =
                metadata.into_iter().filter_map(|(key, text)| Some((key, text.as_str()?.into()))).collect();
        }
        for (name, view) in SafeTensors::deserialize(bytes).map_err(|cause| invalid(path, cause))?.iter() {
            weights.insert_bytes(name, view.dtype(), view.shape(), view.data());
        }
        Ok(weights)
    }

    fn from_pth(path: &Path) -> Result<Weights, Error> {
        let tensors = PytorchReader::new(path).map_err(|cause| invalid(path, cause))?.into_tensors();
        if tensors.values().map(|tensor| tensor.byte_len() as u64).sum::<u64>() > MAX_WEIGHTS_MB << 20 {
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

    fn insert_bytes(&mut self, name: &str, dtype: Dtype, shape: &[usize], bytes: &[u8]) {
        fn decode<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
            bytes.as_chunks().0.iter().copied().map(number).collect()
        }
        let values = match dtype {
            Dtype::F64 => decode(bytes, |b| f64::from_le_bytes(b) as f32),
            Dtype::F32 => decode(bytes, f32::from_le_bytes),
            Dtype::F16 => decode(bytes, |b| f16::from_le_bytes(b).to_f32()),
            Dtype::BF16 => decode(bytes, |b| bf16::from_le_bytes(b).to_f32()),
            _ => return,
        };
        // PyTorch's `DataParallel` puts this before every name.
        let name = name.strip_prefix("module.").unwrap_or(name);
        self.tensors.insert(name.into(), Array { shape: shape.into(), values });
    }

    pub(crate) fn to_safetensors(&self, storage: Storage) -> Vec<u8> {
        let encode = |array: &Array| -> (Dtype, Vec<u8>) {
            let values = array.values.iter();
            match storage {
                Storage::F32 => (Dtype::F32, values.flat_map(|v| v.to_le_bytes()).collect()),
                Storage::F16 => (Dtype::F16, values.flat_map(|&v| f16::from_f32(v).to_le_bytes()).collect()),
            }
        };
        let encoded: Vec<_> = self.tensors.values().map(encode).collect();
        let views = self.tensors.iter().zip(&encoded).map(|((name, array), (dtype, bytes))| {
            (name, TensorView::new(*dtype, array.shape.clone(), bytes).expect("values fill their shape"))
        });
        let metadata = self.metadata.iter().map(|(key, text)| (key.clone(), text.as_str().into())).collect();
        let header = serde_json::to_string(&Header { format: FORMAT, metadata }).expect("text is valid JSON");
        safetensors::serialize(views, Some(HashMap::from([(HEADER_KEY.into(), header)]))).expect("views are checked")
    }

    pub fn write(&self, path: &Path, existing: Existing, storage: Storage) -> Result<(), Error> {
        Ok(files::write(path, existing, &self.to_safetensors(storage))?)
    }

    pub fn get(&self, name: &str) -> Result<&Array, Error> {
        self.tensors.get(name).ok_or_else(|| Error::Missing { path: self.path.clone(), name: name.into() })
    }

    /// The values of a tensor that must have this shape and be finite.
    pub fn checked(&self, name: &str, shape: &[usize]) -> Result<&[f32], Error> {
        let (array, path, name) = (self.get(name)?, self.path.clone(), name.into());
        if array.shape != shape {
            return Err(Error::Shape { path, name, found: array.shape.clone(), wanted: shape.into() });
        }
        if array.values.iter().all(|v| v.is_finite()) {
            Ok(&array.values)
        } else {
            Err(Error::Impossible { path, name })
        }
    }

    /// Adds `part`'s tensors with `prefix` before their names, so that one file holds several networks.
    pub(crate) fn insert_under(&mut self, prefix: &str, part: Weights) {
        self.tensors.extend(part.tensors.into_iter().map(|(name, array)| (format!("{prefix}{name}"), array)));
    }

    /// Takes out what [`Weights::insert_under`] put in.
    pub(crate) fn remove_under(&mut self, prefix: &str) -> Weights {
        let part = self.tensors.extract_if(.., |name, _| name.starts_with(prefix));
        let tensors = part.map(|(name, array)| (name[prefix.len()..].into(), array)).collect();
        Weights { path: self.path.clone(), tensors, metadata: BTreeMap::new() }
    }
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
        assert_eq!((&read.tensors, &read.metadata), (&sample().tensors, &sample().metadata));
        assert!(matches!(read.checked("a.weight", &[4]), Err(Error::Shape { .. })));
        assert!(matches!(read.checked("b.weight", &[4]), Err(Error::Missing { .. })));
        let half = Weights::from_safetensors(&sample().to_safetensors(Storage::F16), &path).unwrap();
        assert!((half.checked("a.weight", &[2, 2]).unwrap()[0] - 0.1).abs() < 1e-4);
    }

    #[test]
    fn a_newer_format_is_named_as_such() {
        let mut bytes = sample().to_safetensors(Storage::F32);
        let at = bytes.windows(9).position(|text| text == br#"format\":"#).unwrap();
        bytes[at + 9] = b'2';
        let error = Weights::from_safetensors(&bytes, Path::new("net")).unwrap_err();
        assert!(matches!(error, Error::File(files::Error::Newer { found: 2, .. })));
    }

    #[test]
    fn damaged_files_give_errors_that_name_them() {
        let dir = tempfile::tempdir().unwrap();
        let (path, mut rng) = (dir.path().join("net"), Seed(1).rng());
        let (zipped, legacy) =
            (include_bytes!("../fixtures/layers_before.pth"), include_bytes!("../fixtures/layers_after.pth"));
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
