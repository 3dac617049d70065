//! The course's compiler. Each statement becomes a few instructions, from the table in
//! `x86_64.rs` or `aarch64.rs`, and each `{}` in those takes the next operand.

use super::Slot;

pub(super) const MAX_ARGUMENTS: usize = 3;

/// Compiles functions for [`go_growable`](crate::go_growable), each with a stack check and a
/// stack map.
///
/// A function has up to three arguments, and declares its locals, which start at zero. Each is a
/// `word` or a `pointer`, and using one as the other does not compile. Below, `a` and `b` are
/// words or literals.
///
/// | Statement | Meaning |
/// |---|---|
/// | `x = a;`, `x = a + b;` | Also `-`, `*`, `&`, `^` and `<`. Arithmetic wraps |
/// | `p = &x;`, `x = *p;`, `*p = a;` | Take a local's address, read and write through it |
/// | `x = p as word;` | The address as a number, which is not kept up to date |
/// | `if x { … }`, `while x { … }` | Tests for not zero. At most 16 in a function |
/// | `x = call f(a, p);`, `return a;` | Call a growable function. The end returns 0 |
/// | `x = rust f(a, b);` | Call a `fn(usize, usize) -> usize` on g0. It cannot wait or yield |
/// | `gosched;` | Yield |
/// | `x = park f(a);` | Give a `fn(Parked, usize)` the right to wake us, and wait for its word |
///
/// A pointer can only be passed down, to a callee. It cannot be returned, stored or given to Rust,
/// so nothing outside a stack ever points into it. Using one that is still null ends the process.
///
/// `spare(N)`, after the locals, makes the frame `N` words larger, as an array would. A frame has at
/// most 500 words. For more than about 40 statements, raise the crate's `recursion_limit`.
///
/// ```
/// use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
///
/// gmp::growable! {
///     /// Writes 1 + 2 + … + n through `out`, with a frame for each number.
///     fn sum(n: word, out: pointer) locals(below: word, here: pointer, less: word) {
///         if n {
///             less = n - 1;
///             here = &below;
///             less = call sum(less, here);
///         }
///         below = below + n;
///         *out = below;
///     }
///
///     fn start(n: word) locals(total: word, here: pointer) {
///         here = &total;
///         n = call sum(n, here);
///         n = rust report(total, 0);
///     }
/// }
///
/// static TOTAL: AtomicUsize = AtomicUsize::new(0);
///
/// fn report(total: usize, _: usize) -> usize {
///     TOTAL.swap(total, SeqCst)
/// }
///
/// # fn main() { unsafe { gmp::Runtime::new().run(|| {
/// gmp::go_growable(start, [100_000]);
/// while TOTAL.load(SeqCst) == 0 {
///     gmp::gosched();
/// }
/// assert_eq!(TOTAL.load(SeqCst), 5_000_050_000);
/// # }) } }
/// ```
///
#[doc = include_str!("misuse.md")]
#[macro_export]
macro_rules! growable {
    ($(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident($($argument:ident: $argument_kind:ident),* $(,)?)
        $(locals($($local:ident: $local_kind:ident),* $(,)?))?
        $(spare($spare:literal))?
        { $($body:tt)* }
    )*) => {$(
        // The type carries the code. Its value is a function, because a unit struct would stop
        // any variable nearby from having the same name.
        #[doc(hidden)]
        #[allow(non_camel_case_types)]
        $visibility struct $name {}

        $(#[$attribute])*
        #[allow(dead_code)]
        $visibility fn $name() -> $name {
            $name {}
        }

        #[allow(non_camel_case_types, dead_code)]
        const _: () = {
            use $crate::growable::{Growable, Slot, StackMap};

            $($crate::refuse_internal_rules!($body);)*

            enum __DeclaredSlots { $($argument,)* $($($local,)*)? }
            /// The statement that comes after `N` instructions.
            struct __Statement<const N: usize>;
            const __SLOTS: &[(&str, Slot)] = &[
                $($crate::slot!(declare $argument $argument_kind),)*
                $($($crate::slot!(declare $local $local_kind),)*)?
            ];
            const __BYTES: usize = $crate::growable::frame_bytes(__SLOTS.len() $(+ $spare)?);
            static __FRAME: StackMap =
                StackMap { name: stringify!($name), slots: __SLOTS, frame_size: __BYTES + 16 };
            /// The frame that the function has while it waits for more stack: only its arguments.
            static __ENTRY: StackMap =
                StackMap { slots: <$name as Growable>::ARGUMENTS, ..__FRAME };

            // SAFETY: every call in the code is followed by the map of the frame that it is in.
            unsafe impl Growable for $name {
                const ARGUMENTS: &[(&str, Slot)] =
                    &[$($crate::slot!(declare $argument $argument_kind)),*];

                #[unsafe(naked)]
                unsafe extern "C" fn code() {
                    $crate::compile!([20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35] [] []
                        @prologue($($argument),*) $($body)* return 0;)
                }
            }
        };
    )*};
}

/// Stops the build at an `@`, which would reach one of `compile!`'s own rules. Those emit
/// instructions with no check of their operands.
#[doc(hidden)]
#[macro_export]
macro_rules! refuse_internal_rules {
    (@) => { ::core::compile_error!("no statement of growable! has an `@`"); };
    ({ $($token:tt)* }) => { $($crate::refuse_internal_rules!($token);)* };
    ($other:tt) => {};
}

/// What a name or a literal means as an operand.
#[doc(hidden)]
#[macro_export]
macro_rules! slot {
    (declare $name:ident word) => { (stringify!($name), Slot::Word) };
    (declare $name:ident pointer) => { (stringify!($name), Slot::Pointer) };
    (declare $name:ident $other:ident) => {
        compile_error!(concat!("`", stringify!($name), "` must be a `word` or a `pointer`"))
    };
    (kind $name:ident) => { __SLOTS[__DeclaredSlots::$name as usize].1 };
    (kind $number:literal) => { Slot::Word };
    (any $name:ident) => { StackMap::offset(__DeclaredSlots::$name as usize) };
    (word $name:ident) => { $crate::slot!(as Word $name "is a pointer, but is used as a word") };
    (pointer $name:ident) => { $crate::slot!(as Pointer $name "is a word, but is used as a pointer") };
    (as $kind:ident $name:ident $misuse:literal) => {{
        let is_right = ::core::matches!($crate::slot!(kind $name), Slot::$kind);
        ::core::assert!(is_right, concat!("`", stringify!($name), "` ", $misuse));
        $crate::slot!(any $name)
    }};
    ($kind:ident $number:literal) => { ::core::convert::identity::<usize>($number) };
}

/// Takes one statement off the front, and adds to the instructions and operands so far.
#[doc(hidden)]
#[macro_export]
macro_rules! compile {
    (@error $($text:expr),*) => {
        ::core::arch::naked_asm!(::core::compile_error!(concat!($($text),*)))
    };
    ($labels:tt [] [] @prologue($($a:ident $(, $b:ident $(, $c:ident)?)?)?) $($rest:tt)*) => {
        $crate::compile!($labels
            [(prologue) $((store arg0 $a) $((store arg1 $b) $((store arg2 $c))?)?)?]
            [const __BYTES + 16, const $crate::growable::stubs::STACKGUARD0, const __BYTES / 16,
             $(const $crate::slot!(any $a), $(const $crate::slot!(any $b),
             $(const $crate::slot!(any $c),)?)?)?]
            $($rest)*)
    };
    ($labels:tt [] [] @prologue $($rest:tt)*) => {
        $crate::compile!(@error "a growable function takes at most 3 arguments")
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*]) => {
        ::core::arch::naked_asm!(
            $($crate::instruction! $code,)*
            $crate::instruction!(morestack),
            $($op)*
            const $crate::growable::Trap::MoreStack as usize,
            sym $crate::growable::stubs::trap, sym __ENTRY, sym $crate::growable::stubs::resumed,
        )
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] @then $extra:tt $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* $extra] [$($op)*] $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] @trap $kind:ident $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (trap)]
            [$($op)* const $crate::growable::Trap::$kind as usize,
             sym $crate::growable::stubs::trap, sym __FRAME, sym $crate::growable::stubs::resumed,]
            $($rest)*)
    };
    // A Rust function has no stack check that would notice sysmon's request to yield, so the
    // caller checks for one first.
    ($labels:tt [$($code:tt)*] [$($op:tt)*]
        @rust $caller:ident($a:tt, $b:tt, $f:ident as $type:ty) $($rest:tt)*) => {
        $crate::compile!($labels
            [$($code)* (yield_if_asked) (load arg0 $a) (load arg1 $b) (rust) (ignore)]
            [$($op)* const $crate::growable::stubs::STACKGUARD0,
             const $crate::growable::Trap::MoreStack as usize,
             sym $crate::growable::stubs::trap, sym __FRAME, sym $crate::growable::stubs::resumed,
             const $crate::slot!(word $a), const $crate::slot!(word $b),
             sym $crate::growable::$caller::<__Statement<{ [$(stringify!($code)),*].len() }>>,
             sym $crate::growable::stubs::on_system_stack,
             const {
                 #[allow(non_local_definitions)]
                 impl $crate::growable::Names<$type> for __Statement<{ [$(stringify!($code)),*].len() }> {
                     const FUNCTION: $type = $f;
                 }
                 0
             },]
            $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] @result $x:ident $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (store result)] [$($op)* const $crate::slot!(word $x),]
            $($rest)*)
    };
    ([$label:tt $($labels:tt)*] [$($code:tt)*] [$($op:tt)*] if $x:ident { $($body:tt)* } $($rest:tt)*) => {
        $crate::compile!([$($labels)*] [$($code)* (load result $x) (skip_if_zero $label)]
            [$($op)* const $crate::slot!(word $x),]
            $($body)* @then (label $label) $($rest)*)
    };
    ([$label:tt $($labels:tt)*] [$($code:tt)*] [$($op:tt)*] while $x:ident { $($body:tt)* } $($rest:tt)*) => {
        $crate::compile!([$($labels)*] [$($code)* (label $label) (load result $x) (skip_if_zero $label)]
            [$($op)* const $crate::slot!(word $x),]
            $($body)* @then (repeat $label) $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] return $a:tt; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (load result $a) (return)]
            [$($op)* const $crate::slot!(word $a),] $($rest)*)
    };
    ($labels:tt $code:tt $op:tt gosched; $($rest:tt)*) => {
        $crate::compile!($labels $code $op @trap Gosched $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*]
        $x:ident = call $f:ident($($a:tt $(, $b:tt $(, $c:tt)?)?)?); $($rest:tt)*) => {
        $crate::compile!($labels
            [$($code)* $((load arg0 $a) $((load arg1 $b) $((load arg2 $c))?)?)? (call) (ignore)]
            [$($op)*
             $(const $crate::slot!(any $a), $(const $crate::slot!(any $b),
             $(const $crate::slot!(any $c),)?)?)?
             sym <$f as Growable>::code, sym __FRAME,
             const $crate::growable::check_arguments(<$f as Growable>::ARGUMENTS,
                &[$($crate::slot!(kind $a), $($crate::slot!(kind $b), $($crate::slot!(kind $c))?)?)?]),]
            @result $x $($rest)*)
    };
    ($labels:tt $code:tt $op:tt $x:ident = rust $f:ident($a:tt, $b:tt); $($rest:tt)*) => {
        $crate::compile!($labels $code $op
            @rust call_rust($a, $b, $f as fn(usize, usize) -> usize) @result $x $($rest)*)
    };
    ($labels:tt $code:tt $op:tt $x:ident = park $f:ident($a:tt); $($rest:tt)*) => {
        $crate::compile!($labels $code $op
            @rust call_parker($a, 0, $f as fn($crate::Parked, usize)) @trap Park @result $x $($rest)*)
    };
    ($labels:tt $code:tt $op:tt $x:ident = $how:ident $f:ident($($argument:tt)*); $($rest:tt)*) => {
        $crate::compile!(@error "each argument is one name or one number, so work out any other \
            in a local first. `call` takes up to 3, `rust` takes 2, and `park` takes 1. It \
            stopped at: ", stringify!($x = $how $f($($argument)*);))
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] $p:ident = &$x:ident; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (address) (store result)]
            [$($op)* const $crate::slot!(word $x), const $crate::slot!(pointer $p),] $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] $x:ident = *$p:ident; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (load other $p) (read)]
            [$($op)* const $crate::slot!(pointer $p),] @result $x $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] *$p:ident = $a:tt; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (load other $p) (load result $a) (write)]
            [$($op)* const $crate::slot!(pointer $p), const $crate::slot!(word $a),] $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] $x:ident = $p:ident as word; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (load result $p)]
            [$($op)* const $crate::slot!(pointer $p),] @result $x $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] $x:ident = $a:tt; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (load result $a)]
            [$($op)* const $crate::slot!(word $a),] @result $x $($rest)*)
    };
    ($labels:tt [$($code:tt)*] [$($op:tt)*] $x:ident = $a:tt $operator:tt $b:tt; $($rest:tt)*) => {
        $crate::compile!($labels [$($code)* (load result $a) (load other $b) (apply $operator)]
            [$($op)* const $crate::slot!(word $a), const $crate::slot!(word $b),]
            @result $x $($rest)*)
    };
    ([] $code:tt $op:tt $keyword:ident $x:ident { $($body:tt)* } $($rest:tt)*) => {
        $crate::compile!(@error "a growable function has at most 16 of `if` and `while`")
    };
    ($labels:tt $code:tt $op:tt $($rest:tt)*) => {
        $crate::compile!(@error "each statement of growable! does one thing and ends in `;`, and \
            there is no `else`. It stopped at: ", stringify!($($rest)*))
    };
}

/// Stops the build unless a call passes what the function takes. Returns how many that is.
pub const fn check_arguments(declared: &[(&str, Slot)], passed: &[Slot]) -> usize {
    assert!(
        declared.len() == passed.len(),
        "the call has the wrong number of arguments"
    );
    let mut index = 0;
    while index < passed.len() {
        match (passed[index], declared[index].1) {
            (Slot::Word, Slot::Pointer) => panic!("the call passes a word for a pointer"),
            (Slot::Pointer, Slot::Word) => panic!("the call passes a pointer for a word"),
            _ => index += 1,
        }
    }
    index
}

/// The bytes that a frame's slots take. Both ABIs keep the stack aligned to 16.
pub const fn frame_bytes(words: usize) -> usize {
    assert!(words <= 500, "a frame has at most 500 words");
    (8 * words).next_multiple_of(16)
}
