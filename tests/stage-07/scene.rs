//! A runtime with no threads, caught while its first M runs a goroutine's own code.

use harness::rig::{Rig, g_in};
use support::sync::Relaxed;
use support::{Config, G, GStatus, M, Mode, Next, P, Source, Steps, Tenure};

use crate::stage::bind::{acquirep, releasep};
use crate::stage::tied::tie;

pub struct Scene {
    pub sched: Rig,
    pub m: &'static M,
    /// P0. The other Ps are on no list.
    pub p: &'static P,
    pub g: &'static G,
}

impl Scene {
    pub fn new(procs: usize) -> Self {
        Self::on(&crate::stage::STEPS, Config::with_procs(procs))
    }

    pub fn on(steps: &'static Steps, config: Config) -> Self {
        let sched = Rig::with(steps, config);
        let (m, p) = (sched.allocm(), sched.p(0));
        acquirep(m, p);
        let g = g_in(p, 1, GStatus::Running);
        m.set_curg(Next::new(g, Source::Ring));
        m.mode.store(Mode::User, Relaxed);
        Self { sched, m, p, g }
    }

    pub fn with_tenure(self, tenure: Tenure) -> Self {
        // Not a store: loom cannot always order one against a compare-and-swap.
        self.m.tenure.swap(tenure, Relaxed);
        self
    }

    /// As sysmon leaves it: the M has lost its P, which nobody holds.
    pub fn lost(self) -> Self {
        let _nobodys = releasep(self.m);
        self.with_tenure(Tenure::Lost)
    }

    /// Ties the goroutine of an M that is lost, and returns a second M that holds the P.
    pub fn picked_by_another_m(&self) -> &'static M {
        tie(self.m, self.g);
        let picker = self.sched.allocm();
        acquirep(picker, self.p);
        picker
    }

    pub fn tenure(&self) -> Tenure {
        self.m.tenure.load(Relaxed)
    }

    pub fn held_p(&self) -> Option<&'static P> {
        self.m.p.load(Relaxed)
    }
}
