//! Ms without a P. A thread is dear to make, so an M that has nothing to do sleeps until any P
//! needs one, and a new one is made only when none is asleep.

use support::{M, Wakeup};

use crate::bind::{acquirep, releasep};
use crate::spinning::{claim_idle_p, stop_spinning_and_recheck};

/// Sets an M to work on `wakeup`: the one that joined `idle_ms` last, or a new one if none is
/// there. That M takes up the P itself, and a spinner has been counted already.
///
/// Other threads may be starting Ms too. Waking or making a thread is slow, and nobody may be kept
/// waiting for the lock meanwhile.
pub fn startm(wakeup: Wakeup) {
    // BEGIN EXERCISE 6.2 startm
    let sched = wakeup.p.sched;
    let idle = sched.lock().idle_ms.pop();
    match idle {
        Some(m) => m.wake(wakeup),
        None => sched.newm(move |m| mstart(m, wakeup)),
    }
    // END EXERCISE
}

/// Puts `m`, which has no P, to sleep where [`startm`] can find it. It returns with the P that it
/// was sent, and spinning if it was told to. Returns `None` if the program ends instead.
pub fn stopm(m: &M) -> Option<()> {
    // BEGIN EXERCISE 6.2 stopm
    m.sched.lock().idle_ms.push(m.handle());
    take_up(m, m.sleep()?);
    Some(())
    // END EXERCISE
}

/// Gives up `m`'s P to the idle list, after a search that found nothing. Another M may acquire it
/// the moment that it is there.
///
/// Meanwhile others queue Gs, and as in stage 05, none may be left with a P idle and nobody
/// looking. But this M is awake, so it wakes nobody: if a spinner is needed, it becomes that
/// spinner itself. Returns whether it holds a P again.
pub fn go_idle(m: &M) -> bool {
    // BEGIN EXERCISE 6.2 go_idle
    let p = releasep(m);
    m.sched.lock().pidleput(p);
    if stop_spinning_and_recheck(m)
        && let Some(p) = claim_idle_p(m.sched)
    {
        take_up(m, Wakeup { p, spinning: true });
        return true;
    }
    false
    // END EXERCISE
}

/// The life of an M that [`startm`] makes.
pub fn mstart(m: &M, first: Wakeup) {
    take_up(m, first);
    (m.steps.schedule)(m);
}

/// Gives `m` the P that it was woken for, and its spinning flag.
pub fn take_up(m: &M, wakeup: Wakeup) {
    acquirep(m, wakeup.p);
    m.set_spinning(wakeup.spinning);
}
