//! Stage 01's checks. The guide to writing them is at the top of `tests/harness/src/lib.rs`.

#[cfg(not(loom))]
mod demo;
#[cfg(loom)]
mod models;
#[cfg(not(loom))]
mod pool;
#[cfg(not(loom))]
mod queue;
#[cfg(not(loom))]
mod sched;
#[cfg(not(loom))]
mod spawn;
#[cfg(not(loom))]
mod status;

use harness::checks;

#[cfg(not(loom))]
pub fn main() {
    use {pool::*, queue::*, sched::*, spawn::*, status::*};
    harness::main(harness::StageChecks {
        number: 1,
        steps: &crate::stage::STEPS,
        previous: &demo::WITHOUT_A_POOL,
        checks: vec![
            checks!("1.1":
                allows_the_twelve_moves,
                allows_no_other_move,
                makes_each_legal_move,
                refuses_an_illegal_move,
                refuses_a_g_in_another_state,
            ),
            checks!("1.2":
                pushes_at_the_back,
                pushes_at_the_front,
                pops_from_the_front,
                overwrites_an_old_link,
                appends_a_batch,
                appends_without_walking,
                behaves_like_a_deque,
            ),
            checks!("1.3":
                reuses_the_newest_first,
                spills_at_64_down_to_31,
                refills_with_up_to_32,
                takes_no_lock_in_between,
                never_loses_a_g,
            ),
            checks!("1.4":
                numbers_count_up_from_one,
                each_p_reserves_16_numbers,
                makes_a_g_when_the_pool_is_empty,
                reuses_a_dead_g_under_a_new_number,
            ),
            checks!("1.5":
                ready_queues_at_the_back,
                finds_the_oldest,
                execute_makes_a_g_current,
                runs_goroutines_in_order,
                buries_each_g,
                an_ended_g_is_pooled_last,
                goes_through_the_table,
                stops_after_a_panic,
            ),
        ],
        inherited: behaviour::checks,
        last_exercise: "1.5",
        demo: demo::one_after_another,
    })
}

#[cfg(loom)]
pub fn main() {
    use models::*;
    harness::main_checks(vec![
        checks!("1.3":
            two_ps_refill_at_once,
            a_refill_leaves_the_rest_on_the_list,
            two_ps_spill_at_once,
        ),
        checks!("1.4": two_ps_never_share_a_number),
    ])
}
