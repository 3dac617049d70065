//! What may be written in a `select!`, and when it is evaluated. Compare `test/chan/select*.go`.

use std::cell::RefCell;
use std::sync::Arc;

use crate::*;

#[test]
fn channels_and_values_are_evaluated_once_in_order_before_any_arm() {
    run(1, || {
        let (log, silent, roomy) = (RefCell::new(Vec::new()), Chan::new(0), Chan::new(1));
        let note = |step: u8| {
            log.borrow_mut().push(step);
            step
        };
        let pick = |step, chan| (note(step), chan).1;
        select! {
            recv(pick(1, Some(&silent))) -> _ => note(0),
            send(pick(2, Some(&roomy)), note(3)) -> _ => note(7),
            send(pick(4, None), note(0)) -> _ => note(0),
            send(pick(5, Some(&silent)), note(6)) -> _ => note(0),
        };
        assert_eq!(log.take(), [1, 2, 3, 4, 5, 6, 7]);
    });
}

#[test]
fn an_arm_that_ends_in_a_block_needs_no_comma() {
    run(1, || {
        let chans = [(); 6].map(|()| Chan::new(1));
        let which = || {
            select! {
                recv(chans[0]) -> _ => { 0 }
                recv(chans[1]) -> value => if value.is_some() { 1 } else { 99 }
                recv(chans[2]) -> value => match value { Some(()) => 2, None => 99 }
                recv(chans[3]) -> _ => { 3 },
                recv(chans[4]) -> _ => 4,
                recv(chans[5]) -> _ => { 5 }
                default => { 6 }
            }
        };
        for (index, chan) in chans.iter().enumerate() {
            chan.send(()).unwrap();
            assert_eq!(which(), index);
        }
        assert_eq!(which(), 6);
    });
}

#[test]
fn an_arm_can_break_continue_and_return() {
    fn sum_of_odd(chan: &Chan<u32>) -> Option<u32> {
        let mut sum = 0;
        loop {
            sum += select! {
                recv(chan) -> value => match value? {
                    even if even % 2 == 0 => continue,
                    odd => odd,
                }
                default => break,
            };
        }
        Some(sum)
    }
    run(1, || {
        let chan = Chan::new(4);
        (1..=4).for_each(|n| chan.send(n).unwrap());
        assert_eq!(sum_of_odd(&chan), Some(4));
        chan.close();
        assert_eq!(sum_of_odd(&chan), None);
    });
}

#[test]
fn selects_nest_and_see_through_pointers() {
    run(1, || {
        let (outer, mut inner) = (Arc::new(Chan::new(1)), Chan::new(1));
        let inner = &mut inner;
        let value = select! {
            send(outer, 1) -> _ => select! {
                send(inner, 2) -> _ => select! { recv(&&outer) -> value => value },
            },
        };
        assert_eq!((value, inner.recv()), (Some(1), Some(2)));
    });
}
