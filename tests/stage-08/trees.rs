//! 8.5 and 8.7: random call trees on a growable stack, against the same trees in plain Rust.

use std::sync::Mutex;

use behaviour::growable::{poisoning, run_to_the_end, wake_at_once};
use harness::proptest::collection::vec;
use harness::proptest::sample::select;
use harness::{property, suspect};
use support::{go_growable, growable};

use crate::stage::STEPS;

/// What the running function does next. Each is one bit, which `obey` tests.
#[derive(Clone, Copy, Debug)]
enum Op {
    Return = 0,
    /// Call a function with a small frame, whose result goes to a local of ours.
    Small = 1,
    /// The same, with a frame of 4 KB and its slots in another order.
    Large = 2,
    /// Call a small function whose result goes to our caller, past our frame.
    Past = 4,
    Yield = 8,
    Park = 16,
}

struct Run {
    /// The steps to come, the next one last.
    script: Vec<Op>,
    /// For each live frame, the number that it made from an address when it began.
    numbers: Vec<usize>,
    result: Option<usize>,
}

static RUN: Mutex<Run> = Mutex::new(Run {
    script: Vec::new(),
    numbers: Vec::new(),
    result: None,
});

fn next_op(_: usize, _: usize) -> usize {
    RUN.lock().unwrap().script.pop().unwrap_or(Op::Return) as usize
}

fn ops_left(_: usize, _: usize) -> usize {
    RUN.lock().unwrap().script.len()
}

fn remember(number: usize, _: usize) -> usize {
    RUN.lock().unwrap().numbers.push(number);
    0
}

fn compare(number: usize, _: usize) -> usize {
    let before = RUN.lock().unwrap().numbers.pop();
    assert_eq!(
        Some(number),
        before,
        "a move changed a word that only looks like an address"
    );
    0
}

fn publish(result: usize, _: usize) -> usize {
    RUN.lock().unwrap().result = Some(result);
    0
}

growable! {
    fn root() locals(result: word, here: pointer, left: word) {
        here = &result;
        left = rust ops_left(0, 0);
        while left {
            left = call small(here);
            left = rust ops_left(0, 0);
        }
        left = rust publish(result, 0);
    }

    fn small(out: pointer) locals(mine: word, here: pointer, number: word, unused: word) {
        here = &mine;
        number = here as word;
        unused = rust remember(number, 0);
        unused = call obey_all(here, out);
        unused = rust compare(number, 0);
        unused = call mix(out, mine);
    }

    fn large(mine: word, out: pointer) locals(unused: word, here: pointer) spare(490) {
        here = &mine;
        unused = call obey_all(here, out);
        unused = call mix(out, mine);
    }

    fn mix(out: pointer, value: word) locals(sum: word) {
        sum = *out;
        sum = sum * 31;
        sum = sum ^ value;
        sum = sum + 1;
        *out = sum;
    }

    fn obey_all(mine: pointer, above: pointer) locals(op: word) {
        op = rust next_op(0, 0);
        while op {
            op = call obey(op, mine, above);
            op = rust next_op(0, 0);
        }
    }

    fn obey(op: word, mine: pointer, above: pointer) locals(hit: word) {
        hit = op & 1;
        if hit { hit = call small(mine); }
        hit = op & 2;
        if hit { hit = call large(0xffff_ffff_ffff_fff1, mine); }
        hit = op & 4;
        if hit { hit = call small(above); }
        hit = op & 8;
        if hit { gosched; }
        hit = op & 16;
        if hit {
            hit = park wake_at_once(7);
            hit = call mix(mine, hit);
        }
    }
}

fn model_mix(out: &mut usize, value: usize) {
    *out = (out.wrapping_mul(31) ^ value).wrapping_add(1);
}

fn model(script: &mut Vec<Op>, mut mine: usize, out: &mut usize) {
    loop {
        match script.pop().unwrap_or(Op::Return) {
            Op::Return => return model_mix(out, mine),
            Op::Small => model(script, 0, &mut mine),
            Op::Large => model(script, 0xffff_ffff_ffff_fff1, &mut mine),
            Op::Past => model(script, 0, out),
            Op::Yield => {}
            Op::Park => model_mix(&mut mine, 7),
        }
    }
}

fn compare_with_the_model(shrink: bool) {
    use Op::{Large, Park, Past, Return, Small, Yield};
    let ops = select(
        &[
            Return, Return, Return, Small, Small, Large, Past, Yield, Park, Park,
        ][..],
    );
    harness::allow_seconds(10);
    suspect("a pointer that a move missed, or a new stack too small for its frames");
    let rule = "A call tree gives the same result however often its stack moves.";
    property(rule, vec(ops, 0..120), move |script| {
        let mut script: Vec<_> = script.into_iter().rev().collect();
        *RUN.lock().unwrap() = Run {
            script: script.clone(),
            numbers: Vec::new(),
            result: None,
        };
        let runtime = poisoning(&STEPS).configure(|config| config.shrink_stacks = shrink);
        run_to_the_end(runtime, || go_growable(root, []));
        let mut wanted = 0;
        while !script.is_empty() {
            model(&mut script, 0, &mut wanted);
        }
        let result = RUN.lock().unwrap().result;
        assert_eq!(result, Some(wanted), "the result that the frames passed up");
    });
}

pub fn call_trees_match_the_model() {
    compare_with_the_model(false);
}

pub fn shrinking_call_trees_match_the_model() {
    compare_with_the_model(true);
}
