// The page as a whole: unpacks the data, and lays out the scenes that are picked.

/** How many scenes are side by side to begin with. */
const FIRST_SHOWN = 3;

class Page {
  /** @type {Card[]} */
  cards = [];
  /** The panels that the reader has switched on or off. */
  #switched = /** @type {Map<PanelKind, boolean>} */ (new Map());

  /** @param {ReportData} data */
  constructor(data) {
    this.data = data;
    this.stage = new Stage(data, () => this.draw());
    this.stage.shown = data.scenes.filter((scene) => scene.whole === data.scenes[0].whole).slice(0, FIRST_SHOWN);
    byId("remarks").append(
      ...data.failures.map((text) => element("p", "fault", text)),
      ...data.notes.map((text) => element("p", "note", text)));
    if (data.curves) showCurves(data);
    byId("controls").hidden = byId("cards").hidden = data.scenes.length === 0;
    if (data.scenes.length === 0) return;

    this.controls = new Controls(this.stage, (index) => this.#togglePanel(PANELS[index]));
    new ResizeObserver(() => this.stage.refresh()).observe(byId("cards"));
    this.#layOut();
  }

  /**
   * Side by side, there is room for little more than the timelines.
   * @param {PanelKind} kind
   */
  #isOn(kind) {
    return this.#switched.get(kind) ?? (this.stage.shown.length === 1 || PANELS.indexOf(kind) < 2);
  }

  /** @param {PanelKind} kind */
  #togglePanel(kind) {
    this.#switched.set(kind, !this.#isOn(kind));
    this.#layOut();
  }

  /**
   * @param {Scene} scene
   * @param {boolean} alone
   */
  #toggleScene(scene, alone) {
    const { stage } = this;
    const picked = this.data.scenes.filter((other) => (other === scene) !== stage.shown.includes(other));
    stage.shown = alone || picked.length === 0 ? [scene] : picked;
    if (stage.time > stage.duration) stage.seek(Infinity);
    this.#layOut();
  }

  #layOut() {
    const { stage } = this;
    const { scenes } = this.data;
    const available = PANELS.filter((kind) => stage.shown.some(kind.applies));
    this.cards = stage.shown.map((scene) => new Card(stage, scene, available.filter((kind) => this.#isOn(kind))));
    byId("cards").replaceChildren(...this.cards.map((card) => card.root));
    setSwitches("panels", PANELS.map((kind, i) => ({
      text: kind.name, hint: `Key ${i + 1}`, on: this.#isOn(kind), hidden: !available.includes(kind), press: () => this.#togglePanel(kind),
    })));
    const sameTitle = scenes.every((scene) => scene.title === scenes[0].title);
    setSwitches("scenes", scenes.map((scene) => ({
      text: [sameTitle && scene.label ? "" : scene.title, scene.label].filter(Boolean).join(" · "),
      hint: "Click to show or hide; with Shift, to show it alone",
      on: stage.shown.includes(scene), hidden: scenes.length === 1, press: (event) => this.#toggleScene(scene, event.shiftKey),
    })));
    this.draw();
  }

  draw() {
    const em = parseFloat(getComputedStyle(document.documentElement).fontSize);
    this.controls?.draw();
    for (const card of this.cards) card.draw(em);
  }
}

/** @param {ReportData} data */
function showCurves({ curves, curvesFirst }) {
  const figure = byId("curves");
  const image = figure.appendChild(Object.assign(element("img", ""), { src: curves, alt: "Latency over the sweep" }));
  // One chart then takes about three quarters of the screen's height, however wide its legend is.
  image.addEventListener("load", () => (image.style.width = `${image.naturalWidth / 5.7}vh`));
  figure.hidden = false;
  if (curvesFirst) byId("remarks").after(figure, byId("scenes"));
  document.body.classList.add("with-curves");
}

/**
 * Fills or updates a bar of buttons that are on or off.
 * @param {string} id
 * @param {{text: string, hint: string, on: boolean, hidden: boolean, press: (event: MouseEvent) => void}[]} switches
 */
function setSwitches(id, switches) {
  const bar = byId(id);
  switches.forEach(({ text, hint, on, hidden, press }, i) => {
    const button = bar.children[i] ?? bar.appendChild(element("button", "switch", text));
    Object.assign(button, { title: hint, ariaPressed: `${on}`, hidden, onclick: press });
  });
}

/** @returns {Promise<ReportData>} */
function unpack() {
  const text = atob((byId("data").dataset.packed ?? "").replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const pageReady = unpack().then((data) => new Page(data));
