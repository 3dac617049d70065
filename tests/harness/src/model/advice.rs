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
    let racing = store_racing_update(steps).map(|name| {
        format!(
            "Note: one thread changes `{name}` with `store`, and another with a read-modify-write. \
             If the store\ncan overwrite that update, the bug is real. If not, this may be a false \
             alarm: loom can order such\na pair in a way that hardware cannot. Use `swap` in \
             place of `store`."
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

/// The name of an atomic that one thread stored to while another was updating it.
fn store_racing_update(steps: &[Operation]) -> Option<String> {
    let calls = |methods: &[&str]| -> Vec<_> {
        let named = |step: &Operation| Some((receiver_of(step, methods)?, step.thread));
        steps.iter().filter_map(named).collect()
    };
    let updates = calls(&[".compare_exchange", ".swap(", ".fetch_"]);
    let mut stores = calls(&[".store("]).into_iter();
    let racing = stores.find(|(stored, storer)| {
        let mut updates = updates.iter();
        updates.any(|(updated, updater)| updated == stored && updater != storer)
    });
    racing.map(|(name, _)| name)
}
