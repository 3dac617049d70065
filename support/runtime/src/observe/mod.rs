//! Ways to watch a runtime. None of them changes what it does.

pub mod inspect;
pub mod trace;

mod schedtrace;
