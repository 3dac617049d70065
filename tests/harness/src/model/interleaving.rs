//! Printing an execution step by step.

use std::fs;

use support::sync::witness::Operation;

use crate::child::panics::file_and_line;
use crate::machine::{short_path, workbook_root};

/// Lists the last `most` steps, since the failure is at the end.
pub fn describe(steps: &[Operation], most: usize) -> Option<String> {
    let skipped = steps.len().saturating_sub(most);
    let mut text = match skipped {
        0 => "The interleaving, in the order that loom ran it:".to_owned(),
        _ => format!("The last {most} steps of the interleaving:"),
    };
    let width = steps.iter().map(|step| step.thread.len()).max()?;
    let mut running = None;
    for (number, step) in (1..).zip(steps).skip(skipped) {
        let Operation { thread, action, .. } = step;
        // A blank line marks each switch between threads.
        if running.replace(thread) != Some(thread) {
            text.push('\n');
        }
        let (place, code) = (file_and_line(step.place), statement(step));
        text += &format!("\n{number:>4}  {thread:width$}  {action}");
        text += &format!("\n      {:width$}    {place}  {code}", "");
    }
    Some(text)
}

/// The field that a step called one of `methods` on: `runnext` in `p.runnext.store(..)`.
pub fn receiver_of(step: &Operation, methods: &[&str]) -> Option<String> {
    let statement = statement(step);
    let call = methods.iter().find_map(|method| statement.find(method))?;
    let mut words = statement[..call].rsplit(|c: char| !c.is_alphanumeric() && c != '_');
    let name = words.next().filter(|name| !name.is_empty())?;
    Some(name.to_owned())
}

/// A step's line of source, joined to those before it if rustfmt split a chain of calls.
fn statement(step: &Operation) -> String {
    let file = workbook_root().join(short_path(step.place.file()));
    let source = fs::read_to_string(file).unwrap_or_default();
    let mut lines: Vec<_> = source.lines().take(step.place.line() as usize).collect();
    let mut text = lines.pop().unwrap_or_default().trim().to_owned();
    while let (true, Some(earlier)) = (text.starts_with('.'), lines.pop()) {
        text.insert_str(0, earlier.trim());
    }
    text
}
