//! What this CPU lets the tests run. Each test says what it has to skip.

use crate::simd::Isa;
use std::cell::RefCell;
use std::io::Write;

/// The instruction sets that are compiled for this architecture, and that a CPU may lack.
const OPTIONAL: &[&str] = if cfg!(target_arch = "x86_64") {
    &["avx512", "avx2"]
} else if cfg!(target_arch = "aarch64") {
    &["neon"]
} else {
    &[]
};

/// Those that this CPU has, widest first.
pub fn instruction_sets() -> &'static [Isa] {
    for &name in OPTIONAL {
        if !Isa::supported().iter().any(|isa| isa.name() == name) {
            say_skipped(name);
        }
    }
    Isa::supported()
}

/// The two widest, for cases that would take too long with the rest.
pub fn widest_instruction_sets() -> &'static [Isa] {
    &instruction_sets()[..2]
}

/// The values of `mixed` that take different paths with `isa`.
pub fn precisions(isa: Isa) -> &'static [bool] {
    if !Isa::supported()[0].has_16_bit_products() {
        say_skipped("16-bit products");
    }
    if isa.has_16_bit_products() { &[false, true] } else { &[false] }
}

/// Says so once in each test. A test runs on a thread that has its name.
fn say_skipped(what: &'static str) {
    thread_local! {
        static SAID: RefCell<Vec<&'static str>> = RefCell::default();
    }
    if SAID.with_borrow(|said| said.contains(&what)) {
        return;
    }
    SAID.with_borrow_mut(|said| said.push(what));
    let thread = std::thread::current();
    let line = format!("{}: skipped {what}, which this CPU lacks\n", thread.name().unwrap_or("a test"));
    // The harness hides what a passing test gives to `eprintln!`.
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}
