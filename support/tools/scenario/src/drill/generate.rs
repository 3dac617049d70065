//! Random scenarios that are short enough to work out on paper.
//!
//! Each is built as a sequence of meetings, with a channel for each meeting. So it finishes in any
//! order of scheduling. Practice history names a drill by its seed: keep what every seed gives.

use fastrand::Rng;
use scenario::{Op, Scenario, Statement};

use super::{MAIN, Number};

/// The rule that a drill is built around.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Theme {
    Spawning,
    Meeting,
    Buffer,
    Closing,
    Queueing,
    Yielding,
}

impl Theme {
    /// Seeds take turns at the themes, the plainest first.
    pub fn of(seed: u64) -> Self {
        use Theme::*;
        let all = [Yielding, Spawning, Meeting, Buffer, Closing, Queueing];
        all[(seed % all.len() as u64) as usize]
    }
}

/// A scenario in which each goroutine has a body of its own, and logs only that body's number.
pub fn generate(theme: Theme, random: &mut Rng) -> Scenario {
    let is_spawning = theme == Theme::Spawning;
    let nests = is_spawning || random.u8(..4) == 0;
    let count = random.u8(if is_spawning { 4..=6 } else { 3..=4 }).into();
    let mut drill = Scenario {
        // From here a drill ends long before the 61 check, which keeps its explanation plain.
        phase: 1,
        capacities: Vec::new(),
        bodies: vec![Vec::new(); 1 + count],
        main: MAIN,
    };
    push(&mut drill, MAIN, Op::Add { group: 0, count });
    // Children come straight after their parents, so the source reads 1, 2, 3 from the top.
    let mut parents = vec![MAIN];
    for body in 1..=count {
        let deepest = parents.len().min(2);
        parents.truncate(if nests { random.usize(1..=deepest) } else { 1 });
        let parent = parents[parents.len() - 1];
        push(&mut drill, parent, Op::Go { body, count: 1 });
        if random.u8(..3) == 0 {
            push(&mut drill, body, say(body));
        }
        parents.push(body);
    }
    add_meeting(&mut drill, theme, random);
    if !is_spawning && random.bool() {
        add_meeting(&mut drill, Theme::Meeting, random);
    }
    for g in 1..=count {
        if !drill.bodies[g].iter().any(|it| it.op == say(g)) {
            push(&mut drill, g, say(g));
        }
        push(&mut drill, g, Op::Done(0));
    }
    push(&mut drill, MAIN, Op::Wait(0));
    drill
}

fn say(g: Number) -> Op {
    Op::Log(g.to_string())
}

/// Adds `op` to a body, unless the goroutine would say its number twice in a row.
fn push(drill: &mut Scenario, g: Number, op: Op) {
    let body = &mut drill.bodies[g];
    if op != say(g) || body.last().is_none_or(|last| last.op != op) {
        body.push(Statement { line: 0, op });
    }
}

/// Picks some goroutines, and has each do its part in `theme` and then say its number.
fn add_meeting(drill: &mut Scenario, theme: Theme, random: &mut Rng) {
    use Op::*;
    let mut goroutines = Vec::from_iter(0..drill.bodies.len());
    random.shuffle(&mut goroutines);
    let (c, first) = (drill.capacities.len(), goroutines[0]);
    let parts: &[&[Op]] = match theme {
        Theme::Spawning => &[&[]],
        // The 61 check can undo one yield, but not two in a row.
        Theme::Yielding => &[&[Gosched, Gosched]],
        Theme::Meeting => &[&[Send(c)], &[Recv(c)]],
        Theme::Buffer => &[&[Send(c), say(first), Send(c)], &[Recv(c), Recv(c)]],
        Theme::Closing => &[&[Close(c)], &[Recv(c)], &[Recv(c)]],
        Theme::Queueing => &[&[Recv(c), Recv(c)], &[Send(c)], &[Send(c)]],
    };
    if parts.len() > 1 {
        drill.capacities.push(usize::from(theme == Theme::Buffer));
    }
    for (&g, part) in goroutines.iter().zip(parts) {
        part.iter().for_each(|op| push(drill, g, op.clone()));
        push(drill, g, say(g));
    }
}
