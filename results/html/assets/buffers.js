// The buffers: what each rank holds at this moment, and whose contributions are in it.

class BuffersView extends View {
  /** @type {Int32Array | undefined} each content's colour as a pixel */
  #pixels;

  get memory() {
    return /** @type {Memory} */ (this.scene.memory);
  }

  /**
   * The last change to a cell so far.
   * @param {Cell} cell
   * @returns {Change | undefined}
   */
  latest({ changes }) {
    let next = changes.length;
    if (next > 8) next = firstIndex(next, (i) => changes[i].at > this.stage.time);
    while (next > 0 && changes[next - 1].at > this.stage.time) next--;
    return next > 0 ? changes[next - 1] : undefined;
  }

  /**
   * @param {Cell} cell
   * @param {number} row
   */
  box(cell, row) {
    const { plot } = this;
    return { x: plot.x + cell.left * plot.width, y: this.top(row), width: (cell.right - cell.left) * plot.width, height: this.rowHeight };
  }

  draw() {
    const { pen, memory, scene, stage } = this;
    const height = Math.min(pen.height - 1.3 * pen.em, scene.rows.length * 3.4 * pen.em);
    const plot = (this.plot = { x: this.rowMargin, y: 1.2 * pen.em, width: pen.width - this.rowMargin - 2, height });
    for (const { name, left, right } of memory.columns) {
      pen.text(name, { x: plot.x + ((left + right) / 2) * plot.width, y: 0.5 * pen.em }, stage.colours.muted, { size: 0.8 * pen.em });
    }
    this.drawRows();
    if (this.rowHeight < 5 || memory.cells.reduce((sum, cells) => sum + cells.length, 0) > 2500) {
      this.#drawPixels();
    } else {
      const round = stage.round(scene);
      const roundStart = round ? (scene.rounds[round - 2] ?? 0) : Infinity;
      memory.cells.forEach((cells, row) => cells.forEach((cell) => {
        const change = this.latest(cell);
        const whole = this.box(cell, row);
        const box = inset(whole, Math.min(1.5, whole.width / 8, whole.height / 12));
        drawContent(pen, box, memory, change?.content ?? -1);
        if (change && change.at > roundStart && box.width > 5) pen.outline(box, stage.colours.emphasis, Math.min(2, box.height / 6));
      }));
    }
    this.drawBorders();
  }

  #drawPixels() {
    const { memory, plot } = this;
    const colours = (this.#pixels ??= Int32Array.from(memory.contents, (content) => pixel(...channels(content.fill))));
    const [across, empty] = [Math.ceil(plot.width), pixel(...channels(EMPTY))];
    this.pen.raster(plot, across, memory.cells.length, (pixels) => {
      memory.cells.forEach((cells, row) => {
        for (const cell of cells) {
          const [left, right] = [Math.round(cell.left * across), Math.round(cell.right * across)];
          if (left === right) continue;
          const content = this.latest(cell)?.content ?? -1;
          for (let x = left; x < right; x++) pixels[row * across + x] = content < 0 ? empty : colours[content];
        }
      });
    });
  }

  /** @param {Point} point */
  describe(point) {
    const row = this.rowAt(point);
    const cell = this.memory.cells[row]?.find((cell) => contains(this.box(cell, row), point));
    if (!cell) return [];
    const change = this.latest(cell);
    return [
      `${nameRow(this.scene.rows[row])}, ${this.memory.columns[cell.column].name}: ${formatBytes(cell.bytes)} at byte ${cell.offset}`,
      ...describeContent(this.memory.contents[change?.content ?? -1]),
      change && change.at > 0 ? `since ${formatTime(change.at)}` : "",
    ];
  }
}

const EMPTY = "#f1f3f5";

/**
 * Draws a block. In a reduction, a strip along its foot has a place for each rank.
 * @param {Pen} pen
 * @param {Box} box
 * @param {Memory} memory
 * @param {number} index of its content, or -1
 */
function drawContent(pen, box, memory, index) {
  const content = memory.contents[index];
  pen.fill(box, content?.fill ?? EMPTY);
  if (!content) return;
  let { height } = box;
  if (memory.reduces && height >= 1.1 * pen.em) {
    const [strip, each] = [Math.min(0.22 * height, 0.45 * pen.em), box.width / memory.colours.length];
    height -= strip;
    pen.fill({ ...box, y: box.y + height, height: strip }, "#e9ebee");
    for (const [first, last] of content.ranks) {
      for (let rank = first; rank <= last; rank++) pen.fill({ x: box.x + rank * each, y: box.y + height, width: each, height: strip }, memory.colours[rank]);
    }
  }

  const write = (/** @type {string} */ text, /** @type {number} */ down, /** @type {number} */ lines, bold = false) =>
    pen.text(text, { x: box.x + box.width / 2, y: box.y + down * height + 0.5 }, content.ink,
      { size: Math.min(0.9 * pen.em, (0.9 * height) / lines), room: box.width - 3, bold });
  const mark = content.flaw ? "✗ " : "";
  const { values } = content;
  const labels = (values && content.order ? [content.order, content.label] : [content.label]).map((label) => mark + label);
  if (values && height >= 1.6 * pen.em && write(values, 0.73, 2, true)) labels.some((label) => write(label, 0.27, 2));
  else [...(values ? labels.map((label) => `${label}  ▸  ${values}`) : []), ...labels].some((label) => write(label, 0.5, 1));
}
