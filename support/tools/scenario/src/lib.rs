//! Scenarios: small concurrent programs whose order of execution can be compared with real Go's.
//!
//! This crate reads, generates and referees them. It schedules nothing: the harness plays a
//! scenario on a stage, and `tests/oracle/go` plays it on Go. The book's page "Scenarios" describes
//! the format.
//!
//! ```
//! let scenario: scenario::Scenario = "phase 1\nbody main\n  log hello\nend".parse()?;
//! assert_eq!(scenario.bodies[scenario.main][0].op, scenario::Op::Log("hello".into()));
//! # Ok::<(), scenario::Error>(())
//! ```

mod cost;
mod generate;
pub mod limits;
mod parse;
pub mod recorded;
mod referee;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use generate::generate;
pub use referee::Referee;

/// Go looks at the global queue first on every 61st tick.
pub const PERIOD: usize = 61;
/// Wait groups need no declaration: these many always exist.
pub const WAIT_GROUPS: usize = 16;

/// A valid scenario: every index in it is in range, and it is within the [`limits`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    /// `schedtick % 61` when `main` begins.
    pub phase: usize,
    /// Each channel's capacity.
    pub capacities: Vec<usize>,
    /// What goroutines run.
    pub bodies: Vec<Vec<Statement>>,
    /// The body that the first goroutine runs.
    pub main: usize,
}

/// An operation and where it was written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Statement {
    /// Counted from 1.
    pub line: usize,
    pub op: Op,
}

/// One thing that a goroutine does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Op {
    Go { body: usize, count: usize },
    Log(String),
    Gosched,
    Send { chan: usize },
    Recv { chan: usize },
    Drain { chan: usize },
    Close { chan: usize },
    Add { group: usize, count: usize },
    Done { group: usize },
    Wait { group: usize },
    Repeat { count: usize, block: Vec<Statement> },
}

/// Why a scenario cannot be read, or cannot finish.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The line at fault, if one is.
    pub line: Option<usize>,
    pub message: String,
}

impl Error {
    fn at(line: usize, message: impl Into<String>) -> Self {
        Self {
            line: Some(line),
            message: message.into(),
        }
    }

    fn whole(message: impl ToString) -> Self {
        Self {
            line: None,
            message: message.to_string(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "line {line}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}

impl Scenario {
    /// Reads a scenario from a file, without reading far past the limit on its size.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(limits::BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(Error::whole)?;
        limits::check_size(bytes.len())?;
        let text = str::from_utf8(&bytes);
        text.map_err(|_| Error::whole("this is not UTF-8 text; save it as UTF-8"))?
            .parse()
    }
}
