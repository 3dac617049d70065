#![cfg(target_os = "linux")]

use primers::{Pair, add, flip, leap, round_down, stack_pointer, twice};

#[test]
fn arguments_and_results_travel_in_registers() {
    assert_eq!(add(40, 2), 42);
}

#[test]
fn constants_name_the_fields() {
    let mut pair = Pair { left: 1, right: 2 };
    flip(&mut pair);
    assert_eq!(pair, Pair { left: 2, right: 1 });
}

/// The inner `twice` borrows the register in which the outer one keeps its `f`.
#[test]
fn a_callee_saved_register_survives_a_call() {
    extern "C" fn triple(x: u64) -> u64 {
        3 * x
    }
    extern "C" fn times_nine(x: u64) -> u64 {
        twice(triple, x)
    }
    assert_eq!(twice(times_nine, 1), 81);
}

#[test]
fn calls_keep_the_stack_aligned() {
    extern "C" fn remainder(_: u64) -> u64 {
        stack_pointer() % 16
    }
    let on_entry = if cfg!(target_arch = "x86_64") { 8 } else { 0 };
    assert_eq!(remainder(0), on_entry);
    assert_eq!(twice(remainder, 0), on_entry);
}

#[test]
fn clearing_four_bits_rounds_down_to_16() {
    for address in [0x7f30, 0x7f38, 0x7f3f] {
        assert_eq!(round_down(address), 0x7f30);
    }
}

#[test]
fn the_stack_grows_down() {
    extern "C" fn deeper(_: u64) -> u64 {
        stack_pointer()
    }
    assert!(twice(deeper, 0) < stack_pointer());
}

#[test]
fn a_jump_goes_to_the_address_in_a_register() {
    assert_eq!(leap(), 1);
}

#[test]
#[cfg(target_arch = "aarch64")]
fn d8_survives_a_call() {
    extern "C" fn square(x: f64) -> f64 {
        x * x
    }
    extern "C" fn nested(x: f64) -> f64 {
        primers::add_own_image(square, x + 1.0)
    }
    assert_eq!(primers::add_own_image(nested, 2.0), 14.0);
}
