//! A deep recursion on 2 KiB: with a fixed stack, with a growable one, and by guessing.

use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use behaviour::growable::{let_the_others_end, moves, poisoning, run_to_the_end};
use support::os::memory;
use support::{M, Next, Stack, Steps, go, go_growable, growable};

use super::guessing;
use crate::stage::context::{gostart, gostartcall};
use crate::stage::previous;

const DEPTH: usize = 1_000_000;

static RESULT: AtomicUsize = AtomicUsize::new(0);

pub fn deep_recursion_on_2_kib(steps: &'static Steps) {
    harness::allow_seconds(20);
    if harness::stage_number() < 8 {
        return on_a_fixed_stack();
    }
    print_task(DEPTH);
    on_a_growable_stack(steps);
    println!("\nNow ordinary Rust, which has no stack maps. copystack is told to guess:");
    println!("any word that holds an address in the old stack is taken for a pointer.");
    guessing_right();
    guessing_wrong();
}

fn print_task(depth: usize) {
    println!("Adding 1 to {depth}, with a frame for each number, starting on a 2 KiB stack.");
}

#[inline(never)]
fn sum_in_rust(n: usize, out: &mut usize) {
    guessing::prologue();
    let mut below = 0;
    if n > 0 {
        sum_in_rust(n - 1, black_box(&mut below));
    }
    *out = below + n;
}

fn sum_and_publish(depth: usize) {
    let mut total = 0;
    sum_in_rust(depth, &mut total);
    publish(total, 0);
}

fn publish(result: usize, _: usize) -> usize {
    RESULT.swap(result, SeqCst)
}

fn on_a_fixed_stack() {
    /// Gives each goroutine but the main one 2 KiB, above a guard page.
    fn execute(m: &M, next: Next) {
        if next.g.stack.get().is_none() && next.g.goid().0 > 1 {
            let page = memory::page_size();
            let start = memory::map(2 * page).expect("two pages").start;
            let stack = Stack::new(start + page..start + page + 2048);
            next.g.stack.set(Some(stack));
            // SAFETY: the pages are new, and the G is ours and has not run.
            unsafe {
                memory::guard_page(start).expect("a guard page");
                *next.g.sched.get() = gostartcall(stack, gostart);
            }
        }
        (previous::STEPS.execute)(m, next);
    }
    let runtime = harness::runtime(&Steps {
        execute,
        ..previous::STEPS
    });
    run_to_the_end(runtime, || {
        for depth in [4, DEPTH] {
            print_task(depth);
            go(move || sum_and_publish(depth));
            let_the_others_end();
            println!("The sum is {}.", RESULT.load(SeqCst));
        }
    });
}

// ANCHOR: sum
growable! {
    fn sum(n: word, out: pointer) locals(below: word, here: pointer, less: word) {
        if n {
            less = n - 1;
            here = &below;
            less = call sum(less, here);
        }
        below = below + n;
        *out = below;
    }

    fn start(n: word) locals(total: word, here: pointer) {
        here = &total;
        n = call sum(n, here);
        n = rust publish(total, 0);
    }
}
// ANCHOR_END: sum

fn on_a_growable_stack(steps: &'static Steps) {
    let trace = harness::trace(1000);
    run_to_the_end(poisoning(steps).trace(&trace), || {
        go_growable(start, [DEPTH])
    });
    let sizes = moves(&trace);
    print_sum(sizes.len(), sizes.last().copied().unwrap_or(2048));
}

fn print_sum(moves: usize, size: usize) {
    let total = RESULT.swap(0, SeqCst);
    let verdict = if total == DEPTH * (DEPTH + 1) / 2 {
        "right"
    } else {
        "WRONG"
    };
    let mib = size >> 20;
    println!(
        "The sum is {total}, which is {verdict}. The stack moved {moves} times, to {mib} MiB."
    );
}

fn guessing_right() {
    println!("\n1. The same recursion.");
    let first = guessing::first_stack();
    let last = guessing::run(first, || sum_and_publish(DEPTH));
    print_sum((last.size() / first.size()).ilog2() as usize, last.size());
}

/// Safe Rust that never changes `balance`.
#[inline(never)]
fn keep(mut balance: usize) -> usize {
    black_box(&mut balance);
    sum_in_rust(100, &mut 0);
    *black_box(&mut balance)
}

fn guessing_wrong() {
    println!("\n2. A function that is given a number, makes some calls, and returns the number.");
    let first = guessing::first_stack();
    // Any hash, count or price might be this number. We only make sure of the coincidence.
    let balance = first.hi() - 1000;
    let last = guessing::run(first, move || _ = publish(keep(balance), 0));
    let after = RESULT.load(SeqCst);
    for (label, word, stack) in [("Given   ", balance, first), ("Returned", after, last)] {
        let (lo, hi) = (stack.lo(), stack.hi());
        println!("{label} {word} = {word:#x}, on the stack {lo:#x}..{hi:#x}");
    }
    if after != balance {
        println!("The number looked like a pointer, so it was adjusted. Nothing crashed.");
    }
}
