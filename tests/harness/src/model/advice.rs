//! Loom's own errors in plain words, and the right answers that loom is known to refuse.

use support::sync::witness::{HEAVY_FENCE, LIGHT_FENCE, Operation};

use super::interleaving::receiver_of;

const DEADLOCK: &str = "deadlock; threads";
const BRANCH_LIMIT: &str = "exceeded maximum number of branches";

/// Explains one of loom's errors. A model's own assertion is already in plain words.
pub fn translate(error: &str) -> String {
    if error.contains(DEADLOCK) {
        "Every thread ended up asleep, with nobody left to wake one: a lost wakeup. Look for a \
         thread that\ndecided to sleep after a stale read, and another that decided not to wake it."
            .to_owned()
    } else if error.contains("Causality violation") {
        let accesses = error.lines().filter_map(|line| {
            // "read: thread #0 @ file:line". Loom's numbers for threads mean nothing to the reader.
            let (kind, rest) = line.split_once(": thread #")?;
            Some(format!(
                "\n  {} at {}",
                kind.trim(),
                rest.split_once("@ ")?.1
            ))
        });
        format!(
            "A data race: two threads used the same plain memory, and nothing orders one use \
             before the other.\nWhatever hands it over needs a Release write, and an Acquire read \
             that sees that write.{}",
            accesses.collect::<String>()
        )
    } else if error.contains(BRANCH_LIMIT) {
        "A loop did not end. Either it retries with a value that it never reads again, or it waits \
         for\nanother thread without saying so. Loom lets the other thread run only if such a loop \
         calls\n`support::sync::spin_loop()`, so it refuses one without that even where hardware \
         would not."
            .to_owned()
    } else {
        error.to_owned()
    }
}

/// How many of the last steps are worth reading. An endless loop soon repeats itself.
pub fn steps_worth_showing(error: &str) -> usize {
    if error.contains(BRANCH_LIMIT) { 10 } else { 60 }
}

/// Explains a light fence that has no heavy one to pair with.
fn unpaired_light_fence(steps: &[Operation]) -> Option<String> {
    let has = |action| steps.iter().any(|step| step.action == action);
    (has(LIGHT_FENCE) && !has(HEAVY_FENCE)).then(|| {
        "Note: a thread ran `light_fence()`, and none ran `heavy_fence()`. A light fence only stops \
         the compiler:\nthe processor may still hold that thread's store back until after its load. \
         `fence(SeqCst)` on\nanother thread cannot help, since it orders only its own core. \
         `heavy_fence()` has the kernel\nfence every core. So pair light with heavy, or \
         `fence(SeqCst)` with `fence(SeqCst)`."
            .to_owned()
    })
}

/// Names a likely cause of this failure, or the false alarms that it could be.
pub fn notes(error: &str, steps: &[Operation]) -> Vec<String> {
    if error.contains(BRANCH_LIMIT) {
        return Vec::new();
    }
    if let Some(note) = unpaired_light_fence(steps) {
        return vec![note];
    }
    let unfenced = relies_on_seq_cst_accesses(steps).then(|| {
        "Note: loom treats SeqCst loads and stores as only Acquire and Release. If your answer \
         depends on\ntheir single order, it may be right on hardware, but loom cannot tell. Put \
         `fence(SeqCst)` between\nthe write and the read, on both sides."
            .to_owned()
    });
    let racing = overwritten_update_returns(steps).map(|name| {
        format!(
            "Note: a `store` to `{name}` overwrote another thread's read-modify-write, and yet a \
             later step saw the\nolder value. This may be a false alarm: loom can order such a \
             pair in a way that hardware cannot.\nUse `swap` in place of `store`."
        )
    });
    unfenced.into_iter().chain(racing).collect()
}

/// Whether some thread wrote and later read, both with SeqCst, and no fence came between.
fn relies_on_seq_cst_accesses(steps: &[Operation]) -> bool {
    let is = |step: &Operation, word| step.action.contains(word) && step.action.contains("SeqCst");
    steps.iter().enumerate().any(|(index, write)| {
        let later = steps[index + 1..].iter();
        let mut unfenced = later
            .filter(|step| step.thread == write.thread)
            .take_while(|step| !is(step, "fence") && step.action != HEAVY_FENCE);
        let writes = ["store", "swap", "fetch_", "CAS"];
        writes.iter().any(|word| is(write, word)) && unfenced.any(|step| is(step, "load"))
    })
}

/// The name of an atomic whose update came back after another thread's store had replaced it.
fn overwritten_update_returns(steps: &[Operation]) -> Option<String> {
    let methods = [
        ".load(",
        ".store(",
        ".swap(",
        ".compare_exchange",
        ".fetch_",
    ];
    let named = |step| Some((receiver_of(step, &methods)?, step));
    let calls: Vec<_> = steps.iter().filter_map(named).collect();
    let mut names = calls.iter().map(|(name, _)| name);
    let found = names.find(|&name| {
        let own = calls.iter().filter(|(other, _)| other == name);
        let own: Vec<_> = own.map(|&(_, step)| step).collect();
        (0..own.len()).any(|index| store_is_undone(&own[..index], own[index], &own[index + 1..]))
    });
    found.cloned()
}

/// Whether `step` is a store over another thread's update, and is then missed by a read that could
/// not miss it on hardware. All the steps are of one atomic.
fn store_is_undone(before: &[&Operation], step: &Operation, after: &[&Operation]) -> bool {
    let arguments = step.action.strip_prefix("store(");
    let Some((stored, _ordering)) = arguments.and_then(|it| it.rsplit_once(", ")) else {
        return false;
    };
    let is_update = |it: &Operation| writes(it) && value_seen(it).is_some();
    let mut others = before.iter().filter(|it| it.thread != step.thread);
    let Some(update) = others.rfind(|it| is_update(it)) else {
        return false;
    };
    let next_write = after.iter().position(|it| writes(it));
    let reads = &after[..next_write.map_or(after.len(), |index| index + 1)];
    // The updater's own load may rightly be stale, but `main` reads once the others have ended.
    let must_be_fresh =
        |it: &Operation| it.thread != update.thread || it.thread == "main" || is_update(it);
    let mut reads = reads.iter().filter(|it| must_be_fresh(it));
    reads.any(|it| value_seen(it).is_some_and(|seen| seen != stored))
}

fn writes(step: &Operation) -> bool {
    !step.action.starts_with("load(") && !step.action.contains(" loses")
}

/// What a step found in its atomic, as the log words it.
fn value_seen(step: &Operation) -> Option<&str> {
    let after = |word| Some(step.action.split_once(word)?.1);
    let expected = || Some(step.action.strip_prefix("CAS(")?.split_once(" to ")?.0);
    let said = [" sees ", " replaces ", " finds "]
        .into_iter()
        .find_map(after);
    said.or_else(expected)
}
