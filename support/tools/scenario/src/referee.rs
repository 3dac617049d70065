//! Noticing that a running scenario has deadlocked, or is about to misuse a channel or wait group.
//!
//! Before stage 10 a deadlocked runtime hangs in silence, so the scenario has to notice by itself.
//! That takes no knowledge of scheduling: counts alone say how many goroutines are blocked.

use std::collections::{BTreeMap, VecDeque};

use crate::{Error, Scenario, WAIT_GROUPS};

const BLOCKED_SHOWN: usize = 8;

/// Is told of each operation just before it happens, with the goroutine's number and the line.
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
    waiters: Vec<usize>,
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

    pub fn spawn(&mut self) {
        self.alive += 1;
    }

    pub fn exit(&mut self) -> Result<(), Error> {
        self.alive -= 1;
        self.check_deadlock()
    }

    pub fn send(&mut self, g: usize, line: usize, chan: usize) -> Result<(), Error> {
        let channel = &mut self.channels[chan];
        if channel.closed {
            let message = format!("g{g} sends on channel {chan}, which is closed");
            return Err(Error::at(line, message));
        } else if let Some(receiver) = channel.receivers.pop_front() {
            self.blocked.remove(&receiver);
        } else if channel.buffered < channel.capacity {
            channel.buffered += 1;
        } else {
            channel.senders.push_back(g);
            self.blocked.insert(g, ("sending", line));
        }
        self.check_deadlock()
    }

    pub fn recv(&mut self, g: usize, line: usize, chan: usize) -> Result<(), Error> {
        let channel = &mut self.channels[chan];
        if let Some(sender) = channel.senders.pop_front() {
            self.blocked.remove(&sender);
        } else if channel.buffered > 0 {
            channel.buffered -= 1;
        } else if !channel.closed {
            channel.receivers.push_back(g);
            self.blocked.insert(g, ("receiving", line));
        }
        self.check_deadlock()
    }

    pub fn close(&mut self, g: usize, line: usize, chan: usize) -> Result<(), Error> {
        let channel = &mut self.channels[chan];
        if channel.closed {
            let message = format!("g{g} closes channel {chan}, which is already closed");
            return Err(Error::at(line, message));
        }
        if let Some(sender) = channel.senders.front() {
            let message = format!("g{g} closes channel {chan} while g{sender} is sending on it");
            return Err(Error::at(line, message));
        }
        channel.closed = true;
        for receiver in channel.receivers.drain(..) {
            self.blocked.remove(&receiver);
        }
        Ok(())
    }

    pub fn add(&mut self, group: usize, count: usize) {
        self.groups[group].counter += count;
    }

    pub fn done(&mut self, g: usize, line: usize, group: usize) -> Result<(), Error> {
        let Group { counter, waiters } = &mut self.groups[group];
        let negative = || Error::at(line, format!("g{g} takes wait group {group} below zero"));
        *counter = counter.checked_sub(1).ok_or_else(negative)?;
        if *counter == 0 {
            for waiter in waiters.drain(..) {
                self.blocked.remove(&waiter);
            }
        }
        Ok(())
    }

    pub fn wait(&mut self, g: usize, line: usize, group: usize) -> Result<(), Error> {
        if self.groups[group].counter > 0 {
            self.groups[group].waiters.push(g);
            self.blocked.insert(g, ("waiting", line));
        }
        self.check_deadlock()
    }

    /// Is told just after a `wait` returns. Go panics if the group is already in use again.
    pub fn waited(&self, g: usize, line: usize, group: usize) -> Result<(), Error> {
        if self.groups[group].counter > 0 {
            let message = format!("wait group {group} was reused before g{g}'s `wait` returned");
            return Err(Error::at(line, message));
        }
        Ok(())
    }

    fn check_deadlock(&self) -> Result<(), Error> {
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
        Err(Error::whole(message))
    }
}
