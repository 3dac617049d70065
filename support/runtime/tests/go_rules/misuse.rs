//! A call from the wrong place fails every time, even if it has nobody to wake or to wait for.

use gmp::{Context, Mutex, Once, RwLock, Timer, WaitGroup, syscall};

use crate::*;

type Call = Box<dyn FnOnce() + Send>;

fn call<T: Send + 'static>(subject: T, work: fn(T)) -> Call {
    Box::new(move || work(subject))
}

/// Calls that would not wait, each on something that the calling runtime has already used.
fn calls() -> Vec<Call> {
    let (group, once, chan) = (WaitGroup::new(), Once::new(), Chan::new(9));
    let (context, timer) = (Context::background().with_cancel(), Timer::new(HOUR));
    group.add(9);
    once.call_once(|| {});
    chan.send(()).unwrap();
    let mutexes = [(); 2].map(|()| Mutex::new(()));
    mutexes.iter().for_each(|it| drop(it.lock()));
    let rwlocks = [(); 4].map(|()| RwLock::new(()));
    rwlocks.iter().for_each(|it| drop(it.read()));
    let ([a, b], [c, d, e, f]) = (mutexes, rwlocks);
    vec![
        call(group.clone(), |it| it.add(1)),
        call(group.clone(), |it| it.done()),
        call(group, |it| it.go(|| {})),
        call(once, |it| it.call_once(|| {})),
        call(a, |it| drop(it.lock())),
        call(b, |it| drop(it.try_lock())),
        call(c, |it| drop(it.read())),
        call(d, |it| drop(it.try_read())),
        call(e, |it| drop(it.write())),
        call(f, |it| drop(it.try_write())),
        call(chan.clone(), |it| _ = it.send(())),
        call(chan.clone(), |it| _ = it.recv()),
        call(chan.clone(), |it| _ = try_recv(&it)),
        call(chan.clone(), |it| _ = it.len()),
        call(chan, |it| it.close()),
        call(context.clone(), |it| _ = it.err()),
        call(context, |it| it.cancel()),
        call(timer, |it| _ = it.stop()),
    ]
}

const IN_SYSCALL: &str = "the closure given to `syscall` cannot call the runtime";

#[test]
fn inside_syscall() {
    run(1, || {
        for call in calls() {
            assert_panics(IN_SYSCALL, || syscall(call));
        }
    });
}

#[test]
fn dropping_a_guard_inside_syscall() {
    fn assert_refused<Guard>(guard: Guard) {
        assert_panics(IN_SYSCALL, || syscall(|| drop(guard)));
    }
    run(1, || {
        assert_refused(Mutex::new(()).lock());
        assert_refused(RwLock::new(()).read());
        assert_refused(RwLock::new(()).write());
    });
}

#[test]
fn a_guard_may_be_held_across_syscall() {
    run(1, || {
        let mutex = Mutex::new(1);
        let mut value = mutex.lock();
        syscall(|| *value += 1);
        drop(value);
        assert_eq!(*mutex.lock(), 2);
    });
}

/// The calls of a runtime that has ended.
fn left_over_calls() -> Vec<Call> {
    let (sender, receiver) = mpsc::channel();
    run(1, move || sender.send(calls()).unwrap());
    receiver.recv().unwrap()
}

#[test]
fn on_a_plain_thread() {
    for call in left_over_calls() {
        assert_panics("works only in a goroutine", call);
    }
}

#[test]
fn in_another_runtime() {
    let calls = left_over_calls();
    run(1, || {
        for call in calls {
            assert_panics("outside its own runtime", call);
        }
    });
}

#[test]
fn things_can_be_made_before_the_runtime_starts() {
    let (chan, group, root) = (Chan::new(1), WaitGroup::new(), Context::background());
    let (mutex, rwlock, once) = (Mutex::new(1), RwLock::new(2), Once::new());
    run(1, move || {
        group.go(move || once.call_once(|| root.cancel()));
        group.wait();
        chan.send(*mutex.lock() + *rwlock.read()).unwrap();
        assert_eq!(chan.recv(), Some(3));
    });
}
