//! 8.8: each P's free stacks.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use behaviour::growable::{current_stack, let_the_others_end, run_to_the_end};
use harness::proptest::collection::vec;
use harness::proptest::sample::select;
use harness::rig::Rig;
use support::{P, Stack, getm, go_growable, growable};

use crate::stage::STEPS;
use crate::stage::stackcache::{CACHE_BYTES, cache_get, cache_put};

/// Never dropped, since the stacks that checks give it have no memory behind them.
fn a_p() -> &'static P {
    Rig::new(&STEPS, 1).leak().p(0)
}

fn numbered(number: usize, size: usize) -> Stack {
    Stack::new(number << 20..(number << 20) + size)
}

pub fn each_size_keeps_32_kib() {
    let p = a_p();
    for (kib, wanted) in [(2, 16), (4, 8), (8, 4), (16, 2), (32, 0), (64, 0)] {
        let kept = (1..=20).filter(|&it| cache_put(p, numbered(it, kib << 10)));
        assert_eq!(
            kept.count(),
            wanted,
            "how many stacks of {kib} KiB are kept: each of the four lists holds up to CACHE_BYTES"
        );
    }
}

#[derive(Clone, Copy, Debug)]
enum Op {
    Get(usize),
    Put(usize),
}

pub fn the_cache_matches_the_model() {
    let sizes = [2048, 4096, 8192, 16_384, 32_768];
    let ops = select([sizes.map(Op::Put), sizes.map(Op::Put), sizes.map(Op::Get)].concat());
    let rule = "Each small size has its own list, and the stack put in last comes out first.";
    harness::property(rule, vec(ops, 0..80), |ops| {
        let (p, mut model) = (a_p(), HashMap::<usize, Vec<Stack>>::new());
        for (number, op) in (1..).zip(ops) {
            let (Op::Get(size) | Op::Put(size)) = op;
            let list = model.entry(size).or_default();
            if let Op::Get(_) = op {
                assert_eq!(
                    cache_get(p, size),
                    list.pop(),
                    "what cache_get({size}) returns"
                );
                continue;
            }
            let stack = numbered(number, size);
            let has_room = size <= 16_384 && list.len() < CACHE_BYTES / size;
            assert_eq!(
                cache_put(p, stack),
                has_room,
                "whether {size} more bytes are kept"
            );
            list.extend(has_room.then_some(stack));
        }
    });
}

pub fn goroutines_reuse_a_cached_stack() {
    static BOTTOM: AtomicUsize = AtomicUsize::new(0);
    fn note_stack(_: usize, _: usize) -> usize {
        BOTTOM.swap(current_stack().lo(), SeqCst)
    }
    growable! { fn brief(x: word) { x = rust note_stack(0, 0); } }
    run_to_the_end(harness::runtime(&STEPS), || {
        for _ in 0..3 {
            go_growable(brief, [0]);
            let_the_others_end();
            let cached = getm().unwrap().p().stackcache.borrow()[0].clone();
            assert_eq!(
                cached.iter().map(|stack| stack.lo()).collect::<Vec<_>>(),
                [BOTTOM.load(SeqCst)],
                "goroutines that run in turn share one stack, which waits in the cache between them"
            );
        }
    });
}
