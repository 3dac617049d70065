//! The largest scenario that is accepted. Anything larger is refused before it runs.

use anyhow::{Result, bail, ensure};

use crate::{Op, Scenario, Statement};

/// The size of the file.
pub const BYTES: usize = 1 << 20;
/// Bytes in a body's name or a logged word.
pub const WORD: usize = 100;
/// Every count and capacity is at most this, as in the Go program.
pub const NUMBER: usize = 99_999;
/// `repeat`s inside one another.
pub const NESTING: usize = 16;
pub const BODIES: usize = 1_000;
pub const CHANNELS: usize = 1_000;
/// Goroutines started over the whole run, besides the first.
pub const GOROUTINES: u64 = 100_000;
/// Statements run, turns of a `repeat` and goroutines started, over the whole run.
pub const OPERATIONS: u64 = 1_000_000;

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    ensure!(bytes <= BYTES, "a scenario may be at most 1 MiB");
    Ok(())
}

/// Refuses a scenario that would never end, or would do too much. `names` are its bodies'.
///
/// The format has no conditions, so the counts are exact. (A `drain` counts once: each further
/// value that it receives was counted as a `send`.)
pub(crate) fn check_work(scenario: &Scenario, names: &[&str]) -> Result<()> {
    let (mut operations, mut goroutines) = (0, 0);
    // The bodies that lead from `main` to the block that is being counted.
    let mut path = Vec::new();
    // Each block has its body, that body's place in `path`, and how many times it runs.
    let mut blocks = vec![(&scenario.bodies[scenario.main], scenario.main, 0, 1)];
    while let Some((block, owner, depth, times)) = blocks.pop() {
        path.truncate(depth);
        path.push(owner);
        for Statement { line, op } in block {
            let turns = match *op {
                Op::Go { count, .. } | Op::Repeat { count, .. } => times * count as u64,
                _ => 0,
            };
            match *op {
                Op::Go { body, .. } if turns > 0 => {
                    let name = names[body];
                    goroutines += turns;
                    if path.contains(&body) {
                        bail!("line {line}: body {name:?} starts itself again, so it never ends");
                    } else if goroutines > GOROUTINES {
                        bail!("line {line}: this starts more than {GOROUTINES} goroutines");
                    }
                    blocks.push((&scenario.bodies[body], body, depth + 1, turns));
                }
                Op::Repeat { ref block, .. } if turns > 0 => {
                    blocks.push((block, owner, depth, turns));
                }
                _ => {}
            }
            operations += times + turns;
            if operations > OPERATIONS {
                bail!("body \"main\" leads to more than {OPERATIONS} operations");
            }
        }
    }
    Ok(())
}
