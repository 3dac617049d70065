//! What a random program is made of. Each activity ends by itself, and checks its own results.

use std::collections::HashSet;
use std::hint::black_box;
use std::io::{Read, Write};
use std::net::Shutdown;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Instant;

use gmp::net::{TcpListener, TcpStream};
use gmp::{Chan, Parked, Ticker, Timer, WaitGroup, select};
use support::os::gettid;

use super::ledger::Ticket;
use super::{Actor, PROCS};
use crate::mix::spin;

type Activity = fn(&mut Actor);

pub const ACTIVITIES: [(&str, Activity); 12] = [
    ("spawning", spawn_many),
    ("channels", pipeline),
    ("select", select_both_ways),
    ("mutex", share_a_mutex),
    ("timers", wait_for_timers),
    ("syscalls", make_syscalls),
    ("sockets", echo_on_loopback),
    ("hogs", hog),
    ("growable", grow_a_stack),
    ("lock_os_thread", stay_on_a_thread),
    ("set_procs", resize),
    ("thread-locals", draw_random_numbers),
];

/// Sometimes more than a ring holds.
fn spawn_many(actor: &mut Actor) {
    for _ in 0..actor.pick(&[3, 30, 300]) {
        actor.go(|actor| {
            actor.dawdle();
            if actor.rng.bool() {
                actor.go(Actor::dawdle);
            }
        });
    }
}

/// Runs a few copies of `work`, and waits for them. Returns how many there were.
fn fan_out(actor: &mut Actor, work: impl Fn(&mut Actor) + Clone + Send + 'static) -> usize {
    let (copies, finished) = (actor.rng.usize(1..=4), WaitGroup::new());
    finished.add(copies);
    for (work, finished) in vec![(work, finished.clone()); copies] {
        actor.go(move |actor| {
            work(actor);
            finished.done();
        });
    }
    finished.wait();
    copies
}

fn new_chan(actor: &mut Actor) -> Chan<Ticket> {
    Chan::new(actor.pick(&[0, 0, 1, 16]))
}

fn pipeline(actor: &mut Actor) {
    let chan = new_chan(actor);
    for chan in vec![chan.clone(); actor.rng.usize(1..=4)] {
        actor.go(move |actor| {
            for ticket in chan.iter() {
                ticket.redeem();
                actor.dawdle();
            }
        });
    }
    let sender = chan.clone();
    fan_out(actor, move |actor| {
        for _ in 0..actor.rng.usize(..100) {
            sender.send(Ticket::issue("message")).unwrap();
        }
    });
    chan.close();
}

fn select_both_ways(actor: &mut Actor) {
    let (left, right) = (new_chan(actor), new_chan(actor));
    // In both orders, which would deadlock a select that locked its channels as written.
    for (a, b) in [(left.clone(), right.clone()), (right.clone(), left.clone())] {
        actor.go(move |actor| {
            while let Some(()) = select! {
                recv(a) -> ticket => ticket.map(Ticket::redeem),
                recv(b) -> ticket => ticket.map(Ticket::redeem),
                recv(gmp::after(actor.moment())) -> _ => Some(()),
            } {
                actor.dawdle();
            }
            a.iter().chain(b.iter()).for_each(Ticket::redeem);
        });
    }
    let (a, b) = (left.clone(), right.clone());
    fan_out(actor, move |actor| {
        for _ in 0..actor.rng.usize(..60) {
            let ticket = Ticket::issue("selected message");
            select! {
                send(a, ticket) -> sent => sent.unwrap(),
                send(b, ticket) -> sent => sent.unwrap(),
            }
            actor.dawdle();
        }
    });
    left.close();
    right.close();
}

fn share_a_mutex(actor: &mut Actor) {
    const EACH: usize = 20;
    let count = Arc::new(gmp::Mutex::new(0));
    let shared = count.clone();
    let copies = fan_out(actor, move |actor| {
        for _ in 0..EACH {
            let mut count = shared.lock();
            let before = *count;
            actor.dawdle();
            *count = before + 1;
        }
    });
    assert_eq!(*count.lock(), copies * EACH, "a Mutex lost an update");
}

fn wait_for_timers(actor: &mut Actor) {
    fan_out(actor, |actor| {
        let (start, time) = (Instant::now(), actor.moment());
        gmp::sleep(time);
        assert!(start.elapsed() >= time, "a sleep ended early");

        let timer = Timer::new(actor.moment());
        gmp::sleep(actor.moment());
        assert!(
            timer.stop(),
            "a timer that nobody read had nothing to deliver"
        );
        let stale = select! { recv(timer.chan()) -> _ => true, default => false };
        assert!(!stale, "a stopped timer delivered");
        timer.reset(actor.moment());
        timer.chan().recv().expect("a timer that is reset fires");

        let ticker = Ticker::new(actor.moment() + std::time::Duration::from_micros(50));
        assert!(
            ticker.chan().iter().take(3).is_sorted(),
            "ticks went backwards"
        );
    });
}

fn make_syscalls(actor: &mut Actor) {
    fan_out(actor, |actor| {
        for _ in 0..actor.rng.usize(..10) {
            let time = actor.moment();
            match actor.rng.u8(..3) {
                0 => _ = gmp::syscall(gettid),
                1 => gmp::syscall(|| thread::sleep(time)),
                _ => thread::sleep(time),
            }
        }
    });
}

