//! The tutor as a learner uses it, on a tiny workbook.

#![cfg(unix)]

#[cfg(target_os = "linux")]
mod checking;
mod guidance;
mod importing;
mod practising;
mod releases;
mod safety;
#[path = "../sandbox/mod.rs"]
mod sandbox;

use sandbox::{Run, Sandbox};

const TUTOR: &str = env!("CARGO_BIN_EXE_tutor");

impl Sandbox {
    fn tutor(&self, arguments: &str) -> Run {
        self.command(TUTOR)
            .args(arguments.split_whitespace())
            .output()
            .unwrap()
            .into()
    }
}
