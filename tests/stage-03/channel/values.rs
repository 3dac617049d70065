//! Values other than numbers, and what a waiting goroutine looks like from outside.

use std::sync::Arc;

use harness::Log;
use support::{WaitReason, dump};

use super::scene::{on_one_p, start};
use super::{Call, Channel};

pub fn a_goroutine_that_waits_is_parked_and_says_why() {
    for (call, reason) in [
        (Call::Send(1), WaitReason::ChanSend),
        (Call::Recv, WaitReason::ChanReceive),
    ] {
        let goroutines = on_one_p(move || {
            let channel = Arc::new(Channel::new(0));
            start(&channel, move |it, rt| _ = call.make(it, rt));
            dump()
        });
        assert!(
            goroutines.contains(&format!("[{reason}]")),
            "{call:?} with no partner parks for WaitReason::{reason:?}, which a dump shows as \
             [{reason}]. This dump has no such goroutine:\n\n{goroutines}"
        );
    }
}

pub fn values_of_no_size_fill_the_buffer_too() {
    static LOG: Log = Log::new();
    on_one_p(|| {
        start(&Arc::new(Channel::new(2)), |channel, rt| {
            for _ in 0..3 {
                channel.send(rt, ()).expect("the channel is open");
                LOG.push("sent");
            }
        });
    });
    assert_eq!(
        LOG.read(),
        "sent sent",
        "a Channel<()> of capacity 2 takes two values, and the third waits. A collection's own \
         `capacity()` may be more than was asked for"
    );
}

static DROPPED: Log = Log::new();

/// A value that says when it is dropped.
struct Noisy(&'static str);

impl Drop for Noisy {
    fn drop(&mut self) {
        DROPPED.push(self.0);
    }
}

pub fn every_value_is_dropped_exactly_once() {
    on_one_p(|| {
        let channel = Arc::new(Channel::new(1));
        let send = |name| start(&channel, move |it, rt| drop(it.send(rt, Noisy(name))));
        let recv = || start(&channel, |it, rt| drop(it.recv(rt)));
        recv();
        for name in [
            "handed-over",
            "buffered",
            "waited",
            "left-behind",
            "given-back",
        ] {
            send(name);
        }
        recv();
        recv();
        start(&channel, |it, rt| it.close(rt));
        send("too-late");
    });
    assert_eq!(
        DROPPED.read(),
        "handed-over buffered waited given-back too-late left-behind",
        "each value is dropped once: by its receiver, by the sender that got it back, or with the \
         channel.\nThese are the values that were dropped, each named for what happened to it"
    );
}
