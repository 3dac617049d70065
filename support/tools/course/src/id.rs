//! The numbers of stages and exercises.

use std::fmt;
use std::str::FromStr;

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};

/// A stage's number. It prints as the name of the stage's folders: `stage-05`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StageId(u8);

impl StageId {
    /// The number alone, counting from 1.
    pub fn number(self) -> u8 {
        self.0
    }

    /// The stage that this one builds on.
    pub fn previous(self) -> Option<Self> {
        (self.0 > 1).then(|| Self(self.0 - 1))
    }
}

impl fmt::Display for StageId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "stage-{:02}", self.0)
    }
}

impl FromStr for StageId {
    type Err = Error;

    /// Accepts `stage-05`, `05` and `5`, in any letter case.
    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_lowercase();
        let digits = match lower.strip_prefix("stage") {
            Some(rest) => rest.trim_start_matches(['-', '_', ' ']),
            None => &lower,
        };
        let number = positive(digits).with_context(|| format!("`{text}` is not a stage number"))?;
        Ok(Self(number))
    }
}

/// An exercise's number, such as `5.2`. The order of solving is its [`Stage`](crate::Stage)'s.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct ExerciseId {
    stage: StageId,
    number: u8,
}

impl ExerciseId {
    /// The stage that it belongs to.
    pub fn stage(self) -> StageId {
        self.stage
    }
}

impl fmt::Display for ExerciseId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(&format!("{}.{}", self.stage.0, self.number))
    }
}

impl FromStr for ExerciseId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = || {
            let (stage, number) = text.trim().split_once('.')?;
            Some(Self {
                stage: stage.parse().ok()?,
                number: positive(number)?,
            })
        };
        parse().with_context(|| format!("`{text}` is not an exercise number, such as 5.2"))
    }
}

impl TryFrom<String> for ExerciseId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<ExerciseId> for String {
    fn from(id: ExerciseId) -> Self {
        id.to_string()
    }
}

fn positive(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|&number| number > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stage_has_many_spellings() {
        for text in ["stage-05", "05", "5", "STAGE-5", "Stage_05", " 5 "] {
            assert_eq!(text.parse::<StageId>().unwrap(), StageId(5), "{text}");
        }
        for text in ["", "0", "-5", "stage-", "5.1", "999"] {
            assert!(text.parse::<StageId>().is_err(), "{text}");
        }
    }

    #[test]
    fn exercises_sort_by_number_and_not_by_text() {
        let id = |text: &str| text.parse::<ExerciseId>().unwrap();
        assert!(id("9.2") < id("10.1"));
        assert!(id("10.2") < id("10.10"));
        assert_eq!(id("05.2").to_string(), "5.2");
    }
}
