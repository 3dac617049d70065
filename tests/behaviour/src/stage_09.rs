//! What stage 09 promises, and later stages must keep.

mod context;
mod mutex;
mod net;
mod net_faults;
mod poller;
mod select;
mod time;

use std::io::{Read, Write};
use std::time::Duration;

use support::net::{TcpListener, TcpStream};
use support::sync::Relaxed;
use support::{Chan, GStatus, InRuntime, Sched, go, gosched};

use super::Behaviour;
use {context::*, mutex::*, net::*, net_faults::*, poller::*, select::*, time::*};

pub(super) fn behaviours() -> Vec<Behaviour> {
    [
        holds!(9.., also_preempted:
            sleepers_wake_no_sooner_than_asked_and_hold_no_thread,
            a_timer_fires_while_the_only_p_is_in_a_syscall,
            many_selectors_pass_each_value_once,
            a_mutex_admits_one_goroutine_at_a_time,
            a_deadline_ends_a_context_and_its_children,
            threads_do_not_grow_with_connections,
            short_writes_lose_nothing,
            a_close_ends_every_wait,
        ),
        holds!(9..:
            an_earlier_timer_interrupts_the_poller,
            an_idle_p_runs_a_busy_ps_timer,
            every_p_joins_in_when_the_poller_wakes_goroutines,
            sysmon_polls_when_no_p_has_time_to,
            a_stopped_or_reset_timer_delivers_nothing_stale,
            a_ticker_drops_missed_ticks_and_keeps_its_beat,
            stopped_timers_do_not_pile_up,
            select_picks_evenly_among_ready_arms,
            select_may_name_one_channel_twice,
            select_sees_closed_channels,
            a_mutex_does_not_starve_a_waiter,
            cancelling_spreads_down_and_never_up,
            data_and_the_end_of_the_stream_may_arrive_together,
            calls_time_out_and_the_socket_still_works,
            a_connect_may_be_refused_or_time_out,
            spurious_readiness_is_harmless,
            a_signal_in_the_poller_is_harmless,
            a_peers_reset_is_an_error,
            a_reused_descriptor_hears_nothing_of_the_old_socket,
            running_out_of_descriptors_names_the_limit,
        ),
        holds!(10..: a_locked_goroutine_can_wait_for_a_socket),
    ]
    .concat()
}

const MOMENT: Duration = Duration::from_millis(2);
/// A timer this long never fires during a check.
const HOUR: Duration = Duration::from_secs(3600);

/// The calling goroutine's runtime.
fn sched() -> &'static Sched {
    InRuntime::enter().m().sched
}

/// Yields until `count` goroutines are parked.
fn until_parked(count: usize) {
    let parked = || {
        let rt = InRuntime::enter();
        let statuses = rt.m().sched.allgs().map(|g| g.status.load(Relaxed));
        statuses.filter(|&it| it == GStatus::Waiting).count()
    };
    while parked() < count {
        gosched();
    }
}

/// Starts a goroutine, and returns a function that waits for its result.
fn start<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> impl FnOnce() -> T {
    let result = Chan::new(1);
    let sender = result.clone();
    go(move || sender.send(work()).expect("nobody closes it"));
    move || result.recv().expect("nobody closes it")
}

fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").expect("a port on loopback")
}

/// Both ends of a new connection to `listener`: the client's, then the server's.
fn connect(listener: &TcpListener) -> (TcpStream, TcpStream) {
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (client, listener.accept().unwrap().0)
}

fn send_byte(mut stream: &TcpStream, byte: u8) {
    stream.write_all(&[byte]).unwrap();
}

/// Reads one byte into a larger buffer, so that the read is a short one, as most real ones are.
fn read_byte(mut stream: &TcpStream) -> std::io::Result<u8> {
    let mut buffer = [0; 8];
    assert_eq!(stream.read(&mut buffer)?, 1, "one byte was sent");
    Ok(buffer[0])
}
