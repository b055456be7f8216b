// The pattern: who sends to whom, as a tree or a ring.

/** Past this many links, only those in use at the moment are drawn. */
const MAX_LINKS = 1100;

class PatternView extends View {
  radius = 1;

  /** @param {Point} point in the unit square */
  place({ x, y }) {
    return { x: this.plot.x + x * this.plot.width, y: this.plot.y + y * this.plot.height };
  }

  /**
   * The point at a fraction of the way along a link, from rim to rim.
   * @param {Link} link
   * @param {number} fraction
   */
  along(link, fraction) {
    const [from, via, to] = this.#curve(link);
    return between(between(from, via, fraction), between(via, to, fraction), fraction);
  }

  /** @param {Link} link */
  #curve(link) {
    const via = this.place(link.via);
    const [from, to] = [link.from, link.to].map((row) => {
      const middle = this.place(this.scene.pattern.points[row]);
      return between(middle, via, Math.min(1, (this.radius + 1.5) / distance(middle, via)));
    });
    return [from, via, to];
  }

  draw() {
    const { pen, scene, stage } = this;
    const { links } = scene.pattern;
    this.#fit();
    if (!scene.pattern.tree) this.#drawArcs();

    const round = stage.round(scene);
    const used = new Uint8Array(links.length);
    /** @type {Map<number, Transfer>} */
    const current = new Map();
    for (const transfer of scene.transfers) {
      if (transfer.start >= stage.time) break;
      if (transfer.link < 0) continue;
      used[transfer.link] = 1;
      if (current.size < MAX_LINKS && stage.isCurrent(transfer, round)) current.set(transfer.link, transfer);
    }

    const thickness = clamp(this.radius / 9, 0.7, 1.6);
    if (links.length <= MAX_LINKS) {
      links.forEach((link, i) => used[i] || this.#drawLink(link, "#d3d8df", thickness));
      const plain = round ? stage.colours.border : stage.colours.muted;
      const colour = (/** @type {Link} */ link) => (link.network && scene.phases ? stage.colours.across : plain);
      links.forEach((link, i) => used[i] && !current.has(i) && this.#drawLink(link, colour(link), thickness));
    } else if (current.size === 0) {
      pen.text(`${count(links.length, "pair")}: step through the rounds`, centre(this.plot), stage.colours.muted, { room: 0.9 * this.plot.width });
    }
    for (const [i, transfer] of current) {
      this.#drawLink(links[i], stage.colours.emphasis, thickness * (current.size > 100 ? 0.5 : 1.8));
      const progress = (stage.time - transfer.start) / (transfer.end - transfer.start);
      if (progress < 1 && !scene.grain && current.size <= 100) pen.disc(this.along(links[i], progress), clamp(this.radius / 3, 1.5, 5), stage.colours.emphasis);
    }
    if (scene.pattern.labelled) {
      links.forEach((link, i) => this.#label(link, current.has(i) ? stage.colours.emphasis : stage.colours.muted));
    }
    scene.rows.forEach((_, row) => this.#drawRank(row));
  }

  #fit() {
    const { width, height, em } = this.pen;
    const { tree, spacing, points } = this.scene.pattern;
    const grouped = this.scene.levels.length > 0;
    if (tree) {
      const levels = new Set(points.map((point) => point.y)).size;
      this.radius = clamp(Math.min(spacing * width * 0.42, height / levels / 4), 1.5, em);
      const [above, below] = [this.radius + 3, this.radius + (grouped ? 1.1 * em : 3)];
      const tall = Math.min(height - above - below, 7 * em * (levels - 1));
      this.plot = { x: 2, y: above + (height - above - below - tall) / 2, width: width - 4, height: tall };
      return;
    }
    const room = Math.min(width, height) - (grouped ? 3.2 * em : 6);
    this.radius = clamp(room * Math.min(spacing * 0.24, 0.075), 1, em);
    const side = room - 2 * this.radius;
    this.plot = { x: (width - side) / 2, y: (height - side) / 2, width: side, height: side };
  }

  /** Brackets the ranks of each socket outside the ring, and names their nodes. */
  #drawArcs() {
    const { pen, scene } = this;
    if (scene.levels.length === 0) return;
    const middle = centre(this.plot);
    const radius = this.plot.width / 2 + this.radius + 0.35 * pen.em;
    const angle = (/** @type {number} */ row) => (2 * Math.PI * (row - 0.5)) / scene.rows.length - Math.PI / 2;
    const bracket = (/** @type {Group} */ group, /** @type {number} */ reach, /** @type {string} */ colour) => {
      const [from, to] = [angle(group.first), angle(group.first + group.rows)];
      const gap = Math.min(0.04, (to - from) / 6);
      pen.stroke(colour, 0.16 * pen.em, [], (path) => path.arc(middle.x, middle.y, reach, from + gap, to - gap));
    };
    const [level, inner] = scene.levels;
    inner?.groups.forEach((group) => bracket(group, radius - 0.2 * pen.em, "#c3c9d2"));
    for (const group of level.groups) {
      bracket(group, radius, this.stage.colours.muted);
      const half = angle(group.first + group.rows / 2);
      const at = { x: middle.x + (radius + 0.7 * pen.em) * Math.cos(half), y: middle.y + (radius + 0.7 * pen.em) * Math.sin(half) };
      const options = { size: 0.75 * pen.em, room: (5.6 * radius * group.rows) / scene.rows.length, angle: half + (Math.sin(half) > 0.01 ? -1 : 1) * Math.PI / 2 };
      [`${level.name} ${group.number}`, `${group.number}`].some((text) => pen.text(text, at, this.stage.colours.muted, options));
    }
  }

  /**
   * @param {Link} link
   * @param {string} colour
   * @param {number} thickness
   */
  #drawLink(link, colour, thickness) {
    if (link.from === link.to) return;
    const [from, via, to] = this.#curve(link);
    this.pen.stroke(colour, thickness, link.network && this.radius > 4 ? [5, 3] : [], (path) => {
      path.moveTo(from.x, from.y);
      path.quadraticCurveTo(via.x, via.y, to.x, to.y);
    });
    if (this.radius > 3) this.pen.arrowhead(via, to, 4 + 2.4 * thickness, colour);
  }

  /**
   * @param {Link} link
   * @param {string} colour
   */
  #label(link, colour) {
    const { pen } = this;
    let at = this.along(link, 0.5);
    if (!this.scene.pattern.tree && !this.scene.phases) at = between(at, centre(this.plot), (2.4 * pen.em) / this.plot.width);
    const room = 1.2 * distance(this.along(link, 0), this.along(link, 1));
    pen.text(link.rounds, at, colour, { size: 0.75 * pen.em, bold: true, halo: true, room });
  }

  /** @param {number} row */
  #drawRank(row) {
    const { pen, scene, stage, radius } = this;
    const at = this.place(scene.pattern.points[row]);
    const spans = scene.spans[row];
    const span = spans[firstIndex(spans.length, (i) => spans[i].end >= stage.time)];
    const style = span && !scene.grain && stage.isNow(span) ? stage.styles[span.kind] : undefined;
    pen.disc(at, radius, stage.colours.ink);
    if (radius > 3) pen.disc(at, radius - 1.3, style?.colour ?? "#fff");
    const dark = style && channels(style.colour)[0] + 2 * channels(style.colour)[1] < 350;
    pen.text(scene.rows[row].label, at, dark ? "#fff" : stage.colours.ink, { size: 1.05 * radius, bold: true, room: 1.7 * radius });
    if (scene.pattern.tree) {
      const options = { size: 0.7 * pen.em, halo: true, room: scene.pattern.spacing * this.plot.width };
      pen.text(scene.rows[row].seat, { x: at.x, y: at.y + radius + 0.55 * pen.em }, stage.colours.muted, options);
    }
  }

  /** @param {Point} point */
  describe(point) {
    const { points, links } = this.scene.pattern;
    const row = points.findIndex((at) => distance(point, this.place(at)) <= Math.max(this.radius, 2));
    if (row >= 0) return describeRow(this.scene, row);
    const passes = (/** @type {Link} */ link) =>
      [0, 0.25, 0.5, 0.75].some((part) => distanceToLine(point, this.along(link, part), this.along(link, part + 0.25)) < 4);
    const link = links.length <= MAX_LINKS && links.find(passes);
    return link ? describeLink(this.scene, link) : [];
  }
}
