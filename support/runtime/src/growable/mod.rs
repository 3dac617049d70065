//! Goroutines whose stacks move, and the compiler that makes that safe.
//!
//! A stack can move only if every pointer into it can be found. rustc does not say where they
//! are, so these goroutines run functions written with [`growable!`](crate::growable!), which
//! lays out each frame itself and describes it in a [`StackMap`]:
//!
//! ```text
//! high addresses
//!   | return address      |  bp + 8    the caller's map is found from this
//!   | caller's bp         |  bp        0 in the outermost frame
//!   | slot 0              |  bp - 8    the arguments come first,
//!   | slot 1              |  bp - 16   and then the locals
//!   | …                   |
//! low addresses
//! ```

mod compiler;
pub(crate) mod memory;
#[doc(hidden)]
pub mod stubs;
mod trap;

#[cfg_attr(target_arch = "x86_64", path = "x86_64.rs")]
#[cfg_attr(target_arch = "aarch64", path = "aarch64.rs")]
mod arch;

#[doc(hidden)]
pub use compiler::{check_arguments, frame_bytes};
#[doc(hidden)]
pub use trap::{Names, call_parker, call_rust};
pub use trap::{Parked, Trap};

use crate::{G, Gobuf, InRuntime, Stack, Task};

/// The size of a new growable stack.
pub const STACK_MIN: usize = 2048;

/// Kept free at the bottom of a growable stack, for the few words that are pushed with no check.
pub const STACK_GUARD: usize = 256;

/// A `stackguard0` above every stack pointer, so that the next prologue calls `morestack`.
/// It is Go's own number.
pub const STACK_PREEMPT: usize = -1314_isize as usize;

/// How many sizes of stack a P caches: 2, 4, 8 and 16 KiB.
pub const SMALL_STACK_CLASSES: usize = 4;

/// What a slot of a frame holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A number, even if it looks like an address.
    Word,
    /// Null, or the address of a word.
    Pointer,
}

/// Describes a function's frame.
#[derive(Debug)]
pub struct StackMap {
    /// The function's name.
    pub name: &'static str,
    /// Its slots in use, with their names. Slot `i` is at `bp - StackMap::offset(i)`.
    pub slots: &'static [(&'static str, Slot)],
    /// The bytes of stack that a call of it takes.
    pub frame_size: usize,
}

impl StackMap {
    /// How far below the frame pointer slot `index` is.
    pub const fn offset(index: usize) -> usize {
        8 * (index + 1)
    }
}

/// The map of the frame that a call will return into.
///
/// # Safety
/// `pc` is an address in the program's code.
///
/// # Panics
/// Unless it is the return address of a call in a growable function.
#[track_caller]
pub unsafe fn findfunc(pc: usize) -> &'static StackMap {
    // SAFETY: the caller's promise.
    let Some(map) = (unsafe { arch::map_carried_at(pc) }) else {
        panic!("{pc:#x} is not a growable return address");
    };
    // SAFETY: the compiler leaves the address of a static map there.
    unsafe { &*std::ptr::with_exposed_provenance(map) }
}

/// A function written with [`growable!`](crate::growable!).
///
/// # Safety
/// Only that macro implements this.
pub unsafe trait Growable {
    /// The name and kind of each argument, for checking calls at compile time.
    #[doc(hidden)]
    const ARGUMENTS: &'static [(&'static str, Slot)];

    /// Its machine code, which follows the compiler's conventions and cannot be called from Rust.
    #[doc(hidden)]
    unsafe extern "C" fn code();
}

/// Calls `function(a, b, c)` with the stack pointer just below `g0_sp`, and returns its result.
pub type SystemStack = unsafe extern "C" fn(
    a: usize,
    b: usize,
    c: usize,
    function: unsafe extern "C" fn(usize, usize, usize) -> usize,
    g0_sp: usize,
) -> usize;

/// Starts a goroutine that calls `function` with `arguments`, on a stack that begins at 2 KiB
/// and grows. See [`growable!`](crate::growable!) for an example.
///
/// It does not compile unless the function takes that many arguments, all of them words.
/// Every signal handler must have `SA_ONSTACK`: see [`Runtime::run`](crate::Runtime::run).
#[track_caller]
pub fn go_growable<F: Growable, const N: usize>(function: fn() -> F, arguments: [usize; N]) {
    const { compiler::check_arguments(F::ARGUMENTS, &[Slot::Word; N]) };
    let _ = function;
    let call = Call {
        task: Task::new(|| unreachable!("a growable goroutine starts in assembly")),
        entry: Entry {
            code: F::code as *const () as usize,
            arguments: std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(0)),
        },
    };
    let rt = InRuntime::enter();
    (rt.m().steps.newproc_growable)(rt.m(), call);
}

/// A request for a growable goroutine.
pub struct Call {
    /// Says where it was started. It is never run.
    pub task: Task,
    /// What it is to run.
    pub entry: Entry,
}

/// A compiled function and its arguments.
pub struct Entry {
    code: usize,
    arguments: [usize; compiler::MAX_ARGUMENTS],
}

impl Entry {
    /// Writes the outermost frame at the top of `stack`, and returns a context that starts there.
    ///
    /// # Safety
    /// Nothing else uses `stack`.
    pub unsafe fn first_frame(self, g: &'static G, stack: Stack) -> Gobuf {
        let [a, b, c] = self.arguments;
        let g = std::ptr::from_ref(g).expose_provenance();
        // From the lowest address up. The last two are the caller's bp and the return address.
        let frame = [g, self.code, a, b, c, 0, 0, 0];
        let sp = stack.hi() - size_of_val(&frame);
        // SAFETY: the caller's promise, and every stack is larger than this.
        unsafe { std::ptr::with_exposed_provenance_mut::<[usize; 8]>(sp).write(frame) };
        Gobuf {
            sp,
            bp: stack.hi() - 16,
            pc: stubs::start as *const () as usize,
            #[cfg(target_arch = "aarch64")]
            lr: 0,
        }
    }
}

/// The outermost frame holds only words, so there is nothing in it to adjust.
static START: StackMap = StackMap {
    name: "goexit",
    slots: &[],
    frame_size: 64,
};
