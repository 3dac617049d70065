// The runtime's state after some number of steps. Queues change only as the recording says that
// memory did: nothing here knows what a right scheduler would do.

class Queue {
  /** Every G that has ever been put. @type {number[]} */
  all = [];
  head = 0;

  /** @param {{added: number[], taken: number}} change */
  apply({ added, taken }) {
    for (const g of added) this.all.push(g);
    this.head += taken;
  }

  get length() {
    return this.all.length - this.head;
  }
}

class Processor {
  ring = new Queue();
  /** @type {number | null} */ runnext = null;
  /** @type {number | null} */ timer = null;
  /** @type {number | undefined} */ m;
  idle = false;
}

class Machine {
  /** @type {number | undefined} */ p;
  /** @type {number | undefined} */ g;
  /** @type {"awake" | "starting" | "asleep" | "polling" | "syscall" | "tied"} */
  doing = "awake";
  spinning = false;
  name = "";
  /** Why its goroutine is about to stop. @type {Happening | undefined} */
  leaving;
}

/**
 * @typedef {object} Status
 * @property {"queued" | "running" | "syscall" | "waiting" | "ended"} is
 * @property {WaitReason} [reason]
 * @property {number} [p]
 */

class World {
  /** How many steps have been applied. */
  applied = 0;
  global = new Queue();
  /** @type {Processor[]} */ ps = [];
  /** @type {Machine[]} */ ms = [];
  /** @type {Map<number, WaitReason>} */ waiting = new Map();
  /** The size of each stack that has moved. @type {Map<number, number>} */ stacks = new Map();
  /** @type {(g: number, status: Status) => void} */ onStatus = () => {};

  /** @param {number} procs */
  constructor(procs) {
    this.procs = procs;
    this.p(procs - 1);
  }

  /** @param {number} id */
  p(id) {
    while (this.ps.length <= id) this.ps.push(new Processor());
    return this.ps[id];
  }

  /** @param {number} id */
  m(id) {
    while (this.ms.length <= id) this.ms.push(new Machine());
    return this.ms[id];
  }

  /** @param {Step} step */
  apply(step) {
    for (const change of step.changes ?? []) {
      if (change.of === "Global") this.global.apply(change);
      else if (change.of === "Ring") this.p(change.p).ring.apply(change);
      else if (change.of === "Runnext") this.p(change.p).runnext = change.g;
      else this.p(change.p).timer = change.due;
    }
    // The thread that starts a runtime is not one of its Ms.
    const m = step.m === undefined ? new Machine() : this.m(step.m);
    if (step.m !== undefined) this.bind(step.m, step.p);
    m.g = step.g;
    if (m.doing !== "syscall" && m.doing !== "tied") m.doing = "awake";
    this.applyToGs(step, m);
    this.applyToMsAndPs(step, m);
    this.applied += 1;
  }

  /** @param {Step} step @param {Machine} m */
  applyToGs({ event, g, p }, m) {
    switch (event.kind) {
      case "Spawn":
      case "Ready":
        return this.setStatus(event.g, { is: "queued" });
      case "Run":
        m.leaving = undefined;
        return this.setStatus(event.g, { is: "running", p });
      case "Yield":
      case "Park":
      case "Exit":
        m.leaving = event;
        return;
      case "Stop":
        m.g = undefined;
        if (m.leaving?.kind === "Park") {
          return this.setStatus(g, { is: "waiting", reason: m.leaving.reason });
        }
        return this.setStatus(g, { is: m.leaving?.kind === "Exit" ? "ended" : "queued" });
      case "SyscallEnter":
        m.doing = "syscall";
        return this.setStatus(g, { is: "syscall" });
      case "SyscallExit":
        m.doing = "awake";
        m.leaving = event;
        return this.setStatus(g, { is: "running", p });
      case "Tie":
        this.m(event.m).doing = "tied";
        return this.setStatus(event.g, { is: "queued" });
      case "StackMove":
        m.leaving ??= event;
        if (g !== undefined) this.stacks.set(g, event.to);
    }
  }

  /** @param {Step} step @param {Machine} m */
  applyToMsAndPs({ event }, m) {
    switch (event.kind) {
      case "Spin":
        m.spinning = event.spinning;
        return;
      case "Sleep":
      case "PollBlock":
        m.doing = event.kind === "Sleep" ? "asleep" : "polling";
        return;
      case "NewThread":
        this.m(event.m).doing = "starting";
        return;
      case "Name":
        m.name = event.text;
        return;
      case "Idle":
      case "Busy":
        this.p(event.p).idle = event.kind === "Idle";
        return;
      case "Handoff":
      case "Retake":
        return this.release(event.p);
      case "Preempt":
        // A goroutine that is already on its way out keeps its own reason.
        if (this.m(event.m).leaving?.kind === "SyscallExit") this.m(event.m).leaving = event;
        this.m(event.m).leaving ??= event;
        return;
      case "Wake": {
        const woken = this.m(event.m);
        this.bind(event.m, event.p);
        if (woken.doing === "tied") this.setStatus(woken.g, { is: "running", p: event.p });
        if (woken.doing !== "syscall") woken.doing = "awake";
        return;
      }
      case "Resize":
        this.procs = event.procs;
        this.p(event.procs - 1);
    }
  }

  /** @param {number | undefined} g @param {Status} status */
  setStatus(g, status) {
    if (g === undefined) return;
    if (status.reason) this.waiting.set(g, status.reason);
    else this.waiting.delete(g);
    this.onStatus(g, status);
  }

  /** @param {number} m @param {number | undefined} p */
  bind(m, p) {
    const held = this.m(m).p;
    if (held === p) return;
    if (held !== undefined) this.release(held);
    if (p === undefined) return;
    this.release(p);
    this.m(m).p = p;
    this.p(p).m = m;
  }

  /** @param {number} p */
  release(p) {
    const holder = this.p(p).m;
    if (holder !== undefined) this.m(holder).p = undefined;
    this.p(p).m = undefined;
  }
}

/**
 * What an M or a P is doing. `kind` is a class in the style sheet.
 * @typedef {{kind: string, text: string, g?: number}} Activity
 */

/** @param {Machine} m @returns {Activity} */
function activityOfM({ doing, g, p, spinning, name }) {
  if (doing === "syscall") return { kind: "syscall", text: "in a system call", g };
  if (doing === "tied") return { kind: "stranded", text: "waiting for a P", g };
  if (g !== undefined && p === undefined) return { kind: "stranded", text: "without a P", g };
  if (g !== undefined) return { kind: "running", text: "running", g };
  if (doing === "polling") return { kind: "polling", text: "in the poller" };
  if (doing !== "awake") return { kind: "resting", text: doing };
  if (name) return { kind: "resting", text: name };
  if (spinning) return { kind: "spinning", text: "spinning" };
  return { kind: "scheduling", text: "scheduling" };
}

/** @param {World} world @param {number} id @returns {Activity} */
function activityOfP(world, id) {
  const { idle, m } = world.p(id);
  if (id >= world.procs) return { kind: "resting", text: "removed" };
  if (idle) return { kind: "resting", text: "idle" };
  return m === undefined ? { kind: "resting", text: "no M" } : activityOfM(world.m(m));
}

