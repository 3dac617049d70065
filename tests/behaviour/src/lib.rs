//! Behaviour that later stages must keep, written once against a table of steps.
//!
//! A behaviour check is a `fn(&'static Steps)` that uses only the public API. Put it in the module
//! of the stage that introduces it, and list it in that module's `behaviours`:
//!
//! ```ignore
//! pub(super) fn behaviours() -> Vec<Behaviour> {
//!     [
//!         holds!(2.., also_preempted: every_yielder_finishes, a_panic_ends_the_run),
//!         holds!(2..=2: a_woken_g_waits_its_turn), // stage 03 replaces this policy
//!     ]
//!     .concat()
//! }
//!
//! fn every_yielder_finishes(steps: &'static Steps) {
//!     let finished = run(steps, 1, || { /* support::go, gosched, Chan, ... */ });
//!     assert_eq!(finished, 100, "a G that yields must run again");
//! }
//! ```
//!
//! - Each stage in the range runs it as `5.5::stage_02_every_yielder_finishes`, under its last
//!   exercise that is not an extra. It is "to do" until that and all before it are written.
//! - Start runtimes with [`harness::run`] or [`harness::runtime`], which turn time-slice preemption
//!   off. From stage 07 on, `also_preempted` runs the check a second time with it on. Leave that
//!   out if the check asserts an order.
//! - Several Ps need stage 04. [`harness::stage_number`] says which stage is under test.
//! - Every helper of an ordinary check works here.

#![cfg(not(loom))]

use std::ops::RangeInclusive;

use harness::Inherited;
use support::Steps;

/// Lists behaviour checks with the stages that must pass them. See the crate's example.
macro_rules! holds {
    ($first:literal.. $($rest:tt)+) => {
        holds!($first..=255 $($rest)+)
    };
    ($first:literal..=$last:literal, also_preempted: $($check:ident),+ $(,)?) => {
        vec![$(holds!(@one $check, $first..=$last, true)),+]
    };
    ($first:literal..=$last:literal: $($check:ident),+ $(,)?) => {
        vec![$(holds!(@one $check, $first..=$last, false)),+]
    };
    (@one $check:ident, $stages:expr, $also_preempted:expr) => {
        $crate::Behaviour {
            name: stringify!($check),
            body: $check,
            stages: $stages,
            also_preempted: $also_preempted,
        }
    };
}

pub mod growable;
mod stage_01;
mod stage_02;
mod stage_03;
mod stage_04;
mod stage_05;
mod stage_06;
mod stage_07;
mod stage_08;
mod stage_09;
mod stage_10;

const FIRST_STAGE_WITH_PREEMPTION: u8 = 7;

#[derive(Clone)]
struct Behaviour {
    name: &'static str,
    body: fn(&'static Steps),
    stages: RangeInclusive<u8>,
    also_preempted: bool,
}

/// The behaviour checks that stage `number` must pass.
pub fn checks(number: u8) -> Vec<Inherited> {
    let modules = [
        stage_01::behaviours(),
        stage_02::behaviours(),
        stage_03::behaviours(),
        stage_04::behaviours(),
        stage_05::behaviours(),
        stage_06::behaviours(),
        stage_07::behaviours(),
        stage_08::behaviours(),
        stage_09::behaviours(),
        stage_10::behaviours(),
    ];
    let mut checks = Vec::new();
    for (origin, behaviours) in (1..).zip(modules) {
        for behaviour in behaviours.iter().filter(|it| it.stages.contains(&number)) {
            let check = |suffix, preempted| Inherited {
                name: format!("stage_{origin:02}_{}{suffix}", behaviour.name),
                body: behaviour.body,
                preempted,
            };
            checks.push(check("", false));
            if behaviour.also_preempted && number >= FIRST_STAGE_WITH_PREEMPTION {
                checks.push(check("_preempted", true));
            }
        }
    }
    checks
}

#[test]
fn an_eleventh_stage_inherits_every_check_of_the_tenth() {
    let names = |stage| Vec::from_iter(checks(stage).into_iter().map(|check| check.name));
    assert_eq!(names(11), names(10));
}