fn echo_on_loopback(actor: &mut Actor) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    actor.go(move |actor| {
        let (mut stream, _) = listener.accept().unwrap();
        stream.set_nodelay(true).unwrap();
        let mut buffer = [0; 64];
        while let count @ 1.. = stream.read(&mut buffer).unwrap() {
            stream.write_all(&buffer[..count]).unwrap();
            actor.dawdle();
        }
    });
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_nodelay(true).unwrap();
    for _ in 0..actor.rng.usize(..30) {
        let mut bytes = Ticket::issue("echoed message").0.to_le_bytes();
        stream.write_all(&bytes).unwrap();
        actor.dawdle();
        stream.read_exact(&mut bytes).unwrap();
        Ticket(usize::from_le_bytes(bytes)).redeem();
    }
    stream.shutdown(Shutdown::Write).unwrap();
    assert_eq!(
        stream.read(&mut [0]).unwrap(),
        0,
        "the echo had extra bytes"
    );
}

fn hog(actor: &mut Actor) {
    if actor.rng.bool() {
        return spin(10 * actor.moment());
    }
    let n = actor.rng.u64(..1_000_000);
    // SAFETY: plain arithmetic, which cannot overflow.
    let total = unsafe { gmp::preemptible(|| (0..=n).map(black_box).sum::<u64>()) };
    assert_eq!(total, n * (n + 1) / 2, "a preemptible loop lost its place");
}

gmp::growable! {
    /// Writes 1 + 2 + … + n through `out`, with a frame for each number.
    fn sum(n: word, out: pointer) locals(below: word, here: pointer, less: word, busy: word) {
        if n {
            less = n - 1;
            here = &below;
            less = call sum(less, here);
        }
        busy = n & 255;
        busy = busy < 1;
        if busy {
            gosched;
        }
        below = below + n;
        *out = below;
    }

    fn sum_and_report(n: word, errand: word) locals(total: word, here: pointer, ticket: word) {
        here = &total;
        n = call sum(n, here);
        ticket = park wake_from_another_goroutine(0);
        n = rust redeem(ticket, 0);
        n = rust report(errand, total);
    }
}

/// What a growable goroutine owes its creator.
struct Errand {
    total: usize,
    finished: WaitGroup,
}

fn grow_a_stack(actor: &mut Actor) {
    let (n, finished) = (actor.rng.usize(..5000), WaitGroup::new());
    finished.add(1);
    let errand = Box::new(Errand {
        total: n * (n + 1) / 2,
        finished: finished.clone(),
    });
    gmp::go_growable(
        sum_and_report,
        [n, Box::into_raw(errand).expose_provenance()],
    );
    finished.wait();
}

fn wake_from_another_goroutine(parked: Parked, _: usize) {
    gmp::go(|| parked.wake(Ticket::issue("growable goroutine's wakeup").0));
}

fn redeem(ticket: usize, _: usize) -> usize {
    Ticket(ticket).redeem();
    0
}

fn report(errand: usize, total: usize) -> usize {
    // SAFETY: `grow_a_stack` gave up this box to one goroutine, which reports once.
    let errand = unsafe { Box::from_raw(std::ptr::with_exposed_provenance_mut::<Errand>(errand)) };
    assert_eq!(total, errand.total, "a stack was damaged as it moved");
    errand.finished.done();
    0
}

fn stay_on_a_thread(actor: &mut Actor) {
    gmp::lock_os_thread();
    let (home, unlocked) = (gettid(), Arc::new(AtomicBool::new(false)));
    let activity = actor.pick::<Activity>(&[pipeline, make_syscalls, hog, echo_on_loopback]);
    for unlocked in vec![unlocked.clone(); 4] {
        actor.go(move |_| {
            let trespassed = gettid() == home && !unlocked.load(SeqCst);
            assert!(!trespassed, "a goroutine ran on another's locked thread");
        });
        actor.dawdle();
    }
    activity(actor);
    assert_eq!(gettid(), home, "a locked goroutine changed threads");
    unlocked.store(true, SeqCst);
    // Otherwise the thread ends with the goroutine.
    if actor.rng.bool() {
        gmp::unlock_os_thread();
    }
}

fn resize(actor: &mut Actor) {
    for _ in 0..actor.rng.usize(1..=3) {
        let old = gmp::set_procs(actor.pick(&PROCS));
        assert!(
            PROCS.contains(&old),
            "set_procs says that there were {old} Ps"
        );
        gmp::sleep(actor.moment());
    }
}

/// `rand` keeps its generator in a thread-local. In the release build, which has fat LTO, calling
/// it here without `with_thread_locals` makes two threads share one.
fn draw_random_numbers(actor: &mut Actor) {
    let drawn = Arc::new(gmp::Mutex::new(HashSet::new()));
    fan_out(actor, move |_| {
        let mut mine = Vec::new();
        for _ in 0..2000 {
            mine.push(gmp::with_thread_locals(rand::random::<u128>));
            gmp::gosched();
        }
        let mut drawn = drawn.lock();
        let all_new = mine.into_iter().all(|number| drawn.insert(number));
        assert!(all_new, "a random number of 128 bits came twice");
    });
}
