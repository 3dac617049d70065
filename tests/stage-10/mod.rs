//! Stage 10's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.
//!
//! Until the last exercise, each check runs on a rig, or on stage 09 with a few steps replaced.

use harness::checks;

mod timers;

#[cfg(not(loom))]
mod boot;
#[cfg(not(loom))]
mod deadlock;
#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod find;
#[cfg(not(loom))]
mod life;
#[cfg(not(loom))]
mod locked;
#[cfg(not(loom))]
mod whole;
#[cfg(not(loom))]
mod world;

#[cfg(loom)]
mod models;

#[cfg(not(loom))]
pub fn main() {
    use {boot::*, deadlock::*, find::*, life::*, locked::*, whole::*, world::*};
    harness::main(harness::StageChecks {
        number: 10,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("10.1":
                each_kind_of_code_has_its_stack,
                other_memory_is_on_no_stack,
                schedinit_gives_out_the_ps,
                rt0_go_queues_main_and_starts_only_sysmon,
                sysmon_starts_last,
                the_main_goroutine_begins_on_m0,
            ),
            checks!("10.2":
                locks_nest,
                an_extra_unlock_does_nothing,
                a_locked_g_keeps_its_thread,
                an_unwinding_g_keeps_its_thread_with_no_lock,
                a_g_that_ends_locked_retires_its_thread,
            ),
            checks!("10.3":
                a_total_deadlock_is_fatal,
                a_deadlock_counts_the_ps_of_the_moment,
                a_busy_p_is_no_deadlock,
                a_wait_for_a_socket_is_no_deadlock,
                a_system_call_is_no_deadlock,
                a_live_timer_on_any_p_is_no_deadlock,
                every_timer_that_is_not_stopped_is_live,
                stopped_timers_do_not_hide_a_deadlock,
                a_real_deadlock_is_named,
            ),
            checks!("10.4":
                a_new_g_runs_next_and_wakes_a_p,
                ready_uses_the_place_it_is_given,
                a_woken_g_runs_next_on_the_wakers_p,
                a_yielder_is_let_go_before_anyone_is_woken,
                each_yield_goes_to_its_own_queue,
                gopark_commits_once_the_g_is_waiting,
                goexit_frees_the_g_and_its_stack,
                goexit_pools_the_g_last,
                goexit_retires_only_a_locked_thread,
                the_loop_can_tell_that_a_locked_g_is_ending,
            ),
            checks!("10.5":
                a_due_timer_comes_before_the_queue,
                the_search_keeps_the_61_check,
                the_network_comes_between_the_queues_and_stealing,
                an_m_that_may_not_spin_still_polls,
                only_a_spinner_steals,
                timers_are_stolen_last,
                a_find_ends_the_spinning,
                an_m_with_work_of_its_own_never_spins,
                an_m_without_a_p_waits_for_one,
                an_m_gives_way_to_a_stopping_world,
                a_woken_m_gives_way_too,
                nothing_is_found_after_the_end,
                the_last_m_to_idle_notices_a_deadlock,
                an_m_may_become_the_last_while_it_searches,
                a_deadlock_is_noticed_despite_a_stopped_timer,
                an_m_that_has_a_p_again_stays_out_of_the_poller,
                an_idle_m_waits_in_the_poller,
            ),
            checks!("10.6":
                execute_prepares_the_g_and_the_m,
                execute_withdraws_a_request_with_the_old_slice,
                a_g_that_need_not_wait_is_resumed,
                a_locked_goroutine_has_its_thread_to_itself,
                a_thread_ends_with_its_locked_goroutine,
                the_current_m_is_right_after_every_move,
                runtimes_run_side_by_side,
                a_thousand_runtimes_leave_nothing_behind,
                main_runs_on_the_calling_thread_and_exits_with_0,
                main_exits_with_101_after_a_panic,
                main_exits_with_2_after_a_deadlock,
            ),
            checks!("10.7":
                new_ps_start_out_stopped,
                ps_that_go_are_dead,
                the_stopper_moves_to_p0_if_its_p_goes,
                a_dead_ps_gs_go_to_the_front,
                either_queue_may_be_empty,
                a_dead_ps_timers_move,
                new_ps_get_to_work,
                set_procs_loses_nothing_under_load,
                the_world_stops_for_a_hog_and_a_blocked_call,
                a_stray_that_set_procs_makes_is_restrained,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "10.6",
        demo: demo::both_send_first,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![
        checks!("10.3":
            a_goroutine_on_its_way_to_sleep_is_no_deadlock,
            a_goroutine_on_its_way_to_a_socket_is_no_deadlock,
        ),
        checks!("10.4":
            a_ready_g_is_not_missed_by_a_spinner_that_gives_up,
            a_woken_g_is_runnable_before_it_can_be_stolen,
        ),
        checks!("10.7": destroying_a_p_loses_no_g_from_a_system_call),
    ])
}
