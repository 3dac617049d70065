// The viewer itself: its controls, and the step that it is on.

const PLAY_PERIOD_MS = 1100;
/** How many steps Shift with an arrow key moves. */
const STRIDE = 10;

class Viewer {
  /** An index into `stops`. */
  position = 0;
  /** @type {number | undefined} */ selected;
  /** @type {number | undefined} */ player;
  counter = el("span", "counter quiet");
  words = el("div", "sentence");
  board = el("div", "board");
  slider = el("input", "slider");
  play = button("Play", "Play or pause", () => this.setPlaying(this.player === undefined));

  /** @param {HTMLElement} root @param {Recording} recording */
  constructor(root, recording) {
    this.root = root;
    this.recording = recording;
    this.history = new RunHistory(recording);
    this.world = new World(recording.procs);
    const isWhole = root.classList.contains("whole");
    const first = isWhole ? 0 : recording.start;
    this.stops = this.history.stops.filter((step) => step >= first);
    const mark = recording.difference?.step;
    this.timeline = new Timeline(this.history, { first, mark }, (step) => this.seek(step));
    this.words.ariaLive = "polite";
    fill(
      root,
      el(isWhole ? "h1" : "div", "title", recording.title),
      ...this.notices(),
      this.timeline.element,
      this.controls(),
      this.words,
      this.board,
      el("p", "help quiet", "← and → step, ten at a time with Shift. Click any G for its life."),
    );
    root.tabIndex = 0;
    root.role = "group";
    root.ariaLabel = `Replay: ${recording.title}`;
    root.addEventListener("click", (event) => this.onClick(event));
    (isWhole ? document.body : root).addEventListener("keydown", (event) => this.onKey(event));
    this.seek(mark ?? recording.start);
  }

  notices() {
    const { lost, steps, difference } = this.recording;
    const cut = `This trace was cut: it has the first ${count(steps.length, "event")}, and lost the ${figure(lost)} after them.`;
    const jump = difference && button("Go to it", "Go to it", () => this.seek(difference.step));
    return [
      lost > 0 && el("p", "notice", cut),
      !!jump && el("p", "notice", "One step is marked: the first to differ from the reference. ", jump),
    ];
  }

  controls() {
    Object.assign(this.slider, { type: "range", max: this.stops.length - 1, ariaLabel: "Step" });
    this.slider.addEventListener("input", () => this.go(this.slider.valueAsNumber));
    return el(
      "div",
      "controls",
      button("← Back", "Back", () => this.go(this.position - 1)),
      button("Next →", "Next", () => this.go(this.position + 1)),
      this.play,
      this.slider,
      this.counter,
    );
  }

  /** @param {boolean} playing */
  setPlaying(playing) {
    window.clearInterval(this.player);
    if (playing && this.position === this.stops.length - 1) this.go(0);
    const advance = () => this.go(this.position + 1);
    this.player = playing ? window.setInterval(advance, PLAY_PERIOD_MS) : undefined;
    fill(this.play, playing ? "Pause" : "Play");
  }

  /** @param {MouseEvent} event */
  onClick({ target }) {
    const clicked = target instanceof Element && target.closest("[data-g], [data-step]");
    if (!(clicked instanceof HTMLElement)) return;
    const { g, step } = clicked.dataset;
    if (step) this.seek(Number(step));
    else this.select(Number(g));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const stride = event.shiftKey ? STRIDE : 1;
    if (event.key === "ArrowRight") this.go(this.position + stride);
    else if (event.key === "ArrowLeft") this.go(this.position - stride);
    else if (event.key === "Home") this.go(0);
    else if (event.key === "End") this.go(Infinity);
    else if (event.key === "Escape") this.select(undefined);
    else return;
    // The book turns its pages with the same keys.
    event.stopPropagation();
    event.preventDefault();
  }

  /** @param {number | undefined} g */
  select(g) {
    this.selected = g;
    this.go(this.position);
  }

  /** Goes to the last stop that is not after `step`. @param {number} step */
  seek(step) {
    this.go(lastIndex(this.stops.length, (position) => this.stops[position] <= step));
  }

  /** @param {number} position */
  go(position) {
    const { steps, procs } = this.recording;
    this.position = Math.max(0, Math.min(position, this.stops.length - 1));
    if (this.position === this.stops.length - 1) this.setPlaying(false);
    const now = this.stops[this.position];
    // Going back is starting again, which takes milliseconds even for the longest recording.
    if (this.world.applied > now + 1) this.world = new World(procs);
    while (this.world.applied <= now) this.world.apply(steps[this.world.applied]);
    this.draw(now);
  }

  /** @param {number} now */
  draw(now) {
    const { history, selected, root } = this;
    const { steps, difference } = this.recording;
    this.slider.valueAsNumber = this.position;
    const place = `step ${figure(this.position + 1)} of ${figure(this.stops.length)}`;
    fill(this.counter, `${place}, at ${duration(steps[now].at)}`);
    fill(
      this.words,
      el("span", "said", sentence(history, now)),
      difference?.step === now && el("span", "differs", differenceWords(difference.expected)),
    );
    // The button that has the focus is about to go, and the keys must keep working.
    if (this.board.contains(document.activeElement)) root.focus({ preventScroll: true });
    fill(
      this.board,
      ...board(this.world, steps[now], history),
      selected !== undefined && life(history, selected, now, () => this.select(undefined)),
    );
    for (const it of this.board.querySelectorAll(`[data-g="${selected}"]`)) {
      it.classList.add("selected");
    }
    this.timeline.show(now, selected);
  }
}

/** Starts the viewer whose element and data come just before `script`. @param {Element} script */
function start(script) {
  const data = script.previousElementSibling;
  const root = data?.previousElementSibling;
  if (!data || !(root instanceof HTMLElement)) throw new Error("the viewer's element is missing");
  /** @type {Recording} */
  const recording = JSON.parse(data.textContent ?? "");
  if (root.classList.contains("whole")) document.title = recording.title;
  if (recording.steps.length > 0) new Viewer(root, recording);
  else fill(root, "Nothing was recorded.");
}

