//! Earlier fakes, so that a discriminator does not forget them (Shrivastava et al. 2017).

use crate::compute::{Compute, values};
use crate::weights::{Array, Error, Weights};
use burn::tensor::Tensor;
use pareido_core::seed::Rng;
use rand::RngExt;

const CAPACITY: usize = 50;

#[derive(Default)]
pub struct FakePool {
    fakes: Vec<Tensor<4>>,
}

impl FakePool {
    /// The fake to show the discriminator. Until the pool is full, that is the new one. After that it is, half the
    /// time, an old one whose place the new one takes.
    pub fn exchange(&mut self, new_fake: Tensor<4>, rng: &mut Rng) -> Tensor<4> {
        if self.fakes.len() < CAPACITY {
            self.fakes.push(new_fake.clone());
            return new_fake;
        }
        let shows_old_fake: bool = rng.random();
        if !shows_old_fake {
            return new_fake;
        }
        let place = rng.random_range(0..CAPACITY);
        std::mem::replace(&mut self.fakes[place], new_fake)
    }

    /// Each fake, named by its place.
    pub fn export(&self) -> Weights {
        let mut state = Weights::default();
        for (place, fake) in self.fakes.iter().enumerate() {
            state.tensors.insert(place.to_string(), Array { shape: fake.dims().into(), values: values(fake.clone()) });
        }
        state
    }

    /// From what [`FakePool::export`] gave.
    pub fn load(state: &Weights, size_px: usize, compute: &Compute) -> Result<FakePool, Error> {
        let shape = [1, size_px, size_px, 3];
        let mut fakes = Vec::new();
        for place in 0..state.tensors.len().min(CAPACITY) {
            let values = state.checked(&place.to_string(), &shape)?;
            fakes.push(compute.tensor(values.into(), shape));
        }
        Ok(FakePool { fakes })
    }
}
