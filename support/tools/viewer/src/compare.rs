//! Finding where a run on one P parts from the reference's.

use serde_json::Value;

use crate::{Difference, Recording, Step};

impl Recording {
    /// Marks the first step that runs another G than `reference` does, or logs other words.
    pub fn compare_with(&mut self, reference: &Self) {
        let mut expected = reference.steps.iter().filter_map(choice);
        let mut ours = (self.steps.iter().enumerate())
            .filter_map(|(index, step)| Some((index, choice(step)?)));
        self.difference = loop {
            let (step, expected) = match (ours.next(), expected.next()) {
                (Some((_, (ours, _))), Some((theirs, _))) if ours == theirs => continue,
                (Some((step, _)), Some((_, event))) => (step, Some(event.clone())),
                // A recording that was cut says nothing about what came next.
                (Some((step, _)), None) if reference.lost == 0 => (step, None),
                (None, Some((_, event))) if self.lost == 0 => {
                    (self.steps.len().saturating_sub(1), Some(event.clone()))
                }
                _ => break None,
            };
            break Some(Difference { step, expected });
        };
    }
}

/// The part of a step that every right scheduler agrees on, and its whole event.
fn choice(step: &Step) -> Option<(&Value, &Value)> {
    let field = match step.kind() {
        "Run" => "g",
        "Log" => "text",
        _ => return None,
    };
    Some((&step.event[field], &step.event))
}
