//! Working out how much a scenario will do, without running it.
//!
//! The format has no conditions, so the counts are exact. (A `drain` counts once: each further
//! value that it receives was counted as a `send`.)

use crate::{Error, Op, Scenario, Statement, limits};

/// What one run of a body does itself, leaving out the goroutines that it starts.
#[derive(Default)]
struct OwnWork {
    operations: u64,
    spawns: Vec<Spawn>,
}

struct Spawn {
    line: usize,
    body: usize,
    times: u64,
}

impl OwnWork {
    /// Adds `block`, run `times` times.
    fn add(&mut self, block: &[Statement], times: u64) {
        for &Statement { line, ref op } in block {
            let turns = match op {
                Op::Go { count, .. } | Op::Repeat { count, .. } => {
                    times.saturating_mul(*count as u64)
                }
                _ => 0,
            };
            self.operations = self.operations.saturating_add(times).saturating_add(turns);
            match *op {
                Op::Go { body, .. } if turns > 0 => self.spawns.push(Spawn {
                    line,
                    body,
                    times: turns,
                }),
                Op::Repeat { ref block, .. } => self.add(block, turns),
                _ => {}
            }
        }
    }
}

/// What one run of a body causes, with all its descendants.
#[derive(Clone, Copy)]
struct Cost {
    operations: u64,
    goroutines: u64,
}

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    InProgress,
    Done(Cost),
}

struct Estimator<'a> {
    scenario: &'a Scenario,
    names: &'a [&'a str],
    visits: Vec<Visit>,
}

/// Refuses a scenario that would never end, or would go past a limit.
pub fn check(scenario: &Scenario, names: &[&str]) -> Result<(), Error> {
    let mut estimator = Estimator {
        scenario,
        names,
        visits: vec![Visit::NotYet; names.len()],
    };
    estimator.cost(scenario.main).map(drop)
}

impl Estimator<'_> {
    fn cost(&mut self, body: usize) -> Result<Cost, Error> {
        self.visits[body] = Visit::InProgress;
        let mut own = OwnWork::default();
        own.add(&self.scenario.bodies[body], 1);
        let mut total = Cost {
            operations: own.operations,
            goroutines: 0,
        };
        for spawn in own.spawns {
            let child = match self.visits[spawn.body] {
                Visit::Done(cost) => cost,
                Visit::NotYet => self.cost(spawn.body)?,
                Visit::InProgress => {
                    let name = self.names[spawn.body];
                    let message = format!("body {name:?} starts itself again, so it never ends");
                    return Err(Error::at(spawn.line, message));
                }
            };
            let add = |sum: u64, each: u64| sum.saturating_add(each.saturating_mul(spawn.times));
            total.operations = add(total.operations, child.operations);
            total.goroutines = add(total.goroutines, child.goroutines + 1);
            if total.goroutines > limits::GOROUTINES {
                let message = format!("this starts more than {} goroutines", limits::GOROUTINES);
                return Err(Error::at(spawn.line, message));
            }
        }
        if total.operations > limits::OPERATIONS {
            let (name, limit) = (self.names[body], limits::OPERATIONS);
            let message = format!("body {name:?} leads to more than {limit} operations");
            return Err(Error::whole(message));
        }
        self.visits[body] = Visit::Done(total);
        Ok(total)
    }
}
