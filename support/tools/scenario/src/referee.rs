//! Noticing that a running scenario has deadlocked, or is about to misuse a channel or wait group.
//!
//! Before stage 10 a deadlocked runtime hangs in silence, so the scenario has to notice by itself.
//! That takes no knowledge of scheduling: counts alone say how many goroutines are blocked.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use anyhow::{Result, bail};

use crate::{Op, Scenario, Statement, WAIT_GROUPS};

const BLOCKED_SHOWN: usize = 8;

/// Follows a run, and returns an error where Go would panic or report a deadlock.
pub struct Referee {
    channels: Vec<Channel>,
    groups: [Group; WAIT_GROUPS],
    /// Goroutines started and not finished.
    alive: usize,
    /// What each blocked goroutine is doing, and on which line.
    blocked: BTreeMap<usize, (&'static str, usize)>,
}

#[derive(Default)]
struct Channel {
    capacity: usize,
    buffered: usize,
    closed: bool,
    senders: VecDeque<usize>,
    receivers: VecDeque<usize>,
}

#[derive(Default)]
struct Group {
    counter: usize,
    waiters: VecDeque<usize>,
}

impl Referee {
    /// A referee for a run in which only the first goroutine has started.
    pub fn new(scenario: &Scenario) -> Self {
        let channel = |&capacity| Channel {
            capacity,
            ..Channel::default()
        };
        Self {
            channels: scenario.capacities.iter().map(channel).collect(),
            groups: Default::default(),
            alive: 1,
            blocked: BTreeMap::new(),
        }
    }

    /// Is told just before goroutine `g` runs a statement, and before each receive of a `drain`.
    pub fn before(&mut self, g: usize, &Statement { line, ref op }: &Statement) -> Result<()> {
        let mut woken = Vec::new();
        let mut block = |queue: &mut VecDeque<usize>, doing| {
            queue.push_back(g);
            self.blocked.insert(g, (doing, line));
        };
        match *op {
            Op::Go { count, .. } => self.alive += count,
            Op::Send(c) => match &mut self.channels[c] {
                it if it.closed => bail!("line {line}: g{g} sends on channel {c}, which is closed"),
                it if !it.receivers.is_empty() => woken.extend(it.receivers.pop_front()),
                it if it.buffered < it.capacity => it.buffered += 1,
                it => block(&mut it.senders, "sending"),
            },
            Op::Recv(c) | Op::Drain(c) => match &mut self.channels[c] {
                it if !it.senders.is_empty() => woken.extend(it.senders.pop_front()),
                it if it.buffered > 0 => it.buffered -= 1,
                it if it.closed => {}
                it => block(&mut it.receivers, "receiving"),
            },
            Op::Close(c) => {
                let channel = &mut self.channels[c];
                if channel.closed {
                    bail!("line {line}: g{g} closes channel {c}, which is already closed");
                } else if let Some(other) = channel.senders.front() {
                    bail!("line {line}: g{g} closes channel {c} while g{other} is sending on it");
                }
                channel.closed = true;
                woken.extend(channel.receivers.drain(..));
            }
            Op::Add { group, count } => self.groups[group].counter += count,
            Op::Done(w) => match &mut self.groups[w] {
                Group { counter: 0, .. } => {
                    bail!("line {line}: g{g} takes wait group {w} below zero")
                }
                last @ Group { counter: 1, .. } => woken.extend(mem::take(last).waiters),
                group => group.counter -= 1,
            },
            Op::Wait(w) if self.groups[w].counter > 0 => {
                block(&mut self.groups[w].waiters, "waiting")
            }
            Op::Wait(_) | Op::Log(_) | Op::Gosched | Op::Repeat { .. } => {}
        }
        woken.iter().for_each(|g| _ = self.blocked.remove(g));
        self.check_deadlock()
    }

    /// Is told just after a `wait` returns. Go panics if the group is already in use again.
    pub fn waited(&self, g: usize, line: usize, group: usize) -> Result<()> {
        if self.groups[group].counter > 0 {
            bail!("line {line}: wait group {group} was reused before g{g}'s `wait` returned");
        }
        Ok(())
    }

    /// Is told when a goroutine ends.
    pub fn exit(&mut self) -> Result<()> {
        self.alive -= 1;
        self.check_deadlock()
    }

    fn check_deadlock(&self) -> Result<()> {
        if self.alive == 0 || self.blocked.len() < self.alive {
            return Ok(());
        }
        let mut message = "deadlock: every goroutine that is left is blocked".to_owned();
        for (g, (doing, line)) in self.blocked.iter().take(BLOCKED_SHOWN) {
            message += &format!("\n  g{g} is {doing} at line {line}");
        }
        if self.alive > BLOCKED_SHOWN {
            message += &format!("\n  and {} more", self.alive - BLOCKED_SHOWN);
        }
        bail!(message)
    }
}
