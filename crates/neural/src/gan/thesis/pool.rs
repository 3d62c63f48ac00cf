//! Earlier fakes, so that a critic does not forget them (Shrivastava et al. 2017).

use crate::compute::{Compute, values};
use crate::weights::{Array, Error, Weights};
use burn::tensor::Tensor;
use pareido_core::seed::Rng;
use rand::RngExt;

const CAPACITY: usize = 50;

#[derive(Default)]
pub struct Pool(Vec<Tensor<4>>);

impl Pool {
    /// Until the pool is full, the new fake. After that, half the time, an old one whose place it takes.
    pub fn exchange(&mut self, fake: Tensor<4>, rng: &mut Rng) -> Tensor<4> {
        if self.0.len() < CAPACITY {
            self.0.push(fake.clone());
        } else if rng.random() {
            return std::mem::replace(&mut self.0[rng.random_range(0..CAPACITY)], fake);
        }
        fake
    }

    pub fn export(&self) -> Weights {
        let stored = |fake: &Tensor<4>| Array { shape: fake.dims().into(), values: values(fake.clone()) };
        let tensors = self.0.iter().enumerate().map(|(place, fake)| (place.to_string(), stored(fake))).collect();
        Weights { tensors, ..Weights::default() }
    }

    pub fn load(state: &Weights, size_px: usize, compute: &Compute) -> Result<Pool, Error> {
        let shape = [1, size_px, size_px, 3];
        let fake = |place: usize| Ok(compute.tensor(state.checked(&place.to_string(), &shape)?.into(), shape));
        (0..state.tensors.len().min(CAPACITY)).map(fake).collect::<Result<_, _>>().map(Pool)
    }
}
