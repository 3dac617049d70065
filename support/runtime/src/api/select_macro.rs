//! The syntax of `select!`, and the typed cases that it hands to `selectgo`.

use super::chan::{Chan, Channel, Closed};
use super::chan_state::Direction;
use super::select::Arm;
use crate::M;

/// Waits for the first of several channel operations, and runs its arm.
///
/// If several are ready, it picks one at random. With a `default` arm, which comes last, it never
/// waits. Every channel and every value to send is evaluated first, once. An arm's pattern must
/// match any result: an `Option<T>` for `recv`, and a `Result<(), Closed<T>>` for `send`. As in a
/// `match`, an arm that ends in a block needs no comma.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let (jobs, results) = (gmp::Chan::<u32>::new(0), gmp::Chan::new(1));
/// let what = gmp::select! {
///     recv(jobs) -> job => format!("received {job:?}"),
///     send(results, 7) -> sent => format!("sent: {}", sent.is_ok()),
///     default => "nothing was ready".to_owned(),
/// };
/// assert_eq!(what, "sent: true");
/// # }) }
/// ```
///
/// An arm may name an `Option` of a channel. `None` switches the arm off, as a nil channel does in
/// Go: it is never chosen. If it is a `send`, its value is not evaluated.
///
/// ```
/// # unsafe { gmp::Runtime::new().run(|| {
/// let (odd, even) = (gmp::Chan::new(1), gmp::Chan::new(1));
/// for (chan, value) in [(&odd, 1), (&even, 2)] {
///     chan.send(value).unwrap();
///     chan.close();
/// }
/// let (mut odd, mut even, mut sum) = (Some(odd), Some(even), 0);
/// while odd.is_some() || even.is_some() {
///     gmp::select! {
///         recv(odd) -> value => match value {
///             Some(value) => sum += value,
///             None => odd = None,
///         }
///         recv(even) -> value => match value {
///             Some(value) => sum += value,
///             None => even = None,
///         }
///     }
/// }
/// assert_eq!(sum, 3);
/// # }) }
/// ```
#[macro_export]
macro_rules! select {
    // Each expansion's `case` is a different variable, by hygiene.
    (@arms $done:tt recv($chan:expr) -> $result:pat => $($rest:tt)*) => {{
        let chan = &$chan;
        let mut case = {
            use $crate::RecvFrom as _;
            chan.recv_case()
        };
        $crate::select!(@body $done (case received $result) $($rest)*)
    }};
    (@arms $done:tt send($chan:expr, $value:expr $(,)?) -> $result:pat => $($rest:tt)*) => {{
        let chan = &$chan;
        let mut case = {
            use $crate::SendTo as _;
            chan.send_case()
        };
        if case.is_on() {
            case.offer($value);
        }
        $crate::select!(@body $done (case sent $result) $($rest)*)
    }};
    (@arms $done:tt default => $body:expr $(,)?) => {
        $crate::select!(@run $done false, $body)
    };
    (@arms $done:tt) => {
        $crate::select!(@run $done true, ::core::unreachable!("select woke with no case"))
    };
    (@arms $done:tt $($other:tt)*) => {
        ::core::compile_error!(
            "an arm is `recv(ch) -> value => …`, `send(ch, value) -> result => …`, or, last, `default => …`"
        )
    };

    (@body [$($done:tt)*] $arm:tt $body:expr $(, $($rest:tt)*)?) => {
        $crate::select!(@arms [$($done)* ($arm $body)] $($($rest)*)?)
    };
    // No comma follows the body. So gather its tokens, up to a block that is followed by an arm.
    (@body $done:tt $arm:tt $($rest:tt)*) => {
        $crate::select!(@gather $done $arm [] $($rest)*)
    };
    (@gather [$($done:tt)*] $arm:tt [$($body:tt)*] {$($end:tt)*} default => $($rest:tt)*) => {
        $crate::select!(@arms [$($done)* ($arm $($body)* {$($end)*})] default => $($rest)*)
    };
    (@gather [$($done:tt)*] $arm:tt [$($body:tt)*] {$($end:tt)*} $op:ident $of:tt -> $($rest:tt)*) => {
        $crate::select!(@arms [$($done)* ($arm $($body)* {$($end)*})] $op $of -> $($rest)*)
    };
    (@gather $done:tt $arm:tt [$($body:tt)*] => $($rest:tt)*) => {
        ::core::compile_error!("an arm that does not end in a block needs a comma after it")
    };
    (@gather $done:tt $arm:tt [$($body:tt)*] $next:tt $($rest:tt)*) => {
        $crate::select!(@gather $done $arm [$($body)* $next] $($rest)*)
    };
    (@gather $done:tt $arm:tt $body:tt) => {
        ::core::compile_error!("an arm needs one expression after its `=>`")
    };

    (@run [$((($case:ident $take:ident $result:pat) $body:expr))*] $wait:expr, $otherwise:expr) => {{
        $crate::selectgo([$(&mut $case as &mut dyn $crate::AnyCase),*], $wait);
        match () {
            $(() if $case.is_chosen() => match $case.$take() { $result => $body },)*
            () => $otherwise,
        }
    }};
    ($($arms:tt)*) => {
        $crate::select!(@arms [] $($arms)*)
    };
}

