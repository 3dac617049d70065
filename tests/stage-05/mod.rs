//! Stage 05's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

use harness::checks;
use support::Steps;

use crate::stage::STEPS;

#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod grab;
#[cfg(not(loom))]
mod sleeping;
#[cfg(not(loom))]
mod spinning;
#[cfg(not(loom))]
mod victims;

#[cfg(loom)]
mod models {
    pub mod passes;
    pub mod stealing;
    pub mod waking;
}

/// The stage, with a `startm` that only records its calls.
const SPIED: Steps = Steps {
    startm: harness::rig::record_startm,
    ..STEPS
};

#[cfg(not(loom))]
pub fn main() {
    use {grab::*, sleeping::*, spinning::*, victims::*};
    harness::main(harness::StageChecks {
        number: 5,
        steps: &STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("5.1":
                takes_the_older_half,
                rounds_up,
                an_empty_ring_gives_nothing,
                copies_beyond_the_thiefs_tail,
                indexes_wrap,
                any_ring_is_halved,
            ),
            checks!("5.2":
                runs_the_last_and_queues_the_rest,
                a_lone_g_is_run_and_not_queued,
                robbing_a_ring_leaves_runnext_alone,
                any_theft_keeps_the_order,
                runnext_is_stolen_once,
                the_owner_gets_a_head_start,
            ),
            checks!("5.3":
                the_stride_shares_no_factor,
                every_order_visits_each_p_once,
                one_victim_is_found_anywhere,
                every_ring_comes_before_any_runnext,
                runnext_is_the_last_resort,
                each_theft_is_recorded,
                one_victim_is_robbed_at_random,
            ),
            checks!("5.4":
                spinners_are_limited_by_busy_ps,
                a_spinner_carries_on_and_is_counted_once,
                a_claim_takes_a_p_and_counts_a_spinner,
                a_refused_claim_changes_nothing,
                wakep_starts_one_spinner,
                a_spinner_that_finds_work_wakes_the_next,
                another_spinner_stays_counted,
                an_m_that_was_not_spinning_wakes_nobody,
            ),
            checks!("5.5":
                the_recheck_stops_the_spinning,
                the_recheck_sees_every_queue,
                the_recheck_ignores_other_spinners,
                the_recheck_skips_no_p,
                stealing_comes_last,
                an_m_with_work_does_not_spin,
                only_a_spinner_steals,
                any_find_ends_the_spinning,
                an_m_sleeps_until_it_is_woken,
                a_wakeup_need_not_be_for_a_spinner,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "5.5",
        demo: demo::busy_beside_idle,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::{passes::*, stealing::*, waking::*};
    harness::main_checks(vec![
        checks!("5.1":
            a_thief_sees_what_the_owner_queued,
            a_thief_that_loses_tries_again,
            a_thief_may_lose_more_than_once,
            the_tail_is_read_after_the_head,
            a_lapped_thief_discards_its_copies,
            a_claim_gives_the_slots_back,
            a_stale_claim_fails_after_65536_gs,
            two_thieves_and_an_owner_share_the_gs,
        ),
        checks!("5.2":
            a_thief_can_be_robbed,
            the_g_to_run_is_never_on_offer,
            runnext_goes_to_one_taker,
            a_g_may_come_back_to_runnext,
            a_newcomer_to_runnext_gets_its_own_head_start,
        ),
        checks!("5.3":
            the_last_pass_makes_one_theft,
            each_pass_has_a_new_order,
            the_last_pass_tries_the_ring_first,
        ),
        checks!("5.4":
            racing_spinners_are_both_counted,
            a_refused_m_is_never_counted,
            racing_claims_start_one_spinner,
            a_claim_keeps_another_spinners_count,
            the_count_is_never_taken_back,
            a_refused_claim_never_hides_the_p,
            a_spinner_that_stops_sees_a_p_go_idle,
            wakep_sees_an_m_that_gives_up,
        ),
        checks!("5.5":
            a_g_arrives_as_an_m_gives_up,
            the_recheck_sees_a_batch_on_the_move,
            no_wakeup_is_lost,
            the_recheck_sees_a_g_that_woke_nobody,
            a_recheck_may_wake_another_p,
            wakeups_chain,
        ),
    ])
}
