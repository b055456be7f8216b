// A card is one scene on the page: its heading, and the panels that are switched on.

/**
 * @typedef {object} PanelKind
 * @property {string} name
 * @property {number} width relative to the others on its line
 * @property {(scene: Scene) => boolean} applies
 * @property {(stage: Stage, scene: Scene) => (Node | string)[]} caption
 * @property {(stage: Stage, scene: Scene) => View | HTMLElement} make
 */

/** @type {PanelKind[]} */
const PANELS = [
  { name: "Timeline", width: 7.2, applies: () => true, caption: timelineLegend, make: (stage, scene) => new Timeline(stage, scene) },
  {
    name: "Pattern", width: 2.8, applies: (scene) => scene.pattern.links.length > 0,
    caption: (_, { pattern }) => [
      [pattern.labelled && "numbers are rounds", pattern.links.some((link) => link.network) && "dashed: network"].filter(Boolean).join("; "),
    ],
    make: (stage, scene) => new PatternView(stage, scene),
  },
  {
    name: "Traffic", width: 2.1, applies: (scene) => scene.pattern.links.length > 0,
    caption: () => ["from row to column"], make: (stage, scene) => new TrafficView(stage, scene),
  },
  {
    name: "Segment", width: 5.5, applies: (scene) => Boolean(scene.memory?.segment),
    caption: segmentLegend,
    make: (stage, scene) => new SegmentView(stage, scene),
  },
  {
    name: "Buffers", width: 4.5, applies: (scene) => Boolean(scene.memory?.columns.length),
    caption: (_, { memory }) => [memory?.contents.some((content) => content.values) ? `${memory.key}, then its values` : (memory?.key ?? "")],
    make: (stage, scene) => new BuffersView(stage, scene),
  },
  { name: "Why", width: 2.2, applies: () => true, caption: () => [], make: explanation },
];

class Card {
  /** @type {View[]} */
  views = [];
  #round = element("b", "round");

  /**
   * @param {Stage} stage
   * @param {Scene} scene
   * @param {PanelKind[]} panels the same on every card, so that timelines line up
   */
  constructor(stage, scene, panels) {
    this.stage = stage;
    this.scene = scene;
    this.root = element("article", "card", this.#heading());
    if (scene.fault) this.root.append(element("p", "fault", scene.fault));
    if (scene.notes) this.root.append(element("p", "note", scene.notes.join(" ")));

    const total = panels.reduce((sum, kind) => sum + kind.width, 0);
    const lineWidth = total <= (stage.shown.length > 1 ? 16 : 13) ? total : Math.max(10, total / 2 + 0.1);
    let [line, used] = [this.root, Infinity];
    for (const kind of panels) {
      if (used + kind.width > lineWidth + 0.01) {
        [line, used] = [this.root.appendChild(element("div", "line")), 0];
        line.style.minHeight = `${clamp(5 + scene.rows.length * 0.75, 11, 20)}rem`;
      }
      line.append(this.#panel(kind));
      used += kind.width;
    }
    this.root.style.flexGrow = `${this.root.querySelectorAll(".line").length}`;
  }

  #heading() {
    const { scene } = this;
    const figure = (/** @type {string} */ name, /** @type {Node | string} */ value, /** @type {string} */ text) =>
      element("div", `figure ${name}`, typeof value === "string" ? element("b", "", value) : value, element("span", "", text));
    return element("header", "",
      element("div", "about",
        element("h2", "", scene.title, element("span", "label", scene.label), element("span", "setting", scene.setting)),
        element("p", "idea", scene.idea, " ", element("span", "formula", scene.formula && `Textbook: ${scene.formula}`)),
        scene.phases ? element("ol", "phases", ...scene.phases.map(phaseItem)) : ""),
      figure("progress", this.#round, scene.traffic),
      scene.formula ? figure("textbook", formatTime(scene.textbook), "textbook") : "",
      figure("simulated", scene.failed ? "failed" : formatTime(scene.latency), "simulated"),
      scene.range ? figure("range", scene.range, "range, 4 times out of 5") : "");
  }

  /** @param {PanelKind} kind */
  #panel(kind) {
    const { stage, scene } = this;
    const applies = kind.applies(scene);
    const made = applies ? kind.make(stage, scene) : element("p", "body absent", "none here");
    if (made instanceof View) {
      this.views.push(made);
      made.pen.canvas.ariaLabel = `${kind.name} of ${scene.title}`;
    }
    const caption = element("span", "caption", ...(applies ? kind.caption(stage, scene) : []));
    const panel = element("section", `panel ${kind.name.toLowerCase()}`, element("h3", "", kind.name, caption), made instanceof View ? made.body : made);
    panel.style.flexGrow = `${kind.width}`;
    return panel;
  }

  /** @param {number} em */
  draw(em) {
    const [round, rounds] = [this.stage.round(this.scene), this.scene.rounds.length];
    this.#round.textContent = round ? `round ${round} of ${rounds}` : rounds ? count(rounds, "round") : "";
    this.#round.classList.toggle("now", round > 0);
    for (const view of this.views) view.refresh(em);
  }
}

/** @param {{text: string, colour: string}} phase */
function phaseItem({ text, colour }) {
  const item = element("li", "", text);
  item.style.color = colour;
  return item;
}

/**
 * One entry of a legend.
 * @param {string} name
 * @param {string} colour
 * @param {"busy" | "idle" | "path" | "outline"} shape
 */
function legendKey(name, colour, shape) {
  const swatch = element("i", shape);
  swatch.style.color = colour;
  return element("span", "key", swatch, name);
}

/**
 * @param {Stage} stage
 * @param {Scene} scene
 */
function timelineLegend({ styles, colours }, scene) {
  const keys = scene.kinds.map((kind) => legendKey(styles[kind].name, styles[kind].colour, styles[kind].idle ? "idle" : "busy"));
  return scene.critical.length ? [...keys, legendKey("critical path", colours.emphasis, "path")] : keys;
}

/** @param {Stage} stage */
function segmentLegend({ styles, colours }) {
  return [
    legendKey("being written", colours.emphasis, "outline"),
    legendKey("being read", colours.ink, "outline"),
    legendKey("spun on", styles.find((style) => style.name === "spin")?.colour ?? "", "busy"),
  ];
}

/**
 * Says why the algorithm was selected, and where its time went.
 * @param {Stage} _stage
 * @param {Scene} scene
 */
function explanation(_stage, scene) {
  const total = scene.shares.reduce((sum, share) => sum + share.time, 0);
  const shares = scene.shares.toSorted((a, b) => b.time - a.time).map(({ name, time }) => {
    const bar = element("i", "");
    bar.style.width = `${(100 * time) / total}%`;
    return element("li", "", element("span", "", name), element("span", "", formatTime(time)), bar);
  });
  return element("div", "body prose", element("div", "",
    element("p", "", scene.why),
    total ? element("h4", "", `The critical path, ${formatTime(total)}`) : "",
    element("ul", "shares", ...shares)));
}
