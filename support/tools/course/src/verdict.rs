//! How a stage's checks report to the tutor: one line of JSON for each check.

use serde::{Deserialize, Serialize};

/// Set this variable to make a checks program print a [`Verdict`] a line, and nothing else.
pub const REPORT_VARIABLE: &str = "GMP_REPORT_JSON";

/// The result of one check.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Verdict {
    /// The exercise that the check belongs to, such as `5.2`.
    pub exercise: String,
    /// The check's own name, such as `takes_the_oldest_half`.
    pub check: String,
    /// How it ended.
    pub outcome: Outcome,
}

/// How a check ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// Everything that it looked for held.
    Passed,
    /// It found a fault, crashed or hung.
    Failed {
        /// What went wrong and the likely cause, ready to print.
        message: String,
    },
    /// It reached an exercise that is not written yet, which may be an earlier one than its own.
    ToDo {
        /// The unwritten exercise.
        exercise: String,
        /// Where to write it, as `file:line`.
        place: String,
    },
    /// This machine cannot run it.
    Skipped {
        /// What the machine lacks.
        reason: String,
    },
}
