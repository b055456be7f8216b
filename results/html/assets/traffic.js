// The traffic matrix: how much each rank has sent to each other so far.

class TrafficView extends View {
  draw() {
    const { pen, scene, stage } = this;
    const { links } = scene.pattern;
    const size = scene.rows.length;
    const side = Math.min(pen.width - this.rowMargin - 4, pen.height - 2.7 * pen.em, size * 4 * pen.em);
    const plot = (this.plot = { x: this.rowMargin, y: 1.2 * pen.em, width: side, height: side });

    // Where no bytes move, as in a barrier, the messages are counted.
    const measure = links.some((link) => link.bytes > 0) ? "bytes" : "count";
    const most = links.reduce((a, link) => Math.max(a, link[measure]), 0);
    const round = stage.round(scene);
    const sent = new Float64Array(links.length).fill(-1);
    /** @type {Set<Link>} */
    const current = new Set();
    for (const transfer of scene.transfers) {
      if (transfer.start >= stage.time) break;
      if (transfer.link < 0) continue;
      const part = scene.grain ? Math.min(1, (stage.time - transfer.start) / (transfer.end - transfer.start)) : 1;
      sent[transfer.link] = Math.max(sent[transfer.link], 0) + part * transfer[measure];
      if (this.rowHeight >= 6 && stage.isCurrent(transfer, round)) current.add(links[transfer.link]);
    }

    pen.raster(plot, size, size, (pixels) => {
      pixels.fill(pixel(246, 247, 249));
      links.forEach((link, i) => {
        if (sent[i] >= 0) pixels[link.from * size + link.to] = pixel(...trafficColour(sent[i] / most));
      });
    });
    this.#drawGrid();
    for (const link of current) pen.outline(inset(this.cell(link), 1), stage.colours.emphasis, 2);
    this.drawRows();
    this.#drawKey(measure === "bytes" ? formatBytes(most) : `${most}`);
  }

  /** @param {{from: number, to: number}} ends */
  cell({ from, to }) {
    const side = this.rowHeight;
    return { x: this.plot.x + to * side, y: this.top(from), width: side, height: side };
  }

  #drawGrid() {
    const { pen, plot, scene, rowHeight } = this;
    const cross = (/** @type {number} */ row, /** @type {string} */ colour, /** @type {number[]} */ dashes) => {
      const { x, y } = this.cell({ from: row, to: row });
      pen.line({ x, y: plot.y }, { x, y: plot.y + plot.height }, colour, 1, dashes);
      pen.line({ x: plot.x, y }, { x: plot.x + plot.width, y }, colour, 1, dashes);
    };
    if (rowHeight >= 6) scene.rows.forEach((_, row) => cross(row, "#fff", []));
    this.forEachBorder((row, dashes) => cross(row, this.stage.colours.border, dashes));
    pen.outline(plot, this.stage.colours.border, 1);

    const widest = (0.3 + 0.5 * scene.rows[scene.rows.length - 1].label.length) * pen.em;
    const every = 2 ** Math.max(0, Math.ceil(Math.log2(widest / rowHeight)));
    for (let row = 0; row < scene.rows.length; row += every) {
      pen.text(scene.rows[row].label, { x: plot.x + (row + 0.5) * rowHeight, y: plot.y - 0.55 * pen.em }, this.stage.colours.ink, { size: 0.75 * pen.em });
    }
  }

  /** @param {string} most */
  #drawKey(most) {
    const { pen, plot } = this;
    const steps = 32;
    const bar = { x: plot.x + pen.em, y: plot.y + plot.height + 0.5 * pen.em, width: Math.max(plot.width - 5.5 * pen.em, pen.em), height: 0.55 * pen.em };
    pen.raster(bar, steps, 1, (pixels) => pixels.forEach((_, i) => (pixels[i] = pixel(...trafficColour(i / (steps - 1))))));
    const [y, size] = [centre(bar).y, 0.75 * pen.em];
    pen.text("0", { x: bar.x - 4, y }, this.stage.colours.muted, { size, align: "right" });
    pen.text(most, { x: bar.x + bar.width + 4, y }, this.stage.colours.muted, { size, align: "left" });
  }

  /** @param {Point} point */
  describe(point) {
    if (!contains(this.plot, point)) return [];
    const ends = { from: this.rowAt(point), to: Math.floor((point.x - this.plot.x) / this.rowHeight) };
    const link = this.scene.pattern.links.find(({ from, to }) => from === ends.from && to === ends.to);
    return link ? describeLink(this.scene, link) : [nameRoute(this.scene, ends), "nothing"];
  }
}

/** @param {number} share of the heaviest traffic */
function trafficColour(share) {
  const mix = (/** @type {number} */ pale, /** @type {number} */ deep) => pale + (deep - pale) * share;
  return /** @type {const} */ ([mix(181, 0), mix(211, 70), mix(234, 130)]);
}
