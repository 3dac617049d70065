//! Running a program on the reference, with one P and a trace.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use gmp::{Chan, Runtime, Trace, WaitGroup};
use support::InRuntime;
use support::trace::Event;

use crate::program::{MAIN, Number, Op, Program};

/// Far more than a program of this size makes.
const EVENTS_KEPT: usize = 10_000;

/// An operation that a goroutine began, and all that the scheduler did until the next one.
pub struct Step {
    pub g: Number,
    pub op: Op,
    pub events: Vec<Event>,
}

impl Step {
    /// How many goroutines it woke.
    pub fn wakes(&self) -> usize {
        self.events
            .iter()
            .filter(|it| matches!(it, Event::Ready { .. }))
            .count()
    }
}

struct World {
    program: Program,
    channels: Vec<Chan<()>>,
    group: WaitGroup,
    trace: Trace,
    /// Each operation, with the length of the trace as it began.
    begun: Mutex<Vec<(Number, Op, usize)>>,
}

/// Runs `program`, starting with the P's `schedtick` at `tick`.
pub fn run(program: &Program, tick: u32) -> Vec<Step> {
    let trace = Trace::new(EVENTS_KEPT);
    let runtime = Runtime::new().procs(1).preempt(false).trace(&trace);
    let program = program.clone();
    let main = move || {
        let world = Arc::new(World {
            channels: program.capacities.iter().copied().map(Chan::new).collect(),
            group: WaitGroup::new(),
            begun: Mutex::default(),
            program,
            trace,
        });
        world.group.add(world.program.bodies.len() - 1);
        set_schedtick(tick);
        world.play(MAIN);
        world.steps()
    };
    // SAFETY: no goroutine uses a thread-local.
    unsafe { runtime.run(main) }
}

/// The numbers that were said, in order.
pub fn said(steps: &[Step]) -> Vec<Number> {
    steps
        .iter()
        .filter(|it| it.op == Op::Say)
        .map(|it| it.g)
        .collect()
}

fn set_schedtick(tick: u32) {
    let rt = InRuntime::enter();
    // Relaxed: only the P's owner, which is this thread, acts on it.
    rt.m().p().schedtick.store(tick, Relaxed);
}

impl World {
    fn play(self: &Arc<Self>, g: Number) {
        for &op in &self.program.bodies[usize::from(g)] {
            let at = self.trace.records().len();
            self.begun.lock().unwrap().push((g, op, at));
            match op {
                Op::Say => {}
                Op::Go(child) => {
                    let world = Arc::clone(self);
                    gmp::go(move || world.play(child));
                }
                Op::Gosched => gmp::gosched(),
                Op::Send(c) => self.channels[c].send(()).expect("nobody closes it"),
                Op::Receive(c) => _ = self.channels[c].recv(),
                Op::Close(c) => self.channels[c].close(),
                Op::Done => self.group.done(),
                Op::Wait => self.group.wait(),
            }
        }
    }

    fn steps(&self) -> Vec<Step> {
        let records = self.trace.records();
        let begun = self.begun.lock().unwrap();
        let ends = begun.iter().skip(1).map(|it| it.2).chain([records.len()]);
        let step = |(&(g, op, start), end): (&(Number, Op, usize), usize)| Step {
            g,
            op,
            events: records[start..end].iter().map(|it| it.event).collect(),
        };
        begun.iter().zip(ends).map(step).collect()
    }
}
