//! A runtime's settings, and the environment variables that change them.

use std::num::NonZero;
use std::time::Duration;
use std::{env, thread};

use crate::Nanos;
use crate::trace::Trace;

/// The most Ps that a runtime can have.
pub const MAX_PROCS: usize = crate::sync::P_LIMIT;

/// A runtime's settings.
#[derive(Clone)]
pub struct Config {
    /// How many Ps to start with.
    pub procs: usize,
    /// The bytes of stack reserved for each ordinary goroutine.
    pub stack_size: usize,
    /// The most Ms that may exist at once.
    pub max_threads: usize,
    /// Whether time slices end at all.
    pub preempt: bool,
    /// Whether they also end for a goroutine that never calls the runtime.
    pub async_preempt: bool,
    /// How long a time slice lasts.
    pub time_slice: Duration,
    /// The most bytes that a growable stack may have.
    pub max_growable_stack: usize,
    /// Whether growable stacks shrink.
    pub shrink_stacks: bool,
    /// Whether each P keeps small stacks for reuse.
    pub cache_stacks: bool,
    /// Whether a growable stack faults when touched after it is freed. For checks: it is slow.
    pub poison_stacks: bool,
    /// How often to print the scheduler's state.
    pub schedtrace: Option<Duration>,
    /// Whether that includes each P, M and G.
    pub scheddetail: bool,
    /// Where to record events.
    pub trace: Option<Trace>,
    /// Reads the time. Checks put a clock of their own here.
    pub clock: fn() -> Nanos,
    /// Whether the end of the program is the end of the process.
    pub owns_process: bool,
}

impl Config {
    /// The defaults, for `procs` Ps, whatever the environment says.
    pub fn with_procs(procs: usize) -> Self {
        Self {
            procs,
            stack_size: 256 << 10,
            max_threads: 10_000,
            preempt: true,
            async_preempt: true,
            time_slice: Duration::from_millis(10),
            max_growable_stack: 1_000_000_000,
            shrink_stacks: true,
            cache_stacks: true,
            poison_stacks: false,
            schedtrace: None,
            scheddetail: false,
            trace: None,
            clock: Nanos::now,
            owns_process: false,
        }
    }

    /// The defaults, changed by `GOMAXPROCS`, `GODEBUG` and `GMP_TRACE`. An error names its variable.
    pub fn from_env() -> Result<Self, String> {
        let procs = match variable("GOMAXPROCS").trim() {
            // This respects the CPU affinity mask and the cgroup's quota.
            "" => thread::available_parallelism()
                .map_or(1, NonZero::get)
                .min(MAX_PROCS),
            text => (text.parse().ok())
                .filter(|procs| (1..=MAX_PROCS).contains(procs))
                .ok_or_else(|| {
                    format!("GOMAXPROCS is {text:?}, but must be a number from 1 to {MAX_PROCS}")
                })?,
        };
        let mut config = Self::with_procs(procs);
        for setting in variable("GODEBUG").split(',') {
            config.apply_godebug(setting)?;
        }
        let folder = env::var_os("GMP_TRACE").filter(|folder| !folder.is_empty());
        config.trace = folder.map(Trace::saved_in);
        Ok(config)
    }

    fn apply_godebug(&mut self, setting: &str) -> Result<(), String> {
        let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
        let number = || {
            (value.trim().parse::<u32>())
                .map_err(|_| format!("GODEBUG has {setting:?}, but needs {name}=NUMBER"))
        };
        match name.trim().to_ascii_lowercase().as_str() {
            "schedtrace" => {
                let period = Duration::from_millis(number()?.into());
                self.schedtrace = (!period.is_zero()).then_some(period);
            }
            "scheddetail" => self.scheddetail = number()? != 0,
            "asyncpreemptoff" => self.async_preempt = number()? == 0,
            "gcshrinkstackoff" => self.shrink_stacks = number()? == 0,
            // The variable is shared with real Go programs, which have many more settings.
            _ => {}
        }
        Ok(())
    }
}

fn variable(name: &str) -> String {
    let value = env::var_os(name).unwrap_or_default();
    value.to_string_lossy().into_owned()
}
