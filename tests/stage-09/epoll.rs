//! Exercise 9.8, on the kernel's own epoll.

use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::thread::JoinHandleExt;
use std::thread;
use std::time::{Duration, Instant};

use harness::rig::walk;
use harness::{panic_message, suspect, wait_until};
use libc::{c_int, epoll_event};
use support::G;
use support::GStatus::Runnable;
use support::poll::PollState::{Nil, Ready};
use support::sync::Relaxed;

use super::scene::Scene;
use crate::stage::epoll::{epoll_wait, timeout_millis};
use crate::stage::netpoll::{BATCH, ready_gs};

const NO_EVENT: MaybeUninit<epoll_event> = MaybeUninit::zeroed();
const NO_WAIT: Option<Duration> = Some(Duration::ZERO);

/// The Gs that one poll returns, by number, since the kernel promises no order.
fn poll(scene: &Scene) -> Vec<&'static G> {
    suspect("a poll whose limit is zero has waited, or has gone on polling");
    let mut gs = walk(&ready_gs(scene.poller(), NO_WAIT));
    gs.sort_by_key(|g| g.goid());
    gs
}

/// Writes until a write would block.
fn fill(file: &mut (impl Write + AsRawFd)) {
    // SAFETY: the call takes no pointers.
    unsafe { libc::fcntl(file.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) };
    while file.write(&[0; 4096]).is_ok() {}
}

pub fn a_limit_becomes_whole_milliseconds() {
    let millis = |micros| timeout_millis(Some(Duration::from_micros(micros)));
    assert_eq!(timeout_millis(None), -1, "to epoll, no limit is -1");
    assert_eq!(millis(0), 0, "a limit of zero does not wait");
    assert_eq!(millis(2_000_000), 2000, "epoll counts in milliseconds");
    assert!(matches!(millis(2500), 2 | 3), "2.5 ms is 2 or 3 ms");
    let rule = "a limit under 1 ms must still wait. With a timeout of 0, an M whose timer is \
                nearly due polls in a tight loop until it is";
    assert_eq!(millis(100), 1, "{rule}");
    assert_eq!(timeout_millis(Some(Duration::from_nanos(1))), 1, "{rule}");
    for limit in [Duration::from_millis(1 << 32), Duration::MAX] {
        assert_eq!(
            timeout_millis(Some(limit)),
            c_int::MAX,
            "{limit:?} does not fit in a `c_int`, and `as` wraps it: to zero, perhaps, or below"
        );
    }
}

pub fn epoll_wait_returns_only_what_the_kernel_wrote() {
    let scene = Scene::with_poller(1);
    let readers = [1, 2, 3].map(|id| scene.reader(id));
    readers.iter().for_each(|reader| reader.send_data());
    let mut buffer = [NO_EVENT; 8];
    let counts =
        [(); 3].map(|()| epoll_wait(scene.poller().as_fd(), &mut buffer[..2], NO_WAIT).len());
    let rule = "three events, through a buffer of two. The call's result says how many it wrote, \
                and the rest of the buffer is stale";
    assert_eq!(counts, [2, 1, 0], "{rule}");
    assert!(
        // SAFETY: the buffer began full of zeros.
        unsafe { buffer[2].assume_init() }.events == 0,
        "the kernel wrote past the end of the buffer"
    );
}

pub fn a_poll_waits_for_its_limit() {
    suspect("no event came, and the poll did not end at its limit");
    let scene = Scene::with_poller(1);
    let start = Instant::now();
    ready_gs(scene.poller(), Some(Duration::from_millis(5)));
    assert!(
        start.elapsed() >= Duration::from_millis(4),
        "a poll with a limit of 5 ms came straight back with nothing, so an idle M would spin"
    );
}

pub fn a_signal_ends_the_wait_with_no_events() {
    extern "C" fn ignore(_: c_int) {}
    // SAFETY: the handler does nothing.
    unsafe { libc::signal(libc::SIGUSR1, ignore as *const () as usize) };
    let scene = Scene::with_poller(1);
    let poller = scene.sched.netpoll.poller().clone();
    let waiter = thread::spawn(move || {
        panic_message(|| {
            let mut buffer = [NO_EVENT];
            let events = epoll_wait(poller.as_fd(), &mut buffer, None);
            assert!(events.is_empty(), "it returned an event");
        })
    });
    let what = "a signal had ended `epoll_wait`. To call it again would start the limit afresh";
    wait_until(what, || {
        // SAFETY: the thread has not been joined.
        unsafe { libc::pthread_kill(waiter.as_pthread_t(), libc::SIGUSR1) };
        waiter.is_finished()
    });
    let rule =
        "a signal makes the call return -1 with the error `Interrupted`, which is no failure";
    assert_eq!(waiter.join().unwrap(), None, "{rule}");
}

