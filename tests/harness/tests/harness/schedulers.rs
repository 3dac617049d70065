//! This program as the checks program of some stage.

use support::{Chan, Place, Steps};

use solution_10 as s10;
use solution_10::previous::previous::previous::previous::previous::previous as s04;

/// Stage 04, but it stops using `runnext` after the 200th G, which is after the phase is set.
const WITHOUT_RUNNEXT: Steps = Steps {
    ready: |m, g, place| match place {
        Place::Next if g.goid().0 > 200 => (s04::STEPS.ready)(m, g, Place::Local),
        _ => (s04::STEPS.ready)(m, g, place),
    },
    ..s04::STEPS
};

/// Stage 04, but a waiting G is never woken.
const FORGETFUL: Steps = Steps {
    entries: support::Entries {
        goready: |_, _| {},
        ..s04::STEPS.entries
    },
    ..s04::STEPS
};

pub fn be_checks_program(name: &str) {
    let (number, steps) = match name {
        "01" => (1, &s04::previous::previous::previous::STEPS),
        "02" => (2, &s04::previous::previous::STEPS),
        "04" => (4, &s04::STEPS),
        "10" => (10, &s10::STEPS),
        "without-runnext" => (4, &WITHOUT_RUNNEXT),
        "forgetful" => (4, &FORGETFUL),
        _ => panic!("no scheduler is named {name}"),
    };
    harness::main(harness::StageChecks {
        number,
        steps,
        previous: &FORGETFUL,
        checks: Vec::new(),
        inherited: behaviour::checks,
        last_exercise: "0.1",
        demo: hand_over_a_number,
    });
}

fn hand_over_a_number(steps: &'static Steps) {
    let received = harness::run(steps, 1, || {
        let chan = Chan::new(0);
        let sender = chan.clone();
        support::go(move || sender.send(harness::stage_number()).unwrap());
        chan.recv().unwrap()
    });
    println!("received {received}");
}
