//! A recorded run, and the files that are made from it.
//!
//! This crate does not link the runtime, so the tutor and the book can use it on any system. The
//! page's own code is in `web/`.

#![warn(missing_docs)]

mod chrome;
mod compare;
mod page;
mod save;

use std::io;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use save::Saved;

/// The version of a recording's layout. `web/types.js` describes the same layout.
pub const FORMAT: u32 = 1;

/// The most events that a recording holds.
pub const EVENT_LIMIT: usize = 100_000;

/// One run of one runtime, from its start.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Recording {
    /// [`FORMAT`], when it was written.
    pub format: u32,
    /// What ran.
    pub title: String,
    /// How many Ps the runtime started with.
    pub procs: usize,
    /// How many events came after the last that was kept.
    pub lost: usize,
    /// The index of the step to open at. Those before it only set the scene.
    pub start: usize,
    /// Where it first differs from the reference's run.
    pub difference: Option<Difference>,
    /// What happened, in order.
    pub steps: Vec<Step>,
}

/// An event, who did it, and what it did to the queues. Gs, Ms and Ps appear by number.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Step {
    /// Nanoseconds since the runtime started.
    pub at: u64,
    /// The M that did it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub m: Option<usize>,
    /// The P that the M held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub p: Option<usize>,
    /// The goroutine that the M was running.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub g: Option<usize>,
    /// The fields of the runtime's `Event`, with its name as `kind`. There are two more kinds,
    /// each with a `text`: a goroutine's `Log`, and the `Name` that an M gives itself.
    pub event: Value,
    /// What was found to have changed in memory.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
}

/// A change in memory. A queue first gains `added` at its back, then loses `taken` from its front.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(tag = "of")]
#[allow(missing_docs)] // Each variant's sentence names its fields.
pub enum Change {
    /// The global queue changed.
    Global { added: Vec<usize>, taken: usize },
    /// `p`'s ring changed.
    Ring {
        p: usize,
        added: Vec<usize>,
        taken: usize,
    },
    /// `p`'s `runnext` now holds `g`.
    Runnext { p: usize, g: Option<usize> },
    /// `p`'s earliest timer is now `due`, on the clock of [`Step::at`].
    Timer { p: usize, due: Option<u64> },
}

/// The first place where two runs part.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Difference {
    /// The index of this run's step.
    pub step: usize,
    /// The event that the reference has there, or `None` if it had finished.
    pub expected: Option<Value>,
}

impl Recording {
    /// Has the viewer open at the first step that logs `text`, if there is one.
    pub fn start_at(&mut self, text: &str) {
        let logs_it = |step: &Step| step.event["text"] == text;
        self.start = self.steps.iter().position(logs_it).unwrap_or(0);
    }

    /// The recording as JSON.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).expect("a recording is plain data")
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    pub fn from_json(json: &str) -> io::Result<Self> {
        let recording: Self = serde_json::from_str(json)?;
        match recording.format {
            FORMAT => Ok(recording),
            other => Err(io::Error::other(format!(
                "the recording has format {other}, and this viewer reads format {FORMAT}"
            ))),
        }
    }
}

impl Step {
    /// The name of its event.
    pub fn kind(&self) -> &str {
        self.event["kind"].as_str().unwrap_or_default()
    }
}