pub fn any_other_error_is_a_panic() {
    suspect("`epoll_wait` keeps trying a call that can only fail");
    let not_epoll = File::open("/dev/null").unwrap();
    let wait = || epoll_wait(not_epoll.as_fd(), &mut [NO_EVENT], NO_WAIT).len();
    assert!(
        panic_message(wait).is_some(),
        "the call failed with EINVAL. Passed off as no events, that leaves every socket unheard"
    );
}

pub fn one_poll_readies_every_g_whose_socket_has_data() {
    let scene = Scene::with_poller(1);
    let readers = Vec::from_iter((0..=BATCH).map(|id| scene.reader(id)));
    let talkers = &readers[1..];
    talkers.iter().for_each(|reader| reader.send_data());
    let gs = poll(&scene);
    let rule = "a whole `BATCH` of sockets have data, each with a reader, and one is silent";
    assert_eq!(gs.len(), BATCH, "{rule}");
    for (g, talker) in gs.into_iter().zip(talkers) {
        assert_eq!(g, talker.g, "{rule}");
        let rule = "the caller queues these Gs as they are, so each must have left `Waiting`";
        assert_eq!(g.status.load(Relaxed), Runnable, "{rule}");
    }
}

pub fn news_is_kept_where_nobody_waits() {
    let scene = Scene::with_poller(1);
    let reader = scene.reader(1);
    reader.desc.read.state.store(Nil, Relaxed);
    reader.send_data();
    assert!(poll(&scene).is_empty(), "no G was parked");
    let rule = "a reader may be just about to park, and the kernel will not say this again: a \
                side hears of I/O, by `netpollunblock`, whether or not a G is there";
    assert_eq!(reader.desc.read.state.load(Relaxed), Ready, "{rule}");
}

pub fn each_side_hears_only_its_own_news() {
    let scene = Scene::with_poller(1);
    let (mut socket, mut peer) = UnixStream::pair().unwrap();
    fill(&mut socket);
    let desc = scene.watch(socket.as_fd());
    let (reader, writer) = (scene.park_on(&desc.read, 1), scene.park_on(&desc.write, 2));
    peer.write_all(b"!").unwrap();
    let rule = "G1 reads and G2 writes. Data came (EPOLLIN), but there is still no room to write";
    assert_eq!(poll(&scene), [reader], "{rule}");

    socket.read_exact(&mut [0]).unwrap();
    scene.park_on(&desc.read, 1);
    peer.set_nonblocking(true).unwrap();
    while peer.read(&mut [0; 4096]).is_ok() {}
    let rule = "G1 reads and G2 writes. There is room to write (EPOLLOUT), but nothing to read";
    assert_eq!(poll(&scene), [writer], "{rule}");
}

pub fn one_event_can_ready_both_sides() {
    let scene = Scene::with_poller(1);
    let reader = scene.reader(1);
    let writer = scene.park_on(&reader.desc.write, 2);
    reader.send_data();
    let rule = "G1 reads and G2 writes. One event has both EPOLLIN and EPOLLOUT, and comes once";
    assert_eq!(poll(&scene), [reader.g, writer], "{rule}");
}

/// A pipe is the easy way to get each of these flags with no other beside it.
pub fn a_hang_up_or_an_error_wakes_both_sides() {
    let scene = Scene::with_poller(1);
    let wakes_both = |flag, ours: &dyn AsFd, theirs: Box<dyn AsFd>| {
        let desc = scene.watch(ours.as_fd());
        let gs = [scene.park_on(&desc.read, 1), scene.park_on(&desc.write, 2)];
        drop(theirs);
        assert_eq!(
            poll(&scene),
            gs,
            "G1 reads and G2 writes. The event has {flag} alone. Neither call would block now, \
             and no other event will come, so a G that is left parked sleeps for ever"
        );
    };
    let (output, input) = io::pipe().unwrap();
    wakes_both("EPOLLHUP", &output, Box::new(input));
    let (output, mut input) = io::pipe().unwrap();
    fill(&mut input);
    wakes_both("EPOLLERR", &input, Box::new(output));
}

pub fn an_interruption_is_left_for_the_poll_that_waits() {
    let scene = Scene::with_poller(1);
    for limit in [None, Some(Duration::from_secs(3600))] {
        scene.poller().interrupt();
        poll(&scene);
        assert!(
            scene.take_event(),
            "a poll with a limit of zero cleared the interruption. It was meant for the M that \
             waits in the poller, which now sleeps past its new timer"
        );
        suspect("an interruption must end a poll that waits, although it readies no G");
        ready_gs(scene.poller(), limit);
        assert!(
            !scene.take_event(),
            "a poll with the limit {limit:?} left the interruption standing, so no poll will ever \
             wait again: call `clear_interrupt`"
        );
    }
}

pub fn events_after_an_interruption_are_not_dropped() {
    let scene = Scene::with_poller(1);
    let reader = scene.reader(1);
    scene.poller().interrupt();
    reader.send_data();
    let rule = "the batch held an interruption and then a socket's event, which comes only once";
    assert_eq!(walk(&ready_gs(scene.poller(), None)), [reader.g], "{rule}");
}
