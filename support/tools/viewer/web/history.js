// One pass over a recording, for all that needs more than one step: the timeline's spans, each G's
// life, and the facts that complete a step's sentence.

/** More lanes than this, of Ps or of Ms, would not be readable. */
const MOST_LANES = 32;

/**
 * A span and a period each last until the next in their list.
 * @typedef {Activity & {step: number}} Span
 * @typedef {Status & {step: number}} Period
 */

/**
 * @typedef {object} Facts
 * @property {Happening} [cause] Why a `Stop` happened.
 * @property {string} [place] The queue in which this step's G was next seen.
 * @property {number[]} [loot] The Gs of a `Steal`, as far as they were seen.
 */

class RunHistory {
  /** @type {Span[][]} */ pLanes = [];
  /** @type {Span[][]} */ mLanes = [];
  /** @type {Map<number, Period[]>} */ lives = new Map();
  /** @type {Facts[]} */ facts = [];
  /** Steps that another one tells of, as a `Stop` does of its `Yield`. @type {Set<number>} */
  folded = new Set();
  /** Each M's latest step of each kind that a later step completes. @type {Map<string, number>} */
  unfinished = new Map();
  usesRings = false;
  usesTimers = false;

  /** @param {Recording} recording */
  constructor(recording) {
    this.steps = recording.steps;
    const world = (this.end = new World(recording.procs));
    world.onStatus = (g, status) => {
      const life = this.lives.get(g) ?? [];
      life.push({ ...status, step: world.applied });
      this.lives.set(g, life);
    };
    this.steps.forEach((step, index) => {
      this.facts.push({});
      this.link(step, index, world);
      world.apply(step);
      this.notePlaces(step);
      this.extendLanes(world, index);
    });
    /** The steps that the controls stop at. */
    this.stops = [...this.steps.keys()].filter((index) => !this.folded.has(index));
  }

  /** @param {Step} step @param {number} index @param {World} before */
  link({ event, m, p, changes }, index, before) {
    if (m === undefined) return;
    if (event.kind === "Yield" || event.kind === "Park" || event.kind === "Exit") {
      this.unfinished.set(`leave ${m}`, index);
    } else if (event.kind === "Stop") {
      this.facts[index].cause = before.m(m).leaving;
      const request = this.finish(`leave ${m}`);
      if (request !== undefined) this.folded.add(request);
      if (this.facts[index].cause?.kind === "StackMove") this.folded.add(index);
    } else if (event.kind === "Steal") {
      this.unfinished.set(`steal ${m}`, index);
      this.facts[index].loot = (changes ?? []).flatMap((change) =>
        change.of === "Ring" && change.p === p ? change.added : [],
      );
    } else if (event.kind === "Run") {
      const theft = this.finish(`steal ${m}`);
      if (theft !== undefined && event.from === "Stolen") this.facts[theft].loot?.push(event.g);
    }
  }

  /** @param {string} key */
  finish(key) {
    const index = this.unfinished.get(key);
    this.unfinished.delete(key);
    return index;
  }

  /** @param {Step} step */
  notePlaces({ changes }) {
    /** @param {number | null} g @param {string} place */
    const seen = (g, place) => {
      const period = g === null ? undefined : this.lives.get(g)?.at(-1);
      if (period?.is === "queued") this.facts[period.step].place ??= place;
    };
    for (const change of changes ?? []) {
      if (change.of === "Timer") this.usesTimers = true;
      else if (change.of === "Global") change.added.forEach((g) => seen(g, "the global queue"));
      else {
        this.usesRings = true;
        if (change.of === "Runnext") seen(change.g, `P${change.p}'s runnext`);
        else change.added.forEach((g) => seen(g, `P${change.p}'s ring`));
      }
    }
  }

  /** @param {World} world @param {number} step */
  extendLanes(world, step) {
    /** @param {Span[]} lane @param {Activity} now */
    const extend = (lane, now) => {
      const last = lane[lane.length - 1];
      if (last?.text !== now.text || last.g !== now.g) lane.push({ ...now, step });
    };
    for (let id = 0; id < Math.min(world.ps.length, MOST_LANES); id++) {
      extend((this.pLanes[id] ??= []), activityOfP(world, id));
    }
    for (let id = 0; id < Math.min(world.ms.length, MOST_LANES); id++) {
      extend((this.mLanes[id] ??= []), activityOfM(world.ms[id]));
    }
  }

  /** Where a G's time went, and how often it ran on another P than last time. @param {number} g */
  totals(g) {
    const life = this.lives.get(g) ?? [];
    /** @type {Map<string, number>} */
    const times = new Map([
      ["running", 0],
      ["queued", 0],
    ]);
    life.forEach((period, index) => {
      if (period.is === "ended") return;
      const until = this.steps[life[index + 1]?.step ?? this.steps.length - 1].at;
      const words = statusWords(period);
      times.set(words, (times.get(words) ?? 0) + until - this.steps[period.step].at);
    });
    const ps = life.flatMap(({ p }) => p ?? []);
    return { times, migrations: ps.filter((p, index) => index > 0 && p !== ps[index - 1]).length };
  }
}

