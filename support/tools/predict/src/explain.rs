//! A run's trace, told a turn at a time.

use std::collections::{HashMap, VecDeque};
use std::mem;

use practice::prediction::Turn;
use support::trace::Event;
use support::{Goid, Source};

use crate::program::{MAIN, Number, Op, channel_name};
use crate::run::Step;

/// The queues, as the trace implies them. Each `Run` event checks them against the real ones.
#[derive(Default)]
struct Queues {
    runnext: Option<Number>,
    ring: VecDeque<Number>,
    global: VecDeque<Number>,
}

#[derive(Default)]
struct Narrator {
    numbers: HashMap<Goid, Number>,
    queues: Queues,
    /// Who has the P, and where it was found.
    opening: String,
    deeds: Vec<String>,
    turns: Vec<Turn>,
}

/// One turn for each time that a goroutine got the P.
pub fn explain(steps: &[Step]) -> Vec<Turn> {
    let mut narrator = Narrator {
        opening: "main has the P".into(),
        ..Narrator::default()
    };
    for step in steps {
        narrator.deeds.extend(deed(step));
        for &event in &step.events {
            narrator.hear(step, event);
        }
    }
    narrator.deeds.push("prints the slice".into());
    narrator.end_turn();
    narrator.turns
}

fn name(g: Number) -> String {
    if g == MAIN {
        "main".into()
    } else {
        format!("g{g}")
    }
}

fn deed(step: &Step) -> Option<String> {
    let parks = step
        .events
        .iter()
        .any(|it| matches!(it, Event::Park { .. }));
    Some(match step.op {
        Op::Say => format!("says {}", step.g),
        Op::Go(child) => format!("starts {}", name(child)),
        Op::Gosched => "yields to the global queue".into(),
        Op::Send(c) if parks => format!("parks until it can send on {}", channel_name(c)),
        Op::Send(c) => format!("sends on {}", channel_name(c)),
        Op::Receive(c) if parks => format!("parks until it can receive from {}", channel_name(c)),
        Op::Receive(c) => format!("receives from {}", channel_name(c)),
        Op::Close(c) => format!("closes {}", channel_name(c)),
        Op::Wait if parks => "parks in Wait".into(),
        Op::Wait | Op::Done => return None,
    })
}

impl Narrator {
    fn hear(&mut self, step: &Step, event: Event) {
        match (event, step.op) {
            (Event::Spawn { g }, Op::Go(child)) => {
                self.numbers.insert(g, child);
                self.put_next(child);
            }
            (Event::Ready { g }, op) => {
                let g = self.number(g);
                let how = if op == Op::Done {
                    " with the last Done"
                } else {
                    ""
                };
                self.deeds.push(format!("wakes {}{how}", name(g)));
                self.put_next(g);
            }
            (Event::Yield, _) => self.queues.global.push_back(step.g),
            (Event::Exit, _) => self.deeds.push("ends".into()),
            (Event::Run { g, from }, _) => {
                self.end_turn();
                let g = self.number(g);
                let (found, place) = self.queues.take(from);
                assert_eq!(found, Some(g), "the explanation disagrees with the runtime");
                self.opening = format!("{} comes from {place}", name(g));
            }
            _ => {}
        }
    }

    /// Only the main goroutine was there before the program began.
    fn number(&self, g: Goid) -> Number {
        self.numbers.get(&g).copied().unwrap_or(MAIN)
    }

    fn put_next(&mut self, g: Number) {
        if let Some(old) = self.queues.runnext.replace(g) {
            self.queues.ring.push_back(old);
            let deed = self.deeds.last_mut().expect("it started or woke `g`");
            *deed += &format!(" (pushing {} to the ring)", name(old));
        }
    }

    fn end_turn(&mut self) {
        let mut deeds = mem::take(&mut self.deeds);
        let last = deeds.pop().expect("a turn ends with a deed");
        let deeds = if deeds.is_empty() {
            last
        } else {
            format!("{} and {last}", deeds.join(", "))
        };
        self.turns.push(Turn {
            story: format!("{}. It {deeds}.", self.opening),
            queues: self.queues.describe(),
        });
    }
}

impl Queues {
    fn take(&mut self, from: Source) -> (Option<Number>, &'static str) {
        match from {
            Source::Runnext => (self.runnext.take(), "runnext"),
            Source::Ring => (self.ring.pop_front(), "the head of the ring"),
            Source::Fairness => (self.global.pop_front(), "the global queue, by the 61 check"),
            Source::Global => {
                let first = self.global.pop_front();
                self.ring.append(&mut self.global);
                (first, "the global queue, as the P has nothing else")
            }
            other => unreachable!("one P without system calls found a G in {other:?}"),
        }
    }

    fn describe(&self) -> String {
        let queues = [
            ("runnext", Vec::from_iter(self.runnext)),
            ("ring", self.ring.clone().into()),
            ("global", self.global.clone().into()),
        ];
        let describe = |(label, gs): (&str, Vec<Number>)| {
            format!(
                "{label} [{}]",
                Vec::from_iter(gs.into_iter().map(name)).join(" ")
            )
        };
        queues.map(describe).join(", ")
    }
}
