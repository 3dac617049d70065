//! Stage 08's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

#[cfg(not(loom))]
mod cache;
#[cfg(not(loom))]
mod copy;
#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod frames;
#[cfg(not(loom))]
mod grow;
#[cfg(not(loom))]
mod guessing;
#[cfg(not(loom))]
mod preempt;
#[cfg(not(loom))]
mod shrink;
#[cfg(not(loom))]
mod stacks;
#[cfg(not(loom))]
mod systemstack;
#[cfg(not(loom))]
mod trees;

#[cfg(not(loom))]
pub fn main() {
    use harness::checks;
    use {cache::*, copy::*, frames::*, grow::*, preempt::*, shrink::*, systemstack::*, trees::*};
    harness::main(harness::StageChecks {
        number: 8,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("8.1":
                passes_the_arguments_and_the_result,
                runs_the_function_below_g0_sp,
                aligns_the_stack_for_the_call,
                keeps_the_callers_registers,
                takes_little_of_the_callers_stack,
            ),
            checks!("8.2":
                a_pointer_keeps_its_distance_from_the_top,
                other_pointers_stay,
                a_context_moves_its_sp_and_bp,
            ),
            checks!("8.3":
                adjusts_pointer_slots_and_saved_frame_pointers,
                adjusts_the_arguments_of_a_call_that_has_no_frame_yet,
                leaves_an_integer_that_looks_like_an_address,
            ),
            checks!("8.4":
                copies_the_used_part_to_the_top,
                adjusts_the_frames_last,
            ),
            checks!("8.5":
                doubles_until_the_frame_fits,
                stops_past_the_limit,
                a_full_stack_is_doubled,
                a_large_frame_takes_one_move,
                only_the_bytes_in_use_count,
                a_poisoned_guard_means_yield,
                an_overflow_ends_the_program,
                call_trees_match_the_model,
            ),
            checks!("8.6":
                ackermann_counts_through_a_pointer,
                ackermann_grows_its_stack,
                preemptone_poisons_the_guard,
                preemptone_still_raises_the_flag,
            ),
            checks!("8.7":
                halves_below_a_quarter,
                a_deep_stack_shrinks_back_to_2_kib,
                shrinking_call_trees_match_the_model,
                a_move_at_every_park_loses_no_value,
            ),
            checks!("8.8":
                the_cache_matches_the_model,
                each_size_keeps_32_kib,
                goroutines_reuse_a_cached_stack,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "8.6",
        demo: demo::deep_recursion_on_2_kib,
    })
}

/// Only a G's owner touches its stack, so this stage has no race to model.
#[cfg(loom)]
pub fn main() {
    harness::main_checks(Vec::new())
}
