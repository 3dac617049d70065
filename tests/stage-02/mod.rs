//! Stage 02's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod frame;
#[cfg(not(loom))]
mod latch;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod pause;
#[cfg(not(loom))]
mod probe;
#[cfg(not(loom))]
mod sched;
#[cfg(not(loom))]
mod switch;

use harness::checks;

#[cfg(not(loom))]
pub fn main() {
    use {frame::*, latch::*, pause::*, sched::*, switch::*};
    harness::main(harness::StageChecks {
        number: 2,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("2.1":
                resumes_a_context_that_it_did_not_save,
                saves_the_callers_context,
                comes_back_with_every_register,
                can_be_resumed_by_other_code,
                keeps_nothing_below_the_saved_sp,
                takes_turns_among_three_stacks,
            ),
            checks!("2.2":
                looks_like_a_call,
                starts_the_entry_function,
                unwinding_stops_at_the_bottom,
            ),
            checks!("2.3":
                gives_a_new_g_a_stack,
                leaves_a_started_g_alone,
                each_goroutine_runs_on_its_own_stack,
                mcall_goes_to_g0_and_back,
                on_g0_may_name_another_g,
                nothing_is_resumed_after_the_end,
                an_ended_g_gives_everything_back,
                an_ended_g_is_pooled_last,
                goes_through_the_table,
                ends_when_main_returns,
            ),
            checks!("2.4":
                queues_the_g_last_of_all,
                yielders_take_turns,
                each_goroutine_keeps_its_registers,
            ),
            checks!("2.5":
                            commits_once_the_g_is_waiting,
                            hands_off_after_true,
                            resumes_after_false,
                            goready_queues_a_waiting_g,
                            commit_runs_on_g0,
                            a_refused_park_goes_ahead_of_the_queue,
                            a_parked_g_waits_until_it_is_woken,
            a_latch_holds_a_g_only_while_it_is_shut,
                        ),
        ],
        inherited: behaviour::checks,
        last_exercise: "2.5",
        demo: demo::take_turns,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![checks!("2.5": a_waker_never_finds_a_half_parked_g)])
}
