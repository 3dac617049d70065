//! 7.7: rewriting an interrupted context, on x86-64.

use std::arch::asm;
use std::hint::black_box;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{array, mem};

use harness::{allow_seconds, runtime, skip, suspect};
use libc::{REG_RIP, REG_RSP, ucontext_t};
use support::os::inject::{RED_ZONE, async_preempt, stack_needed};
use support::{Chan, Injection, Nanos, Stack, getg, go, gosched, preemptible, stats};

use super::scene::Scene;
use crate::stage::STEPS;
use crate::stage::inject::inject_call;

const INTERRUPTED_AT: i64 = 0x1234_5678;
const WORDS: usize = 4096;

/// All that `inject_call` can change. Addresses count from the bottom of the stack.
#[derive(Debug, PartialEq)]
struct Effect {
    rsp: isize,
    rip: i64,
    injection: Injection,
    written: Vec<(isize, i64)>,
}

fn inject_at(rsp: isize) -> Effect {
    let scene = Scene::new(1);
    // The stack is the middle third, so that a stray write lands where it can be seen.
    let mut memory = vec![0_i64; 3 * WORDS];
    let lo = memory.as_mut_ptr().expose_provenance() + 8 * WORDS;
    scene.g.stack.set(Some(Stack::new(lo..lo + 8 * WORDS)));
    scene.g.injection.store(Injection::Armed, SeqCst);
    // SAFETY: all zeros is a valid context.
    let mut context: ucontext_t = unsafe { mem::zeroed() };
    context.uc_mcontext.gregs[REG_RSP as usize] = lo as i64 + rsp as i64;
    context.uc_mcontext.gregs[REG_RIP as usize] = INTERRUPTED_AT;
    inject_call(scene.g, &mut context);
    scene.g.stack.set(None);
    let words = (-8 * WORDS as isize..).step_by(8).zip(memory);
    Effect {
        rsp: (context.uc_mcontext.gregs[REG_RSP as usize] - lo as i64) as isize,
        rip: context.uc_mcontext.gregs[REG_RIP as usize],
        injection: scene.g.injection.load(SeqCst),
        written: words.filter(|&(_, word)| word != 0).collect(),
    }
}

pub fn fakes_a_call_below_the_red_zone() {
    for before in [20_000, 20_008, stack_needed() as isize] {
        let effect = inject_at(before);
        let rsp = before - RED_ZONE as isize - 8;
        assert_eq!(
            effect.rsp, rsp,
            "rsp was {before} bytes above the bottom of the stack, and must go down by the red zone and one word"
        );
        let written = [(rsp, INTERRUPTED_AT)];
        assert_eq!(
            effect.written, written,
            "that word holds the interrupted rip"
        );
        let target = async_preempt as *const () as i64;
        assert_eq!(effect.rip, target, "the thread resumes in async_preempt");
        let injection = effect.injection;
        assert_eq!(
            injection,
            Injection::Firing,
            "a second signal must not inject"
        );
    }
}

pub fn declines_without_room_on_the_goroutines_stack() {
    for (rsp, why) in [
        (stack_needed() as isize - 8, "there is too little room"),
        (-64, "rsp is below the G's stack"),
        (8 * WORDS as isize + 1024, "rsp is above the G's stack"),
    ] {
        let untouched = Effect {
            rsp,
            rip: INTERRUPTED_AT,
            injection: Injection::Armed,
            written: Vec::new(),
        };
        assert_eq!(inject_at(rsp), untouched, "nothing changes when {why}");
    }
}

/// Runs `main` on one P with a short slice, by a clock that moves only when [`tick`] is called.
/// So a goroutine that is merely waiting for a core does not use up its slice.
fn run_with_injection<T: Send + 'static>(main: impl FnOnce() -> T + Send + 'static) -> T {
    if !is_x86_feature_detected!("xsave") {
        skip("this processor has no xsave");
    }
    allow_seconds(30);
    suspect("inject_call does not make the goroutine call async_preempt and come back");
    let runtime = runtime(&STEPS).preempt(true);
    let runtime = runtime.configure(|config| config.clock = || Nanos(CLOCK.load(SeqCst)));
    // SAFETY: no goroutine here uses a thread-local.
    unsafe { runtime.time_slice(Duration::from_micros(50)).run(main) }
}

static CLOCK: AtomicU64 = AtomicU64::new(0);
static STARTED: AtomicUsize = AtomicUsize::new(0);
static STOP: AtomicUsize = AtomicUsize::new(0);

fn tick() {
    CLOCK.fetch_add(100, SeqCst);
}

/// 32 vectors of 64 bytes, then the red zone, then six general registers and the carry flag.
type Registers = [u64; 256 + 16 + 7];

