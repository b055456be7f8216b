// The shared segment: its flag words, and its fragments changing hands.

class SegmentView extends View {
  get memory() {
    return /** @type {Memory} */ (this.scene.memory);
  }

  get segment() {
    return /** @type {Segment} */ (this.memory.segment);
  }

  /** The left and right edge of each column, as fractions of the width. */
  #edges = /** @type {number[]} */ ([]);

  /**
   * A slot without an owner is everyone's, so it is as tall as all the rows.
   * @param {Slot} slot
   */
  box(slot) {
    const { plot } = this;
    const [x, right] = [2 * slot.column, 2 * slot.column + 1].map((edge) => plot.x + this.#edges[edge] * plot.width);
    if (slot.row >= 0) return { x, y: this.top(slot.row), width: right - x, height: this.rowHeight };
    const sharing = this.segment.slots.filter((other) => other.column === slot.column && other.row < 0);
    const height = plot.height / sharing.length;
    return { x, y: plot.y + sharing.indexOf(slot) * height, width: right - x, height };
  }

  /**
   * The last write to a slot so far.
   * @param {Slot} slot
   */
  latest({ uses }) {
    for (let i = firstIndex(uses.length, (i) => uses[i].end > this.stage.time) - 1; i >= 0; i--) {
      if (uses[i].writes) return uses[i];
    }
    return undefined;
  }

  draw() {
    const { pen, stage, segment } = this;
    const height = Math.min(pen.height - 2.3 * pen.em, this.scene.rows.length * 3 * pen.em);
    this.plot = { x: this.rowMargin, y: 2.2 * pen.em, width: pen.width - this.rowMargin - 2, height };
    this.drawRows();
    this.#drawHeadings();

    /** @type {{use: Use, slot: Slot, box: Box}[]} */
    const busy = [];
    for (const slot of segment.slots) {
      const box = inset(this.box(slot), Math.min(1.5, this.rowHeight / 10));
      const now = slot.uses.filter((use) => stage.isNow(use));
      if (segment.columns[slot.column].words) this.#drawWords(slot, box, now);
      else drawContent(pen, box, this.memory, this.latest(slot)?.content ?? -1);
      busy.push(...now.map((use) => ({ use, slot, box })));
    }
    for (const { use, box } of busy.filter(({ use }) => !stage.styles[use.kind].idle)) {
      pen.outline(box, use.writes ? stage.colours.emphasis : stage.colours.ink, Math.min(2.2, box.height / 5));
    }
    for (const read of busy.filter(({ use }) => !use.writes && !stage.styles[use.kind].idle)) {
      // Data goes to another fragment, or out to its reader's own buffer.
      const written = busy.find(({ use }) => use.writes && use.row === read.use.row && use.kind === read.use.kind);
      if (read.slot.row === read.use.row && !written) continue;
      const from = { x: read.box.x + 0.85 * read.box.width, y: centre(read.box).y };
      const to = { x: (written ?? read).box.x + 0.15 * read.box.width, y: this.top(read.use.row + 0.5) };
      if (written) {
        pen.line(from, to, "#fff", 4);
        pen.line(from, to, stage.colours.emphasis, 2);
        pen.arrowhead(from, to, 0.65 * pen.em, stage.colours.emphasis);
      } else {
        const radius = Math.min(0.48 * this.rowHeight, 0.65 * pen.em);
        pen.line(from, to, stage.colours.ink);
        pen.disc(to, radius, stage.colours.ink);
        pen.text(this.scene.rows[read.use.row].label, to, "#fff", { size: 1.3 * radius, bold: true, room: 1.8 * radius });
      }
    }
  }

  #drawHeadings() {
    const { pen, plot } = this;
    const { columns } = this.segment;
    const { ink, muted } = this.stage.colours;
    // A kind of area with few columns gets wider ones, so that its name fits.
    const siblings = (/** @type {string} */ name) => columns.filter((column) => column.name === name).length;
    let edge = 0;
    const edges = columns.flatMap(({ name }, i) => {
      const left = edge + (i > 0 && name !== columns[i - 1].name ? 0.4 : 0);
      edge = left + Math.max(1, (columns.length > 12 ? 2.6 : 1.5) / siblings(name));
      return [left, edge];
    });
    this.#edges = edges.map((at) => at / edge);

    const x = (/** @type {number} */ i) => plot.x + this.#edges[i] * plot.width;
    columns.forEach(({ name, index }, i) => {
      const [left, right] = [x(2 * i), x(2 * i + 1)];
      pen.text(`${index}`, { x: (left + right) / 2, y: 1.6 * pen.em }, muted, { size: 0.72 * pen.em, room: right - left });
      if (i > 0 && name === columns[i - 1].name) return;
      const end = x(2 * (i + siblings(name)) - 1);
      pen.text(name, { x: (left + end) / 2, y: 0.55 * pen.em }, ink, { size: 0.8 * pen.em, room: end - left + 0.5 * pen.em });
    });
  }

  /**
   * @param {Slot} slot
   * @param {Box} box
   * @param {Use[]} now
   */
  #drawWords(slot, box, now) {
    const { pen, stage } = this;
    const words = this.latest(slot)?.words ?? slot.initial;
    const set = /[1-9]/.test(words.split("/")[0]);
    const spin = now.map((use) => stage.styles[use.kind]).find((style) => style.idle);
    pen.fill(box, spin?.colour ?? (set ? "#d5dae1" : EMPTY));
    const size = Math.min(0.85 * pen.em, 0.85 * box.height);
    const fits = pen.text(words, centre(box), set ? stage.colours.ink : stage.colours.border, { size, bold: set, room: box.width - 2 });
    if (set && !fits) pen.disc(centre(box), Math.min(box.width, box.height) / 5, stage.colours.ink);
  }

  /** @param {Point} point */
  describe(point) {
    const { scene, stage, segment } = this;
    const slot = segment.slots.find((slot) => contains(this.box(slot), point));
    if (!slot) return [];
    const { name, index, words } = segment.columns[slot.column];
    const write = this.latest(slot);
    const now = slot.uses.filter((use) => stage.isNow(use) && use !== write);
    const verb = (/** @type {Use} */ use) => (stage.styles[use.kind].idle ? "spinning on" : use.writes ? "writing" : "reading");
    return [
      `${name} ${index}${slot.row >= 0 ? ` of ${nameRow(scene.rows[slot.row])}` : ""}`,
      ...(words ? [`holds ${(write?.words ?? slot.initial).replace(/(\d+)\/(\d+)/, "$1 set words of $2")}`] : describeContent(this.memory.contents[write?.content ?? -1])),
      write ? `written by ${nameRow(scene.rows[write.row])} at ${formatTime(write.end)}` : "",
      ...now.slice(0, 8).map((use) => `${nameRow(scene.rows[use.row])} is ${verb(use)} it`),
    ];
  }
}
