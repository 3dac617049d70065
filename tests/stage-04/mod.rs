//! Stage 04's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

use harness::checks;
use harness::rig::Rig;
use support::Steps;

#[cfg(not(loom))]
mod batches;
#[cfg(not(loom))]
mod demo;
#[cfg(not(loom))]
mod fairness;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod sleep;

/// The stage, with a `startm` that only records its calls.
static SPYING: Steps = Steps {
    startm: harness::rig::record_startm,
    ..crate::stage::STEPS
};

fn rig_with(procs: usize) -> Rig {
    Rig::new(&crate::stage::STEPS, procs)
}

#[cfg(not(loom))]
pub fn main() {
    use {batches::*, fairness::*, sleep::*};
    harness::main(harness::StageChecks {
        number: 4,
        steps: &crate::stage::STEPS,
        previous: &crate::stage::previous::STEPS,
        checks: vec![
            checks!("4.1":
                moves_the_oldest_half_and_then_the_new_g,
                joins_the_back_of_the_global_queue,
                leaves_a_ring_that_is_not_full,
                overflow_needs_wrapping_arithmetic,
            ),
            checks!("4.2":
                an_empty_queue_has_no_batch,
                one_p_takes_everything,
                takes_at_most_half_a_ring,
                takes_its_share_and_one_more,
                a_batch_does_not_fool_a_paused_thief,
            ),
            checks!("4.3":
                own_queue_first_and_then_a_batch,
                every_61st_tick_looks_at_the_global_queue,
                the_61_check_comes_before_runnext,
                the_61_check_takes_one_g,
                an_empty_global_queue_costs_no_lock,
            ),
            checks!("4.4":
                local_work_wakes_nobody,
                global_work_wakes_one_p,
                overflow_wakes_a_p,
                work_that_was_already_there_wakes_a_p,
                a_p_with_work_stays_awake,
                an_idle_m_sleeps_until_there_is_work,
                a_sleeper_leaves_when_the_program_ends,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "4.4",
        demo: demo::more_goroutines_than_slots,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![
        checks!("4.1": overflow_races_a_thief, a_batch_arrives_in_one_piece),
        checks!("4.2":
            two_ps_share_the_queue,
            a_batch_is_never_out_of_sight,
            a_thief_sees_a_whole_batch,
        ),
        checks!("4.3": the_loser_of_the_61_check_carries_on, a_promised_batch_may_be_gone),
        checks!("4.4":
            two_wakers_want_the_last_idle_p,
            no_wakeup_is_lost,
            an_m_that_loses_a_g_keeps_looking,
        ),
    ])
}