/// One arm of a `select!`, with the slot for its value.
pub struct Case<'a, T> {
    /// `None` if the arm is switched off.
    channel: Option<&'a Channel<T>>,
    direction: Direction,
    slot: Option<T>,
    is_chosen: bool,
}

impl<'a, T> Case<'a, T> {
    #[inline]
    fn new(channel: Option<&'a Channel<T>>, direction: Direction) -> Self {
        Self {
            channel,
            direction,
            slot: None,
            is_chosen: false,
        }
    }

    pub fn is_on(&self) -> bool {
        self.channel.is_some()
    }

    /// Gives a `send` arm its value.
    pub fn offer(&mut self, value: T) {
        self.slot = Some(value);
    }

    pub fn is_chosen(&self) -> bool {
        self.is_chosen
    }

    /// The result of a chosen `recv` arm.
    pub fn received(&mut self) -> Option<T> {
        self.slot.take()
    }

    /// The result of a chosen `send` arm.
    pub fn sent(&mut self) -> Result<(), Closed<T>> {
        Closed::unless_sent(&mut self.slot)
    }
}

/// One arm, whatever the type of its value.
pub trait AnyCase {
    /// Checks that the channel belongs to `m`'s runtime, and describes the arm, unless it is off.
    fn arm(&mut self, m: &M) -> Option<Arm<'_>>;

    /// Marks it as the one that ran.
    fn choose(&mut self);
}

impl<T> AnyCase for Case<'_, T> {
    #[inline]
    fn arm(&mut self, m: &M) -> Option<Arm<'_>> {
        let channel = self.channel?;
        channel.home.check(m);
        Some(Arm::new(channel, self.direction, &mut self.slot))
    }

    #[inline]
    fn choose(&mut self) {
        self.is_chosen = true;
    }
}

/// What a `recv` arm can name.
pub trait RecvFrom {
    /// What it receives.
    type Value;

    /// The arm.
    fn recv_case(&self) -> Case<'_, Self::Value>;
}

/// What a `send` arm can name.
pub trait SendTo {
    /// What it sends.
    type Value;

    /// The arm, with no value yet.
    fn send_case(&self) -> Case<'_, Self::Value>;
}

/// Lets an arm name a channel, a reference to what it can name, or an `Option` of that.
macro_rules! can_be_named {
    ($trait:ident, $method:ident, $direction:expr) => {
        impl<T> $trait for Chan<T> {
            type Value = T;

            fn $method(&self) -> Case<'_, T> {
                Case::new(Some(&self.0), $direction)
            }
        }

        impl<C: $trait> $trait for &C {
            type Value = C::Value;

            fn $method(&self) -> Case<'_, C::Value> {
                C::$method(self)
            }
        }

        impl<C: $trait> $trait for Option<C> {
            type Value = C::Value;

            fn $method(&self) -> Case<'_, C::Value> {
                match self {
                    Some(chan) => chan.$method(),
                    None => Case::new(None, $direction),
                }
            }
        }
    };
}
can_be_named!(RecvFrom, recv_case, Direction::Receive);
can_be_named!(SendTo, send_case, Direction::Send);
