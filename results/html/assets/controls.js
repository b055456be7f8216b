// The buttons and keys that move the cursor and the zoom.

const SLIDER_STEPS = 2000;

class Controls {
  #slider = /** @type {HTMLInputElement} */ (byId("slider"));

  /**
   * @param {Stage} stage
   * @param {(index: number) => void} togglePanel
   */
  constructor(stage, togglePanel) {
    this.stage = stage;
    const changeSpeed = (/** @type {number} */ factor) => (stage.speed = clamp(stage.speed * factor, 1 / 8, 8));
    /** @type {[button: string, keys: string[], action: () => unknown][]} */
    const actions = [
      ["start", ["Home"], () => stage.seek(0)],
      ["back", ["ArrowLeft", "PageUp"], () => stage.step(-1)],
      ["play", [" "], () => stage.togglePlay()],
      ["forward", ["ArrowRight", "PageDown"], () => stage.step(1)],
      ["end", ["End"], () => stage.seek(Infinity)],
      ["speed", [], () => (stage.speed = stage.speed >= 4 ? 1 / 4 : 2 * stage.speed)],
      ["", ["["], () => changeSpeed(1 / 2)],
      ["", ["]"], () => changeSpeed(2)],
      ["zoom-in", ["+", "="], () => stage.zoomTime(2)],
      ["zoom-out", ["-"], () => stage.zoomTime(1 / 2)],
      ["zoom-reset", ["0"], () => stage.resetZoom()],
      ["critical", ["c", "C"], () => (stage.showCritical = !stage.showCritical)],
      ["", ["?"], () => byId("keys").togglePopover()],
      ...PANELS.map((_, i) => /** @type {[string, string[], () => void]} */ (["", [`${i + 1}`], () => togglePanel(i)])),
    ];

    for (const [button, , action] of actions.filter(([button]) => button)) {
      byId(button).addEventListener("click", () => {
        action();
        stage.refresh();
      });
    }
    // A button keeps the focus, and so the space bar, only if it was reached by keyboard.
    addEventListener("click", (event) => {
      if (event.detail > 0 && document.activeElement instanceof HTMLButtonElement) document.activeElement.blur();
    });
    addEventListener("keydown", (event) => {
      const action = actions.find(([, keys]) => keys.includes(event.key))?.[2];
      const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
      if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
      stage.refresh();
    });
    this.#slider.max = `${SLIDER_STEPS}`;
    this.#slider.addEventListener("input", () => stage.seek((this.#slider.valueAsNumber / SLIDER_STEPS) * stage.duration));
  }

  draw() {
    const { stage } = this;
    const time = Math.min(stage.time, stage.duration);
    this.#slider.valueAsNumber = (time / stage.duration) * SLIDER_STEPS;
    byId("clock").textContent = formatTime(Math.round(time));
    byId("speed").textContent = `${stage.speed}×`;
    byId("play").ariaPressed = `${stage.playing}`;
    byId("critical").ariaPressed = `${stage.showCritical}`;
  }
}
