//! A value that is read before it is written must spoil a result.
//!
//! The kernels run as they do for users. Only what their memory holds beforehand differs.

use super::case::{Case, Outcome, large_cases};
use super::cpu::{precisions, widest_instruction_sets};
use crate::activation::Activation;
use crate::blank::write_vec;
use crate::buffers::tests::fill_spare_blocks;
use crate::layer::NormKind;
use crate::maps::Maps;
use std::alloc::{GlobalAlloc, Layout, System};

/// Fills new memory with NaNs, for every test of this crate.
struct Poisoning;

#[global_allocator]
static ALLOCATOR: Poisoning = Poisoning;

// SAFETY: the system's allocator does the work, with the same layouts.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Poisoning {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller guarantees that the layout's size is not zero.
        let block = unsafe { System.alloc(layout) };
        if !block.is_null() {
            // SAFETY: the block has this many bytes.
            unsafe { block.write_bytes(0xff, layout.size()) };
        }
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the block came from the system's allocator, with this layout.
        unsafe { System.dealloc(block, layout) }
    }
}

/// Runs `work` after clean scratch and after spoilt scratch. Comparisons can swallow a NaN, but not a huge number.
pub fn assert_ignores_stale_values(what: &str, work: impl Fn() -> Outcome + Sync) {
    // With one thread, all the blocks that the work takes are within reach.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    pool.install(|| {
        let wanted = work();
        for stale in [f32::NAN, 1e30] {
            fill_spare_blocks(stale);
            assert!(work() == wanted, "a stale {stale} changed {what}");
        }
    });
}

#[test]
fn results_do_not_depend_on_what_scratch_held() {
    let random = (0..200).map(Case::random);
    let winograd = (0..12).map(Case::winograd);
    for case in random.chain(winograd).chain(large_cases()) {
        for &isa in widest_instruction_sets() {
            for &mixed in precisions(isa) {
                let what = format!("{:?} on {:?} with {}, mixed: {mixed}", case.conv, case.shape, isa.name());
                assert_ignores_stale_values(&what, || {
                    case.by_kernels(isa, mixed, NormKind::Instance, Activation::Tanh)
                });
            }
        }
    }
}

#[test]
fn parts_of_a_blank_may_be_written_in_any_order() {
    let values = write_vec(5, |mut back| {
        let mut front = back.split_off(2);
        back.push_zeros(2)[1] = 4.0;
        back.push(&[5.0]);
        back.finish();
        front.push(&[1.0, 9.0]);
        front.finish()[1] = 2.0;
    });
    assert_eq!(values, [1.0, 2.0, 0.0, 4.0, 5.0]);
}

#[test]
#[should_panic(expected = "was not written")]
fn a_part_with_a_gap_cannot_be_read() {
    write_vec(2, |mut blank| {
        blank.push(&[1.0]);
        blank.finish();
    });
}

#[test]
#[should_panic(expected = "was not finished")]
fn a_result_with_a_forgotten_part_is_not_returned() {
    write_vec(2, |mut blank| {
        blank.split_off(1);
        blank.push(&[1.0]);
        blank.finish();
    });
}

#[test]
#[should_panic(expected = "split before it is written")]
fn a_blank_cannot_be_split_once_writing_has_begun() {
    write_vec(2, |mut blank| {
        blank.push(&[1.0]);
        blank.split_off(1);
    });
}

#[test]
#[should_panic(expected = "fits in memory")]
fn a_shape_whose_size_wraps_round_is_refused() {
    Maps::new(&[0.0; 2], [1, usize::MAX / 2 + 2, 2, 1]);
}
