//! `GODEBUG=schedtrace`, in the format of Go's `schedtrace` in `proc.go`.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use crate::inspect::{Maybe, ring_len};
use crate::sync::Relaxed;
use crate::{G, GStatus, M, MId, P, PStatus, Sched, Tenure};

/// The goroutine that each M is locked or tied to, if any.
type Locked = BTreeMap<MId, &'static G>;

impl Sched {
    /// One report. The fields for what this runtime does not have never change: `needspinning`, and
    /// an M's `mallocing`, `throwing`, `preemptoff`, `locks` and `dying`.
    pub fn schedtrace(&self) -> String {
        let mut text = String::new();
        self.write_schedtrace(&mut text)
            .expect("a String takes any text");
        text
    }

    fn write_schedtrace(&self, out: &mut String) -> fmt::Result {
        let idle_ms = self.lock().idle_ms.len();
        write!(
            out,
            "SCHED {}ms: gomaxprocs={} idleprocs={} threads={} spinningthreads={} needspinning=0 \
             idlethreads={idle_ms} runqueue={}",
            self.now().since(self.started).as_millis(),
            self.gomaxprocs(),
            self.npidle(),
            self.mcount(),
            self.nmspinning.load(Relaxed),
            self.runq_len(),
        )?;
        if self.config.scheddetail {
            return self.write_scheddetail(out);
        }
        let each = |figure: fn(&P) -> u32| {
            String::from_iter(self.allp().map(|p| format!("{} ", figure(p))))
        };
        let ticks = each(|p| p.schedtick.load(Relaxed));
        writeln!(out, " [ {}] schedticks=[ {ticks}]", each(ring_len))
    }

    fn write_scheddetail(&self, out: &mut String) -> fmt::Result {
        let sysmonwait = self.lock().sysmon_asleep;
        let allm = self.allm();
        let locked = self.locked_goroutines(&allm);
        let waits = |m: &M| m.asleep.load(Relaxed) || m.tenure.load(Relaxed) == Tenure::Queued;
        let idle_locked = (allm.iter()).filter(|m| locked.contains_key(&m.id) && waits(m));
        writeln!(
            out,
            " gcwaiting={} nmidlelocked={} stopwait={} sysmonwait={sysmonwait}",
            self.gcwaiting.load(Relaxed),
            idle_locked.count(),
            self.stopwait(),
        )?;
        self.allp().try_for_each(|p| write_p(out, p))?;
        (allm.iter().rev()).try_for_each(|m| write_m(out, m, locked.get(&m.id).copied()))?;

        let running = |m: &&M| Some((m.curg.load(Relaxed)?.goid(), m.id));
        let m_of = BTreeMap::from_iter(allm.iter().filter_map(running));
        let lockedm_of = BTreeMap::from_iter(locked.iter().map(|(&m, g)| (g.goid(), m)));
        (self.allgs())
            .try_for_each(|g| write_g(out, g, m_of.get(&g.goid()), lockedm_of.get(&g.goid())))
    }

    /// `g.lockedm` is set only while `g` waits for its thread. While it runs, its M counts locks.
    fn locked_goroutines(&self, allm: &[&M]) -> Locked {
        let waiting = (self.allgs()).filter_map(|g| Some((g.lockedm.load(Relaxed)?.id, g)));
        let running = (allm.iter())
            .filter(|m| m.locks.load(Relaxed) > 0)
            .filter_map(|m| Some((m.id, m.curg.load(Relaxed)?)));
        waiting.chain(running).collect()
    }

    /// How many Ps the M that is stopping the world has yet to collect. It keeps its own.
    fn stopwait(&self) -> usize {
        if !self.gcwaiting.load(Relaxed) {
            return 0;
        }
        let at_large = (self.allp()).filter(|p| p.status.load(Relaxed) != PStatus::GcStop);
        at_large.count().saturating_sub(1)
    }
}

fn write_p(out: &mut String, p: &P) -> fmt::Result {
    let timers = p.timers.heap.lock().entries.len();
    writeln!(
        out,
        "  P{}: status={} schedtick={} syscalltick={} m={} runqsize={} gfreecnt={} \
         timerslen={timers}",
        p.id.0,
        p.status.load(Relaxed) as u8,
        p.schedtick.load(Relaxed),
        p.syscalltick.load(Relaxed),
        Maybe(p.m.load(Relaxed).map(|m| m.id.0)),
        ring_len(p),
        p.gfree.len(),
    )
}

fn write_m(out: &mut String, m: &M, lockedg: Option<&G>) -> fmt::Result {
    writeln!(
        out,
        "  M{}: p={} curg={} mallocing=0 throwing=0 preemptoff= locks=0 dying=0 \
         spinning={} blocked={} lockedg={}",
        m.id.0,
        Maybe(m.p.load(Relaxed).map(|p| p.id.0)),
        Maybe(m.curg.load(Relaxed).map(|g| g.goid().0)),
        m.is_spinning(),
        m.asleep.load(Relaxed),
        Maybe(lockedg.map(|g| g.goid().0)),
    )
}

fn write_g(out: &mut String, g: &G, m: Option<&MId>, lockedm: Option<&MId>) -> fmt::Result {
    let status = g.status.load(Relaxed);
    let reason = match status {
        GStatus::Waiting => g.wait_reason.load(Relaxed).to_string(),
        _ => String::new(),
    };
    writeln!(
        out,
        "  G{}: status={}({reason}) m={} lockedm={}",
        g.goid().0,
        status as u8,
        Maybe(m.map(|m| m.0)),
        Maybe(lockedm.map(|m| m.0)),
    )
}
