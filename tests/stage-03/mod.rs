//! Stage 03's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

use harness::checks;
use harness::rig::{Rig, start_ring_at};

mod channel;
#[cfg(not(loom))]
mod demo;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod ring;
#[cfg(not(loom))]
mod runnext;
#[cfg(not(loom))]
mod steps;

/// A rig with one P, whose empty ring has both ends at `index`.
fn rig_at(index: u32) -> Rig {
    let rig = Rig::new(&crate::stage::STEPS, 1);
    start_ring_at(rig.p(0), index);
    rig
}

#[cfg(not(loom))]
pub fn main() {
    use {channel::*, ring::*, runnext::*, steps::*};
    harness::main(harness::StageChecks {
        number: 3,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("3.1":
                puts_at_the_tail,
                holds_exactly_256,
                reuses_slots_that_a_thief_emptied,
                the_tail_needs_wrapping_arithmetic,
            ),
            checks!("3.2":
                takes_the_oldest_first,
                an_empty_ring_gives_nothing,
                the_head_needs_wrapping_arithmetic,
                a_paused_thief_is_not_fooled,
                behaves_as_a_bounded_queue,
            ),
            checks!("3.3":
                the_newest_g_displaces_the_last,
                runnext_goes_ahead_of_the_ring,
            ),
            checks!("3.4":
                only_a_new_slice_ticks,
                schedtick_needs_wrapping_arithmetic,
                each_place_has_its_queue,
                a_displaced_g_goes_to_the_tail,
                what_does_not_fit_goes_on_the_old_queue,
                the_old_queue_comes_last,
                a_chain_of_wakeups_shares_one_slice,
            ),
            checks!("3.5":
                the_buffer_holds_exactly_its_capacity,
                a_goroutine_that_waits_is_parked_and_says_why,
                a_sender_and_a_receiver_meet,
                a_waiting_receiver_is_handed_its_value,
                a_goroutine_can_wait_again,
                waiters_are_served_in_the_order_that_they_came,
                a_full_buffer_takes_in_a_waiting_senders_value,
                a_closed_channel_gives_up_what_it_holds,
                close_ends_every_wait,
                close_wakes_in_gos_order,
                close_does_not_undo_a_call_that_was_served,
                values_of_no_size_fill_the_buffer_too,
                every_value_is_dropped_exactly_once,
                any_calls_end_as_a_model_says,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "3.4",
        demo: demo::a_request_among_busy_goroutines,
    })
}

#[cfg(loom)]
pub fn main() {
    use {channel::*, models::*};
    harness::main_checks(vec![
        checks!("3.1": a_thief_sees_a_whole_g, a_slot_is_reused_only_after_the_thief_has_read_it),
        checks!("3.2": owner_and_thief_never_share_a_g, the_owner_may_lose_more_than_once, the_owner_laps_a_thief),
        checks!("3.3":
            a_thief_sees_a_whole_g_in_runnext,
            a_g_is_displaced_or_stolen_but_not_both,
            losing_runnext_leads_to_the_ring,
        ),
        checks!("3.5":
            no_wakeup_is_lost_or_early,
            a_full_buffer_keeps_the_order,
            close_misses_no_waiter,
            a_send_that_races_close_is_received_or_given_back,
            two_senders_never_share_a_place,
            two_receivers_never_share_a_value,
        ),
    ])
}
