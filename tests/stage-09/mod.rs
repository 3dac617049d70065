//! Stage 09's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

#[cfg(not(loom))]
mod claim;
#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod epoll;
#[cfg(not(loom))]
mod find;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod poll;
#[cfg(not(loom))]
mod polldesc;
#[cfg(not(loom))]
mod retry;
mod scene;
#[cfg(not(loom))]
mod sockets;
#[cfg(not(loom))]
mod timers;

use harness::checks;

#[cfg(not(loom))]
pub fn main() {
    use {claim::*, epoll::*, find::*, poll::*, polldesc::*, retry::*, timers::*};
    harness::main(harness::StageChecks {
        number: 9,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("9.1":
                prepare_announces_the_wait,
                prepare_uses_news_up,
                prepare_backs_out_of_a_wait_that_is_called_off,
                a_second_waiter_panics,
                commit_parks_only_if_the_wait_still_stands,
            ),
            checks!("9.2": io_leaves_news_in_every_state, calling_off_ends_a_wait_and_keeps_news),
            checks!("9.7":
                a_ready_socket_needs_no_wait,
                a_real_error_goes_to_the_caller,
                would_block_parks_the_goroutine,
                a_wakeup_promises_nothing,
                an_interrupted_attempt_is_repeated_at_once,
                an_interruption_after_a_wait_needs_no_second_wait,
                a_call_that_is_out_of_time_gives_up,
                data_that_comes_with_the_timeout_wins,
                an_empty_socket_is_not_asked_first,
            ),
            checks!("9.8":
                a_limit_becomes_whole_milliseconds,
                epoll_wait_returns_only_what_the_kernel_wrote,
                a_poll_waits_for_its_limit,
                a_signal_ends_the_wait_with_no_events,
                any_other_error_is_a_panic,
                one_poll_readies_every_g_whose_socket_has_data,
                news_is_kept_where_nobody_waits,
                each_side_hears_only_its_own_news,
                one_event_can_ready_both_sides,
                a_hang_up_or_an_error_wakes_both_sides,
                an_interruption_is_left_for_the_poll_that_waits,
                events_after_an_interruption_are_not_dropped,
            ),
            checks!("9.3":
                push_timer_says_whether_it_is_the_first,
                pop_due_takes_a_timer_from_its_very_moment,
                an_empty_heap_has_nothing_due,
                a_stopped_timer_hides_no_other,
                the_heap_behaves_like_a_sorted_list,
                pushing_sweeps_out_stopped_timers,
                run_timers_fires_all_that_are_due_in_order,
                run_timers_reads_the_clock_once_at_most,
                a_timer_fires_with_the_heap_unlocked,
            ),
            checks!("9.4":
                an_m_with_a_p_injects_into_its_ring,
                a_long_list_overflows_the_ring,
                an_m_with_no_p_injects_into_the_global_queue,
                injecting_wakes_an_idle_p_once_there_is_work,
                poll_now_runs_one_and_queues_the_rest,
                poll_now_wakes_an_idle_p_for_the_rest,
                poll_now_does_not_wait,
                poll_now_makes_no_pointless_system_call,
            ),
            checks!("9.5":
                nobody_waits_in_the_poller_for_nothing,
                the_poller_waits_until_the_first_timer_of_any_p,
                only_one_m_gets_the_poller,
                a_new_timer_nudges_only_who_would_miss_it,
            ),
            checks!("9.6":
                the_search_goes_timers_queue_poll_theft_other_timers,
                a_spinner_that_finds_a_g_passes_the_search_on,
                an_m_with_work_of_its_own_never_spins,
                an_m_that_may_not_spin_steals_nothing,
                an_m_that_may_not_spin_runs_no_other_ps_timers,
                an_m_that_may_not_spin_still_polls,
                a_thief_runs_the_g_that_a_stolen_timer_readies,
                one_idle_m_waits_in_the_poller_and_the_next_sleeps,
                an_m_that_has_a_p_again_stays_out_of_the_poller,
                the_loop_ends_with_the_program,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "9.6",
        demo: demo::idle_connections,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![
        checks!("9.1":
            a_waiter_never_misses_news,
            a_waiter_never_misses_a_close,
            a_failed_commit_never_shows_its_g,
        ),
        checks!("9.2":
            news_never_misses_a_waiter,
            a_close_never_misses_a_waiter,
            news_and_a_close_wake_a_g_once,
            a_close_sees_a_g_that_has_parked_again,
            calling_off_never_hides_news,
        ),
        checks!("9.3":
            earliest_is_true_after_any_race,
            a_timer_in_an_emptied_heap_is_the_first,
            no_timer_is_taken_early,
            a_due_timer_may_be_gone,
        ),
        checks!("9.5":
            two_ms_never_share_the_poller,
            the_poller_never_oversleeps_a_new_timer,
            a_spinner_that_gives_up_does_not_miss_a_new_timer,
        ),
    ])
}
