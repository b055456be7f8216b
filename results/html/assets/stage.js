// The state that all views share: which scenes are shown, the time cursor and the zoom.

/**
 * The first index at which `reached` holds, given that it holds from there on.
 * @param {number} length
 * @param {(index: number) => boolean} reached
 */
function firstIndex(length, reached) {
  let low = 0;
  for (let high = length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/** The part of an axis that is in view, as fractions of the whole. */
class Zoom {
  start = 0;
  size = 1;

  /**
   * @param {number} factor above 1 zooms in
   * @param {number} anchor the fraction of the view that stays in place
   * @param {number} smallest
   */
  scale(factor, anchor, smallest) {
    const size = clamp(this.size / factor, Math.min(smallest, 1), 1);
    this.start = clamp(this.start + anchor * (this.size - size), 0, 1 - size);
    this.size = size;
  }

  /** @param {number} views */
  pan(views) {
    this.start = clamp(this.start + views * this.size, 0, 1 - this.size);
  }
}

class Stage {
  /** Infinity is the whole run at a glance, with no round picked out. */
  time = Infinity;
  playing = false;
  speed = 1;
  showCritical = true;
  timeZoom = new Zoom();
  rowZoom = new Zoom();
  /** @type {Scene[]} */
  shown = [];
  #requested = false;
  #lastFrame = 0;

  /**
   * @param {ReportData} data
   * @param {() => void} draw
   */
  constructor(data, draw) {
    this.styles = data.styles;
    this.colours = data.colours;
    this.draw = draw;
  }

  /** The length of the one time axis. */
  get duration() {
    return Math.max(1, ...this.shown.map((scene) => scene.duration));
  }

  /**
   * The round that a scene is in, from 1, or 0 before and after it.
   * @param {Scene} scene
   */
  round(scene) {
    if (this.time <= 0 || this.time > scene.duration || scene.rounds.length === 0) return 0;
    return 1 + firstIndex(scene.rounds.length, (i) => scene.rounds[i] >= this.time);
  }

  /**
   * Whether something is under way, or ends at this very moment.
   * @param {{start: number, end: number}} stretch
   */
  isNow({ start, end }) {
    return start < this.time && this.time <= end;
  }

  /**
   * Whether a transfer is under way, or was made in the given round.
   * @param {Transfer} transfer
   * @param {number} round
   */
  isCurrent(transfer, round) {
    return this.isNow(transfer) || (transfer.round === round && transfer.start < this.time);
  }

  /** @param {number} time */
  seek(time) {
    this.playing = false;
    this.#moveTo(time);
  }

  /**
   * Goes to the next or the previous end of a round, in any scene that is shown.
   * @param {1 | -1} direction
   */
  step(direction) {
    const stops = [0, this.duration, Infinity, ...this.shown.flatMap((scene) => scene.rounds)];
    const ahead = stops.filter((stop) => (direction > 0 ? stop > this.time : stop < this.time));
    this.seek(ahead.reduce((a, b) => (direction > 0 ? Math.min(a, b) : Math.max(a, b)), ahead[0] ?? 0));
  }

  togglePlay() {
    this.playing = !this.playing;
    this.#lastFrame = performance.now();
    this.#moveTo(this.playing && this.time >= this.duration ? 0 : this.time);
  }

  /**
   * @param {number} factor
   * @param {number} [anchor] by default the cursor, if it is in view
   */
  zoomTime(factor, anchor) {
    const cursor = (this.time / this.duration - this.timeZoom.start) / this.timeZoom.size;
    this.timeZoom.scale(factor, anchor ?? (cursor >= 0 && cursor <= 1 ? cursor : 0.5), Math.max(1e-7, 1000 / this.duration));
    this.refresh();
  }

  /**
   * @param {number} factor
   * @param {number} anchor
   */
  zoomRows(factor, anchor) {
    this.rowZoom.scale(factor, anchor, 4 / Math.max(...this.shown.map((scene) => scene.rows.length)));
    this.refresh();
  }

  resetZoom() {
    this.timeZoom = new Zoom();
    this.rowZoom = new Zoom();
    this.refresh();
  }

  /** Asks for everything to be drawn again, once, before the next frame. */
  refresh() {
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame(() => {
      this.#requested = false;
      if (this.playing) this.#advance();
      this.draw();
    });
  }

  #advance() {
    const now = performance.now();
    const rounds = Math.max(...this.shown.map((scene) => scene.rounds.length));
    const secondsPerView = clamp(rounds, 5, 15) / this.speed;
    const time = this.time + ((now - this.#lastFrame) / 1000 / secondsPerView) * this.duration * this.timeZoom.size;
    this.#lastFrame = now;
    this.playing = time <= this.duration;
    this.#moveTo(this.playing ? time : Infinity);
  }

  /** @param {number} time */
  #moveTo(time) {
    this.time = time;
    const cursor = (time / this.duration - this.timeZoom.start) / this.timeZoom.size;
    if (time !== Infinity && (cursor < 0 || cursor > 1)) this.timeZoom.pan(cursor - 0.1);
    this.refresh();
  }
}
