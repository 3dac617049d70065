//! What the tutor, the checks and the book all need to know about the course.

pub mod checks;
pub mod files;
mod id;
mod manifest;
mod modules;
pub mod mutant;
pub mod region;
pub mod results;
pub mod right;
pub mod starter;
pub mod verdict;
mod workbook;
pub mod wrong;

pub use id::{ExerciseId, StageId};
pub use manifest::{Course, Exercise, Stage};
pub use workbook::{Tree, Workbook};
