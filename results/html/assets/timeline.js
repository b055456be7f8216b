// The timeline: what each rank does, an arrow for each transfer, and the critical path.

/** Past these numbers in view, spans are blended into pixels and arrows are left out. */
const MAX_SHAPES = 6000;
const MAX_ARROWS = 1200;

class Timeline extends View {
  /** The picture without the cursor, kept while only the cursor moves. */
  #backdrop = element("canvas", "");
  #backdropKey = "";
  /** @type {Transfer[]} */
  arrows = [];
  #hiddenArrows = 0;
  /** The left edge, in picoseconds, and the pixels to one of them. */
  #start = 0;
  #scale = 1;

  /**
   * @param {Stage} stage
   * @param {Scene} scene
   */
  constructor(stage, scene) {
    super(stage, scene);
    listenForGestures(this);
  }

  /** @param {number} row */
  top(row) {
    const { start, size } = this.stage.rowZoom;
    return this.plot.y + ((row / this.scene.rows.length - start) / size) * this.plot.height;
  }

  /** @param {number} time */
  x(time) {
    return this.plot.x + (time - this.#start) * this.#scale;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.#start + (x - this.plot.x) / this.#scale;
  }

  /**
   * @param {number} time
   * @param {number} row
   */
  point(time, row) {
    return { x: this.x(time), y: this.top(row + 0.5) };
  }

  draw() {
    const { pen, stage } = this;
    const { em } = pen;
    this.plot = { x: this.rowMargin, y: 1.2 * em, width: pen.width - this.rowMargin - 1.2 * em, height: pen.height - 2.7 * em };
    this.#start = stage.timeZoom.start * stage.duration;
    this.#scale = this.plot.width / (stage.timeZoom.size * stage.duration);

    const key = JSON.stringify([this.plot, this.#start, this.#scale, stage.rowZoom, stage.showCritical, devicePixelRatio]);
    if (key === this.#backdropKey) {
      pen.context.drawImage(this.#backdrop, 0, 0, this.#backdrop.width / devicePixelRatio, this.#backdrop.height / devicePixelRatio);
    } else {
      this.#drawBackdrop();
      Object.assign(this.#backdrop, { width: pen.canvas.width, height: pen.canvas.height });
      this.#backdrop.getContext("2d")?.drawImage(pen.canvas, 0, 0);
      this.#backdropKey = key;
    }
    this.#drawCursor();
    if (this.#hiddenArrows > 0) {
      const corner = { x: this.plot.x + this.plot.width - 0.4 * em, y: this.plot.y + 0.8 * em };
      pen.text(`zoom in to see the ${count(this.#hiddenArrows, "arrow")}`, corner, stage.colours.ink, { align: "right", halo: true });
    }
  }

  #drawBackdrop() {
    const { pen, plot, scene } = this;
    drawTimeAxis(this);
    this.drawRows();
    const rows = [Math.max(0, this.rowAt(plot)), Math.min(scene.rows.length, this.rowAt({ x: 0, y: plot.y + plot.height - 0.01 }) + 1)];
    const [from, to] = [this.#start, this.timeAt(plot.x + plot.width)];
    const inView = scene.spans.slice(...rows).map((spans) =>
      spans.slice(firstIndex(spans.length, (i) => spans[i].end >= from), firstIndex(spans.length, (i) => spans[i].start > to)));
    const crossing = scene.grain ? [] : scene.transfers.filter((t) =>
      t.head >= from && t.tail <= to && ((t.from >= rows[0] && t.from < rows[1]) || (t.to >= rows[0] && t.to < rows[1])));
    this.arrows = crossing.length <= MAX_ARROWS ? crossing : [];

    pen.clipped({ ...plot, x: plot.x - 2, width: plot.width + 4 }, () => {
      const dense = scene.grain > 0 || this.rowHeight < 3 || inView.reduce((sum, spans) => sum + spans.length, 0) > MAX_SHAPES;
      if (dense) this.#blendSpans(inView, rows[0]);
      else inView.forEach((spans, i) => this.#drawSpans(spans, rows[0] + i));
      this.drawBorders();
      this.#drawArrows();
      if (this.stage.showCritical) this.#drawCritical();
    });
    this.#hiddenArrows = crossing.length - this.arrows.length;
  }

  /**
   * @param {Span[]} spans
   * @param {number} row
   */
  #drawSpans(spans, row) {
    const { pen, plot, rowHeight } = this;
    for (const idle of [true, false]) {
      const height = Math.min(rowHeight * 0.72, 2 * pen.em) * (idle && rowHeight > 8 ? 0.5 : 1);
      for (const span of spans) {
        const style = this.stage.styles[span.kind];
        if (style.idle !== idle) continue;
        const [left, right] = [span.start, span.end].map((time) => clamp(this.x(time), plot.x - 5, plot.x + plot.width + 5));
        const box = { x: left, y: this.top(row + 0.5) - height / 2, width: right - left - (right - left > 5 ? 1 : 0), height };
        // Work that takes no time is a tick: a receive just before its moment, a send just after.
        if (span.start === span.end) Object.assign(box, { x: style.name === "receive" ? left - 3 : left, width: 3 });
        pen.fill(box, style.colour);
      }
    }
  }

  /**
   * Gives each pixel the mean colour of the time that it covers.
   * @param {Span[][]} rows
   * @param {number} firstRow
   */
  #blendSpans(rows, firstRow) {
    const { plot, scene } = this;
    const across = Math.min(Math.ceil(plot.width), Math.ceil(plot.width / (scene.grain * this.#scale)));
    const perPicosecond = (this.#scale * across) / plot.width;
    const inks = this.stage.styles.map((style) => channels(style.colour).map((channel) => 255 - channel));
    const box = { ...plot, y: this.top(firstRow), height: rows.length * this.rowHeight };
    this.pen.raster(box, across, rows.length, (pixels) => {
      const sums = new Float32Array(3 * across);
      rows.forEach((spans, row) => {
        sums.fill(0);
        for (const span of spans) {
          const left = Math.max(0, (span.start - this.#start) * perPicosecond);
          const right = Math.min(across, (span.end - this.#start) * perPicosecond);
          const ink = inks[span.kind];
          for (let x = Math.floor(left); x < right; x++) {
            const share = Math.min(right, x + 1) - Math.max(left, x);
            for (let channel = 0; channel < 3; channel++) sums[3 * x + channel] += share * ink[channel];
          }
        }
        for (let x = 0; x < across; x++) pixels[row * across + x] = pixel(255 - sums[3 * x], 255 - sums[3 * x + 1], 255 - sums[3 * x + 2]);
      });
    });
  }

  #drawArrows() {
    const { pen, arrows } = this;
    const { ink, muted, across } = this.stage.colours;
    pen.context.globalAlpha = clamp(9 / Math.sqrt(arrows.length), 0.3, 0.9);
    for (const arrow of arrows) {
      const [tail, head] = [this.point(arrow.tail, arrow.from), this.point(arrow.head, arrow.to)];
      const aside = arrow.round === 0;
      const [colour, weight] = arrow.network && this.scene.phases ? [across, 1.6] : [ink, 1];
      pen.line(tail, head, aside ? muted : colour, weight * (aside || arrows.length > 150 ? 0.8 : 1.3), aside ? [2, 3] : []);
      if (!aside) pen.arrowhead(tail, head, clamp(this.rowHeight * 0.4, 4, 0.6 * pen.em), colour);
    }
    pen.context.globalAlpha = 1;
  }

  #drawCritical() {
    const { pen, plot } = this;
    const thickness = clamp(this.rowHeight / 8, 1.6, 3.2);
    const legs = this.scene.critical.filter((leg) => this.x(leg.end) >= plot.x && this.x(leg.start) <= plot.x + plot.width);
    const trace = (/** @type {CanvasRenderingContext2D} */ path) => {
      for (const leg of legs) {
        const [from, to] = [this.point(leg.start, leg.from), this.point(leg.end, leg.to)];
        path.moveTo(from.x, from.y);
        path.lineTo(to.x, to.y);
      }
    };
    // The white edge sets it off from any colour that it crosses.
    if (this.rowHeight > 10) pen.stroke("#fff", thickness + 2, [], trace);
    pen.stroke(this.stage.colours.emphasis, thickness, [], trace);
    for (const leg of this.rowHeight > 10 ? legs.filter((leg) => leg.from !== leg.to).slice(0, MAX_ARROWS) : []) {
      pen.arrowhead(this.point(leg.start, leg.from), this.point(leg.end, leg.to), 3.8 * thickness, this.stage.colours.emphasis);
    }
  }

  #drawCursor() {
    const { pen, plot } = this;
    const x = Math.max(this.x(this.stage.time), plot.x);
    if (x > plot.x + plot.width + 0.5) return;
    pen.fill({ ...plot, x, width: pen.width - x }, "#ffffffb4");
    if (this.x(this.stage.time) < plot.x - 0.5) return;
    pen.line({ x, y: plot.y }, { x, y: plot.y + plot.height }, this.stage.colours.ink, 2);
    pen.arrowhead({ x, y: 0 }, { x, y: plot.y + 4 }, 0.8 * pen.em, this.stage.colours.ink);
  }

  /** @param {Point} point */
  describe(point) {
    const { scene } = this;
    const row = this.rowAt(point);
    if (row < 0 || row >= scene.rows.length || !contains({ ...this.plot, x: 0, width: this.pen.width }, point)) return [];
    if (point.x < this.plot.x - 3) return describeRow(scene, row);

    const away = (/** @type {Transfer} */ t) => distanceToLine(point, this.point(t.tail, t.from), this.point(t.head, t.to));
    const [arrow] = this.arrows.filter((t) => away(t) < 4).sort((a, b) => away(a) - away(b));
    const near = scene.spans[row].filter((s) => this.x(s.start) - 3 <= point.x && point.x <= this.x(s.end) + 3);
    const span = near.find((s) => s.start === s.end) ?? near.find((s) => point.x <= this.x(s.end)) ?? near[0];
    if (arrow && (!span || this.stage.styles[span.kind].idle || Math.abs(point.y - this.top(row + 0.5)) > this.pen.em)) {
      return describeTransfer(scene, arrow);
    }
    if (!span) return describeRow(scene, row);

    const title = `${nameRow(scene.rows[row])}: ${this.stage.styles[span.kind].name}`;
    if (scene.grain) return [title, `one of its activities at about ${formatTime(span.start)}`];
    const critical = scene.critical.some((leg) => leg.from === row && leg.to === row && leg.start < span.end && span.start < leg.end);
    return [
      title + (span.bytes ? ` ${formatBytes(span.bytes)}` : ""),
      `${formatTime(span.end - span.start)}, from ${formatTime(span.start)}`,
      span.transfer >= 0 ? describeTransfer(scene, scene.transfers[span.transfer])[0] : "",
      span.line ? `line ${span.line} of the script` : "",
      critical ? "on the critical path" : "",
    ];
  }
}
