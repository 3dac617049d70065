//! Stage 06's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

use harness::checks;
use support::Steps;

use crate::stage::STEPS;

#[cfg(not(loom))]
mod bind;
#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod handoff;
#[cfg(not(loom))]
mod idle;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod syscalls;

/// The stage, with a `startm` that only records its calls.
const SPIED: Steps = Steps {
    startm: harness::rig::record_startm,
    ..STEPS
};

#[cfg(not(loom))]
pub fn main() {
    use {bind::*, handoff::*, idle::*, syscalls::*};
    harness::main(harness::StageChecks {
        number: 6,
        steps: &STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("6.1":
                acquiring_links_both_ways,
                releasing_unlinks_and_keeps_the_queue,
                a_second_p_or_holder_is_refused,
                there_must_be_a_p_to_release,
            ),
            checks!("6.2":
                the_latest_sleeper_is_reused,
                a_thread_is_made_if_none_sleeps,
                a_stopped_m_takes_up_any_p,
                with_no_work_the_p_goes_idle,
                late_work_takes_a_p_back,
                late_work_is_left_to_a_spinner,
                an_m_without_a_p_sleeps_first,
            ),
            checks!("6.3":
                a_p_with_work_gets_an_m,
                the_only_free_p_goes_looking,
                a_spinner_is_enough,
                a_spare_p_goes_idle,
            ),
            checks!("6.4":
                the_p_leaves_and_the_g_stays,
                the_handoff_comes_last,
                a_refused_thread_names_the_limits,
            ),
            checks!("6.5":
                the_old_p_comes_first,
                any_idle_p_comes_second,
                a_busy_p_is_left_alone,
                a_p_found_on_g0_resumes_the_g,
                with_no_p_the_g_is_queued,
                with_a_p_there_is_no_switch,
                with_no_p_another_thread_carries_on,
                a_panic_follows_its_goroutine,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "6.5",
        demo: demo::one_blocking_call,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![
        checks!("6.2":
            two_ps_want_the_last_sleeper,
            going_idle_loses_no_wakeup,
            the_claimed_p_may_be_another,
            an_m_that_takes_a_p_back_keeps_looking,
        ),
        checks!("6.3":
            a_handoff_loses_no_wakeup,
            one_of_two_handoffs_wakes_a_thief,
            a_handoff_sees_the_global_queue_as_it_is,
        ),
        checks!("6.5": a_returning_call_races_the_last_m, two_returning_calls_share_one_p),
    ])
}
