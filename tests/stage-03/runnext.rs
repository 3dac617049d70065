//! Exercise 3.3, on one thread. The races are in `models.rs`.

use harness::rig::{Gs, gs};
use support::Source;

use super::rig_at;
use crate::stage::runq::{put_next, runqget};

pub fn the_newest_g_displaces_the_last() {
    let rig = rig_at(0);
    let put = || Gs::of(put_next(rig.p(0), rig.g()));
    assert_eq!(put(), gs([]), "an empty runnext has no G to displace");
    assert_eq!(put(), gs([1]), "put_next returns the G that was there");
    assert_eq!(
        Gs::in_runnext(rig.p(0)),
        gs([2]),
        "the newest G stays in runnext"
    );
    assert_eq!(
        Gs::in_ring(rig.p(0)),
        gs([]),
        "the caller queues the displaced G"
    );
}

pub fn runnext_goes_ahead_of_the_ring() {
    let rig = rig_at(0);
    rig.fill_ring(rig.p(0), 2);
    rig.fill_runnext(rig.p(0));
    let get = || runqget(rig.p(0)).map(|next| (Gs::of([next.g]), next.from));
    assert_eq!(
        get(),
        Some((gs([3]), Source::Runnext)),
        "runnext comes before the ring, and the result says where the G was"
    );
    assert_eq!(
        Gs::in_runnext(rig.p(0)),
        gs([]),
        "taking from runnext empties it"
    );
    for number in 1..=2 {
        assert_eq!(
            get(),
            Some((gs([number]), Source::Ring)),
            "with runnext empty, the ring's oldest G is next"
        );
    }
    assert_eq!(get(), None, "both are empty now");
}
