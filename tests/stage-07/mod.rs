//! Stage 07's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

use harness::checks;

mod scene;

#[cfg(not(loom))]
mod backoff;
#[cfg(not(loom))]
mod deciding;
#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod flag;
#[cfg(not(loom))]
mod freezing;
#[cfg(all(not(loom), target_arch = "x86_64"))]
mod injection;
#[cfg(not(loom))]
mod judging;
#[cfg(not(loom))]
mod taking;
#[cfg(not(loom))]
mod tying;
#[cfg(not(loom))]
mod watch;

#[cfg(loom)]
mod models;

#[cfg(not(loom))]
pub fn main() {
    use {
        backoff::*, deciding::*, flag::*, freezing::*, injection::*, judging::*, taking::*,
        tying::*,
    };
    harness::main(harness::StageChecks {
        number: 7,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("7.1":
                sleeps_double_after_fifty_quiet_passes,
                a_find_starts_the_count_again,
                hibernates_only_when_nothing_runs,
                hibernation_counts_the_ps_of_the_moment,
            ),
            checks!("7.2":
                a_request_changes_only_held,
                heeding_changes_only_wanted,
                only_a_new_slice_withdraws_the_request,
            ),
            checks!("7.3":
                an_age_counts_from_first_sight,
                a_syscall_is_spared_only_for_all_three_reasons,
                a_ps_own_gs_are_its_ring_and_runnext,
                a_slice_is_asked_for_before_it_is_taken,
                only_an_ignored_request_leads_to_a_retake,
                a_slice_ends_even_with_signals_off,
            ),
            checks!("7.8":
                a_slow_call_loses_its_p_whatever_its_slice,
                a_slice_with_time_left_is_left_alone,
                a_slice_that_is_over_is_first_asked_for,
                an_m_in_the_runtime_is_never_robbed,
                a_spared_call_still_ends_with_its_slice,
                a_hog_is_taken_only_if_allowed_and_worth_it,
                a_slice_ends_on_time,
                a_p_that_keeps_switching_is_left_alone,
                an_m_that_overstays_in_the_runtime_is_stuck,
            ),
            checks!("7.4":
                a_syscall_keeps_its_p_and_is_counted,
                takes_the_p_of_an_m_outside_the_runtime,
                never_takes_from_inside_the_runtime,
                misses_an_m_that_has_moved_on,
                reclaim_reports_what_happened,
                reclaim_leaves_idle_ps_alone,
                a_slow_syscall_is_retaken_at_second_sight,
                a_hog_is_asked_and_then_retaken,
                a_hog_is_spared_when_a_thread_would_be_wasted,
                retaking_alone_ends_starvation,
            ),
            checks!("7.5":
                a_stray_takes_an_idle_p,
                a_stray_with_no_p_waits_its_turn,
                only_a_running_stray_rejoins,
                a_late_rejoin_may_find_no_goroutine,
                a_queued_owner_is_given_the_p,
                a_sleeping_owner_is_woken_with_the_p,
                a_locked_m_hands_off_and_waits_for_its_own_g,
                a_locked_m_may_have_no_p_or_never_get_one,
                a_locked_m_hands_off_before_it_sleeps,
                a_locked_m_with_no_p_still_waits_for_its_g,
            ),
            checks!("7.6":
                only_a_queued_thread_outside_the_runtime_freezes,
                stays_frozen_while_the_heart_beats,
                thaws_when_the_heartbeat_stops,
                sleeps_grow_to_the_longest_wait,
                the_loop_sends_its_p_to_a_tied_g,
                the_loop_ends_with_the_program,
            ),
            checks!("7.7":
                fakes_a_call_below_the_red_zone,
                declines_without_room_on_the_goroutines_stack,
                registers_flags_and_red_zone_survive,
                a_thousand_loops_share_a_thread,
                a_loop_with_no_room_for_a_call_loses_its_p,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "7.6",
        demo: demo::hogs_beside_main,
    })
}

#[cfg(all(not(loom), not(target_arch = "x86_64")))]
mod injection {
    pub fn skip() {
        harness::skip("calls are injected only on x86-64");
    }

    pub use {
        skip as a_loop_with_no_room_for_a_call_loses_its_p,
        skip as a_thousand_loops_share_a_thread,
        skip as declines_without_room_on_the_goroutines_stack,
        skip as fakes_a_call_below_the_red_zone, skip as registers_flags_and_red_zone_survive,
    };
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![
        checks!("7.1": sysmon_never_sleeps_through_a_busy_p),
        checks!("7.2":
            a_request_overwrites_nothing,
            heeding_and_taking_have_one_winner,
            a_new_slice_overwrites_nothing,
        ),
        checks!("7.4":
            a_p_never_has_two_owners,
            reclaiming_overwrites_nothing,
            only_the_p_that_was_asked_for_is_taken,
        ),
        checks!("7.5": a_stray_rejoins_once, a_stray_races_the_last_m, an_owner_resumes_a_running_g),
    ])
}