/// Loads the registers from `$state`, spins until [`STOP`] with no instruction that changes a flag,
/// and stores them back.
macro_rules! hold {
    ($state:ident, $mov:literal, $vector:literal, $numbers:literal) => {
        asm!(
            concat!(".irp n,", $numbers),
            concat!($mov, " ", $vector, r"\n, [rdi + 64 * \n]"),
            ".endr",
            ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            r"mov rax, [rdi + 2048 + 8 * \n]",
            r"mov [rsp - 128 + 8 * \n], rax",
            ".endr",
            ".irp n,8,9,10,11,12,13",
            r"mov r\n, [rdi + 2112 + 8 * \n]",
            ".endr",
            "bt qword ptr [rdi + 2224], 0",
            // The same as `tick`, then a look at STOP.
            "2: mov rax, [rdx]", "lea rax, [rax + 100]", "mov [rdx], rax",
            "mov rcx, [rsi]", "jrcxz 2b",
            "setc byte ptr [rdi + 2224]",
            ".irp n,8,9,10,11,12,13",
            r"mov [rdi + 2112 + 8 * \n], r\n",
            ".endr",
            ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            r"mov rax, [rsp - 128 + 8 * \n]",
            r"mov [rdi + 2048 + 8 * \n], rax",
            ".endr",
            concat!(".irp n,", $numbers),
            concat!($mov, r" [rdi + 64 * \n], ", $vector, r"\n"),
            ".endr",
            in("rdi") $state.as_mut_ptr(), in("rsi") STOP.as_ptr(), in("rdx") CLOCK.as_ptr(),
            out("r12") _, out("r13") _, clobber_abi("C"),
        )
    };
}

/// What the widest registers that this processor has hold, after being preempted many times.
fn after_holding(mut state: Registers) -> Registers {
    let avx512 = is_x86_feature_detected!("avx512f");
    let avx = is_x86_feature_detected!("avx");
    STARTED.fetch_add(1, SeqCst);
    // SAFETY: the code touches only `state`, two atomics, its red zone and the registers that it
    // declares, and uses only instructions that the processor has.
    unsafe {
        preemptible(|| match (avx512, avx) {
            (true, _) => hold!(
                state,
                "vmovups",
                "zmm",
                "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
            ),
            (_, true) => hold!(
                state,
                "vmovups",
                "ymm",
                "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
            ),
            _ => hold!(
                state,
                "movups",
                "xmm",
                "0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15"
            ),
        });
    }
    state
}

/// Guards against an incomplete asynchronous context: half a vector saved, the flags forgotten, or
/// the red zone overwritten.
pub fn registers_flags_and_red_zone_survive() {
    let pattern = |owner: u64| -> Registers {
        let mut state: Registers = array::from_fn(|word| (owner + 1) << 32 | word as u64);
        state[state.len() - 1] = owner % 2;
        state
    };
    let held = run_with_injection(move || {
        let results = Chan::new(3);
        for owner in 0..3 {
            let results = results.clone();
            go(move || {
                results
                    .send((owner, after_holding(pattern(owner))))
                    .unwrap()
            });
        }
        while STARTED.load(SeqCst) < 3 {
            gosched();
        }
        (0..20).for_each(|_| gosched());
        STOP.store(1, SeqCst);
        Vec::from_iter(results.iter().take(3))
    });
    for (owner, state) in held {
        for (word, (got, expected)) in state.into_iter().zip(pattern(owner)).enumerate() {
            let part = match word {
                0..256 => "a vector register",
                256..272 => "the red zone",
                272..278 => "a general register",
                _ => "the carry flag",
            };
            assert_eq!(got, expected, "preemption must not change {part}");
        }
    }
}

pub fn a_thousand_loops_share_a_thread() {
    const LOOPS: usize = 1000;
    let stats = run_with_injection(|| {
        for _ in 0..LOOPS {
            // SAFETY: the loop only counts.
            go(|| unsafe {
                preemptible(|| {
                    STARTED.fetch_add(1, SeqCst);
                    while STARTED.load(SeqCst) < LOOPS {
                        tick();
                    }
                })
            });
        }
        while STARTED.load(SeqCst) < LOOPS {
            gosched();
        }
        stats()
    });
    // m0 and sysmon are all that it takes. But a page fault that sleeps looks like any other
    // blocked thread, and rightly gets a spare one.
    assert!(
        stats.threads <= 8,
        "{LOOPS} loops were in progress at once, and should need no thread each: {stats:?}"
    );
}

/// Guards against waiting for ever for an injected call that `inject_call` will always decline.
pub fn a_loop_with_no_room_for_a_call_loses_its_p() {
    fn spin_near_the_bottom(stack: Stack) {
        let frame = black_box([0_u8; 256]);
        if frame.as_ptr().addr() - stack.lo() >= stack_needed() {
            spin_near_the_bottom(stack);
        } else {
            STARTED.store(1, SeqCst);
            // SAFETY: the loop only counts.
            unsafe {
                preemptible(|| {
                    while STOP.load(SeqCst) == 0 {
                        tick();
                    }
                })
            }
        }
        black_box(&frame);
    }
    run_with_injection(|| {
        suspect("inject_call does not leave the goroutine alone when there is too little room");
        go(|| spin_near_the_bottom(getg().unwrap().stack.get().unwrap()));
        while STARTED.load(SeqCst) == 0 {
            gosched();
        }
        STOP.store(1, SeqCst);
    });
}
