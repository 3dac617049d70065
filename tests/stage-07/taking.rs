//! 7.4: taking a P, one step at a time. The races are in `models.rs`.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use support::Tenure::{Held, Lost, Over, Wanted};
use support::sync::Relaxed;
use support::{Chan, Config, GStatus, Injection, Mode, PStatus, go};

use super::scene::Scene;
use super::watch::{Watch, handed_off, ms, queue_a_g};
use crate::stage::lazy::reentersyscall;
use crate::stage::retake::FOLLOW_UP;
use crate::stage::sched::WITHOUT_FREEZING;
use crate::stage::tenure::{Slice, Taking, reclaim, try_take_p};

pub fn a_syscall_keeps_its_p_and_is_counted() {
    for (before, after) in [(7, 8), (u32::MAX, 0)] {
        let scene = Scene::new(1);
        let Scene { m, p, g, .. } = scene;
        p.syscalltick.store(before, Relaxed);
        reentersyscall(m, g);
        let status = g.status.load(Relaxed);
        assert_eq!(status, GStatus::Syscall, "the G is in a system call");
        assert_eq!(scene.held_p(), Some(p), "the M keeps its P");
        assert_eq!(m.oldp.get(), Some(p), "m.oldp remembers the P");
        let tick = p.syscalltick.load(Relaxed);
        assert_eq!(tick, after, "syscalltick counts the call, and wraps");
    }
}

pub fn takes_the_p_of_an_m_outside_the_runtime() {
    for (mode, tenure) in [(Mode::User, Wanted), (Mode::Syscall, Held)] {
        let scene = Scene::new(1).with_tenure(tenure);
        scene.m.mode.store(mode, Relaxed);
        assert_eq!(
            try_take_p(scene.m, scene.p),
            Taking::Taken,
            "an M in {mode:?} mode is not using its P, and its tenure was {tenure:?}. Nobody else may have asked it yet"
        );
        assert_eq!(scene.tenure(), Lost, "the M must be able to find out");
        assert_eq!(
            (scene.held_p(), scene.p.status.load(Relaxed)),
            (None, PStatus::Idle),
            "releasep parts the M from its P"
        );
        assert_eq!(scene.sched.npidle(), 0, "the P is the caller's to pass on");
    }
}

pub fn never_takes_from_inside_the_runtime() {
    let scene = Scene::new(1);
    scene.m.mode.store(Mode::Runtime, Relaxed);
    assert_eq!(
        (try_take_p(scene.m, scene.p), scene.held_p()),
        (Taking::InRuntime, Some(scene.p)),
        "an M inside the runtime may be using its P"
    );
    assert_eq!(scene.tenure(), Wanted, "the request stands");
}

pub fn misses_an_m_that_has_moved_on() {
    let scene = Scene::new(2);
    assert_eq!(
        (try_take_p(scene.m, scene.sched.p(1)), scene.held_p()),
        (Taking::Missed, Some(scene.p)),
        "sysmon came for P1, but the M holds another P by now"
    );
    assert_ne!(scene.tenure(), Lost, "an M that kept its P is not Lost");

    let scene = Scene::new(1).with_tenure(Over);
    assert_eq!(
        (try_take_p(scene.m, scene.p), scene.tenure()),
        (Taking::Missed, Over),
        "only Wanted may become Lost"
    );
}

pub fn reclaim_reports_what_happened() {
    for (scene, expected) in [
        (Scene::new(1), (Slice::Continues, Held)),
        (Scene::new(1).with_tenure(Wanted), (Slice::Ended, Held)),
        (Scene::new(1).lost(), (Slice::Continues, Held)),
        (Scene::new(1).with_tenure(Over), (Slice::Continues, Over)),
    ] {
        let (before, p) = (scene.tenure(), scene.held_p());
        assert_eq!(
            (reclaim(scene.m), scene.tenure()),
            expected,
            "reclaim's answer and the new tenure, when it was {before:?}"
        );
        assert_eq!(scene.held_p(), p, "reclaim neither takes nor gives a P");
    }
}

pub fn a_slow_syscall_is_retaken_at_second_sight() {
    let mut watch = Watch::new(Config::with_procs(1));
    let Scene { m, p, g, .. } = watch.scene;
    let step = Duration::from_micros(20);
    m.mode.store(Mode::Syscall, Relaxed);
    for call in 0..10 {
        g.status.store(GStatus::Running, Relaxed);
        reentersyscall(m, g);
        watch.pass_at(step * call);
        assert_eq!(handed_off(), [], "each pass saw another call: all quick");
    }
    watch.pass_at(step * 10);
    assert_eq!(handed_off(), [p.id], "two passes saw the same call");
}

/// Whether a goroutine that computes has lost its P, one pass after it was asked for it.
fn loses_its_p(mut watch: Watch) -> bool {
    watch.pass_at(ms(0));
    watch.pass_at(ms(10));
    let asked = (watch.scene.tenure(), handed_off());
    assert_eq!(asked, (Wanted, vec![]), "at 10 ms it is only asked");
    watch.pass_at(ms(10) + FOLLOW_UP);
    let strays = watch.scene.sched.lock().strays.len();
    assert_eq!(strays, handed_off().len(), "a hog with no P is a stray");
    strays == 1
}

pub fn a_hog_is_asked_and_then_retaken() {
    let watch = Watch::new(Config::with_procs(1));
    assert!(loses_its_p(watch), "a hog that ignores the flag is retaken");
}

pub fn a_hog_is_spared_when_a_thread_would_be_wasted() {
    let configured = |change: fn(&mut Config)| {
        let mut config = Config::with_procs(1);
        change(&mut config);
        Watch::new(config)
    };
    let armed = configured(|_| {});
    armed.scene.g.injection.store(Injection::Armed, Relaxed);
    for (watch, why) in [
        (configured(|it| it.procs = 2), "nobody is waiting for its P"),
        (configured(|it| it.max_threads = 1), "threads are short"),
        (configured(|it| it.async_preempt = false), "force is off"),
        (armed, "a signal will switch it out"),
    ] {
        assert!(!loses_its_p(watch), "a hog keeps its P when {why}");
    }
    let watch = configured(|it| it.procs = 2);
    queue_a_g(watch.scene.p);
    assert!(loses_its_p(watch), "a G is waiting behind this hog");
}

pub fn reclaim_leaves_idle_ps_alone() {
    let scene = Scene::new(1).lost();
    scene.sched.lock().pidleput(scene.p);
    reclaim(scene.m);
    assert_eq!(
        (scene.held_p(), scene.sched.npidle()),
        (None, 1),
        "reclaim does not look for another P: exitsyscall does, and tries m.oldp first. These are (m.p, idle Ps)"
    );
}

/// The first chapter's code, as a whole runtime.
pub fn retaking_alone_ends_starvation() {
    static MAIN_RAN_AGAIN: AtomicBool = AtomicBool::new(false);
    harness::suspect("a hog keeps the only P, or cannot get another once it has lost it");
    let runtime = harness::runtime(&WITHOUT_FREEZING).preempt(true);
    let main = || {
        let progress = Chan::new(0);
        let report = progress.clone();
        go(move || {
            report.send("started").unwrap();
            while !MAIN_RAN_AGAIN.load(Relaxed) {
                std::hint::spin_loop();
            }
            report.send("finished").unwrap();
        });
        progress.recv();
        MAIN_RAN_AGAIN.store(true, Relaxed);
        progress.recv()
    };
    // SAFETY: no goroutine here uses a thread-local.
    let last_report = unsafe { runtime.time_slice(ms(1)).run(main) };
    assert_eq!(last_report, Some("finished"));
}
