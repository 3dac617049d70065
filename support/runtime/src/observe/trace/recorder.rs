//! The first events of a run, each with what it did to the queues: all that the viewer shows.
//!
//! Some events are recorded just before their change to a queue (`Spawn`, then the put), and others
//! just after it (the take, then `Run`). So of the changes found between two events, what was put
//! goes with the earlier one, and what was taken with the later.

use std::mem;

use serde_json::json;
use viewer::{Change, EVENT_LIMIT, FORMAT, Recording, Step};

use super::mirror::{GlobalMirror, PMirror};
use super::{Event, Record};
use crate::lifecycle::runtime::RuntimeId;
use crate::sync::Relaxed;
use crate::{GQueue, P, Sched};

#[derive(Default)]
pub(super) struct Recorder {
    /// The runtime that it follows, and its number of Ps: the first to record anything.
    runtime: Option<(RuntimeId, usize)>,
    steps: Vec<Recorded>,
    pub(super) lost: usize,
    ps: Vec<PMirror>,
    global: GlobalMirror,
    /// Changes that wait for the next step.
    pending: Vec<Change>,
}

#[derive(Clone)]
struct Recorded {
    record: Record<Entry>,
    changes: Vec<Change>,
}

#[derive(Clone)]
pub(super) enum Entry {
    Event(Event),
    Log(String),
    Name(&'static str),
}

impl Recorder {
    pub(super) fn push(&mut self, sched: &Sched, entry: Entry) {
        self.runtime.get_or_insert((sched.id, sched.config.procs));
        if !self.is_recording(sched) {
            self.lost += 1;
            return;
        }
        let record = Record::now(sched, entry);
        let event = record.event.event();
        if let Some(p) = record.p.map(|id| sched.p(id.0)) {
            if let Some(Event::Steal { .. }) = event {
                self.mirror(p).announced_by = None;
            }
            self.look_at(p);
            if let Some(
                Event::Spawn { .. } | Event::Ready { .. } | Event::Stop | Event::TimerStart,
            ) = event
            {
                self.mirror(p).announced_by = Some(self.steps.len());
            }
        }
        match event {
            Some(Event::Steal { victim: p, .. } | Event::TimerFire { p })
            | Some(Event::Handoff { p } | Event::Retake { p, .. }) => self.look_at(sched.p(p.0)),
            Some(Event::Resize { .. }) => sched.every_p().for_each(|p| self.look_at(p)),
            _ => {}
        }
        let changes = mem::take(&mut self.pending);
        self.steps.push(Recorded { record, changes });
    }

    /// The caller holds the scheduler's lock.
    pub(super) fn look_at_global(&mut self, sched: &Sched, queue: &GQueue) {
        if !self.is_recording(sched) {
            return;
        }
        let (added, taken) = self.global.catch_up(queue);
        if taken > 0
            && let Some(p) = sched.calling_m().and_then(|m| m.p.load(Relaxed))
        {
            // What appears in its ring now is this batch.
            self.mirror(p).announced_by = None;
        }
        // One G is announced before it is put. A batch, such as an overflow, is reported after.
        let changes = match (added.len(), taken, self.steps.last_mut()) {
            (0, 0, _) => return,
            (1, 0, Some(last)) if self.pending.is_empty() => &mut last.changes,
            _ => &mut self.pending,
        };
        changes.push(Change::Global { added, taken });
    }

    fn is_recording(&self, sched: &Sched) -> bool {
        self.steps.len() < EVENT_LIMIT && self.runtime.is_some_and(|(id, _)| id == sched.id)
    }

    fn look_at(&mut self, p: &P) {
        let mirror = self.mirror(p);
        let seen = mirror.catch_up(p);
        match mirror.announced_by.take() {
            Some(step) => self.steps[step].changes.extend(seen.put),
            None => self.pending.extend(seen.put),
        }
        self.pending.extend(seen.taken);
    }

    fn mirror(&mut self, p: &P) -> &mut PMirror {
        if self.ps.len() <= p.id.0 {
            self.ps.resize_with(p.id.0 + 1, PMirror::default);
        }
        &mut self.ps[p.id.0]
    }

    pub(super) fn records(&self) -> Vec<Record> {
        let record = |Recorded { record, .. }: &Recorded| Some(record.with(record.event.event()?));
        self.steps.iter().filter_map(record).collect()
    }

    pub(super) fn to_recording(&self, title: &str) -> Recording {
        Recording {
            format: FORMAT,
            title: title.to_owned(),
            procs: self.runtime.map_or(0, |(_, procs)| procs),
            lost: self.lost,
            start: 0,
            difference: None,
            steps: self.steps.iter().map(Recorded::to_step).collect(),
        }
    }
}

impl Entry {
    fn event(&self) -> Option<Event> {
        match *self {
            Self::Event(event) => Some(event),
            Self::Log(_) | Self::Name(_) => None,
        }
    }
}

impl Recorded {
    fn to_step(&self) -> Step {
        let record = &self.record;
        Step {
            at: record.at.as_nanos() as u64,
            m: record.m.map(|m| m.0),
            p: record.p.map(|p| p.0),
            g: record.g.map(|g| g.0),
            event: match &record.event {
                Entry::Event(event) => json!(event),
                Entry::Log(text) => json!({"kind": "Log", "text": text}),
                Entry::Name(text) => json!({"kind": "Name", "text": text}),
            },
            changes: self.changes.clone(),
        }
    }
}
