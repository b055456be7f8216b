// What the drawn views have in common: a canvas that fills a panel, details on
// hover, and an axis of ranks with their nodes and sockets.

class View {
  pen = new Pen();
  /** Where the picture is, inside its labels. */
  plot = { x: 0, y: 0, width: 1, height: 1 };

  /**
   * @param {Stage} stage
   * @param {Scene} scene
   */
  constructor(stage, scene) {
    this.stage = stage;
    this.scene = scene;
    this.body = element("div", "body", this.pen.canvas);
    this.pen.canvas.role = "img";
    this.pen.canvas.addEventListener("pointermove", (event) => {
      showTip(event, event.buttons ? [] : this.describe({ x: event.offsetX, y: event.offsetY }));
    });
    this.pen.canvas.addEventListener("pointerleave", (event) => showTip(event, []));
  }

  /** @param {number} em */
  refresh(em) {
    this.pen.clear(this.body.clientWidth, this.body.clientHeight, em);
    if (this.pen.width > 8 * em && this.pen.height > 4 * em) this.draw();
  }

  draw() {}

  /**
   * The lines to show when the pointer is at a point.
   * @param {Point} _point
   * @returns {string[]}
   */
  describe(_point) {
    return [];
  }

  /**
   * The top of a row; rows may be fractions.
   * @param {number} row
   */
  top(row) {
    return this.plot.y + (row / this.scene.rows.length) * this.plot.height;
  }

  get rowHeight() {
    return this.top(1) - this.top(0);
  }

  /** @param {Point} point */
  rowAt(point) {
    return Math.floor((point.y - this.top(0)) / this.rowHeight);
  }

  /** The room that drawRows needs to the left of the plot. */
  get rowMargin() {
    const { shown } = this.stage;
    const longest = Math.max(...shown.map(({ rows }) => rows[rows.length - 1].label.length));
    return (1.2 + 0.52 * longest + 1.25 * Math.max(...shown.map(({ levels }) => levels.length))) * this.pen.em;
  }

  /** Labels the rows, and brackets those of each node and socket. */
  drawRows() {
    const { pen, plot, scene, rowHeight } = this;
    const { ink, muted, faint } = this.stage.colours;
    const size = clamp(rowHeight, 0.7 * pen.em, 0.9 * pen.em);
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(size / rowHeight)));
    for (let row = 0; row < scene.rows.length; row += every) {
      const y = this.top(row + 0.5);
      if (y >= plot.y && y <= plot.y + plot.height) pen.text(scene.rows[row].label, { x: plot.x - 0.45 * pen.em, y }, ink, { size, align: "right" });
    }

    let x = 0.1 * pen.em;
    for (const { name, groups } of scene.levels) {
      for (const group of groups) {
        const top = Math.max(this.top(group.first), plot.y);
        const height = Math.min(this.top(group.first + group.rows), plot.y + plot.height) - top;
        if (height < 4) continue;
        const box = { x, y: top + 1, width: 1.15 * pen.em, height: height - 2 };
        const options = { size: 0.75 * pen.em, room: height - 4, angle: -Math.PI / 2 };
        pen.fill(box, name === "node" ? muted : faint);
        [`${name} ${group.number}`, `${name[0]}${group.number}`, `${group.number}`]
          .some((text) => pen.text(text, centre(box), name === "node" ? "#fff" : ink, options));
      }
      x += 1.25 * pen.em;
    }
  }

  /** Rules a line between nodes, and a dashed one between sockets. */
  drawBorders() {
    const { pen, plot } = this;
    this.forEachBorder((row, dashes) => {
      const y = Math.round(this.top(row)) + 0.5;
      if (y > plot.y && y < plot.y + plot.height) pen.line({ x: plot.x, y }, { x: plot.x + plot.width, y }, this.stage.colours.border, 1, dashes);
    });
  }

  /** @param {(row: number, dashes: number[]) => void} rule */
  forEachBorder(rule) {
    for (const { name, groups } of this.scene.levels) {
      for (const { first, rows } of groups.slice(1)) {
        if (rows * this.rowHeight >= (name === "node" ? 10 : 20)) rule(first, name === "node" ? [] : [3, 3]);
      }
    }
  }
}

/**
 * @param {MouseEvent} event
 * @param {string[]} lines
 */
function showTip({ clientX, clientY }, lines) {
  const tip = byId("tip");
  tip.replaceChildren(...lines.filter(Boolean).map((line) => element("div", "", line)));
  tip.hidden = lines.length === 0;
  tip.style.left = `${Math.min(clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${clientY + 18 + tip.offsetHeight < innerHeight ? clientY + 18 : clientY - tip.offsetHeight - 10}px`;
}
