// The timeline's axes: times below, rounds above; and the gestures that move along them.

/** @param {Timeline} view */
function drawTimeAxis(view) {
  const { pen, plot, scene } = view;
  const { muted, border, faint } = view.stage.colours;
  const [from, to, bottom] = [view.timeAt(plot.x), view.timeAt(plot.x + plot.width), plot.y + plot.height];

  const least = ((to - from) * 6 * pen.em) / plot.width;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = Math.max(1, decade * ([1, 2, 5].find((digit) => digit * decade >= least) ?? 10));
  pen.line({ x: plot.x, y: bottom + 0.5 }, { x: plot.x + plot.width, y: bottom + 0.5 }, border);
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const x = view.x(time);
    pen.line({ x, y: bottom }, { x, y: bottom + 4 }, border);
    pen.text(formatTime(time, 10), { x, y: bottom + 0.95 * pen.em }, muted, { size: 0.8 * pen.em, room: 2 * (pen.width - x) });
  }

  let named = false;
  scene.rounds.forEach((end, i) => {
    const [left, right] = [scene.rounds[i - 1] ?? 0, end].map((time) => clamp(view.x(time), plot.x, plot.x + plot.width));
    if (right - left < 5) return;
    const band = { x: left, y: 0, width: right - left - 1, height: plot.y - 0.15 * pen.em };
    pen.fill(band, faint);
    if (i % 2) pen.fill({ ...plot, x: left, width: right - left }, "#f7f8fa");
    const options = { size: 0.72 * pen.em, room: band.width - 2 };
    const texts = !named || band.width > 9 * pen.em ? [`round ${i + 1}`, `${i + 1}`] : [`${i + 1}`];
    if (texts.some((text) => pen.text(text, centre(band), muted, options))) named = true;
  });
}

/**
 * A click sets the cursor. Dragging moves the cursor too, or the view once that is
 * zoomed. The wheel zooms time, or ranks with Shift or over their labels.
 * @param {Timeline} view
 */
function listenForGestures(view) {
  const { stage, pen: { canvas } } = view;
  const seek = (/** @type {PointerEvent} */ event) => stage.seek(clamp(view.timeAt(event.offsetX), 0, stage.duration));
  let panned = 0;
  canvas.addEventListener("pointerdown", (event) => {
    panned = 0;
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!canvas.hasPointerCapture(event.pointerId)) return;
    if (stage.timeZoom.size === 1 && stage.rowZoom.size === 1) return seek(event);
    panned += Math.hypot(event.movementX, event.movementY);
    stage.timeZoom.pan(-event.movementX / view.plot.width);
    stage.rowZoom.pan(-event.movementY / view.plot.height);
    stage.refresh();
  });
  canvas.addEventListener("pointerup", (event) => {
    if (panned < 4) seek(event);
  });
  canvas.addEventListener("dblclick", () => stage.resetZoom());
  canvas.addEventListener("wheel", (event) => {
    const { plot } = view;
    const factor = Math.exp(-clamp(event.deltaY || event.deltaX, -120, 120) / 350);
    const ranks = event.shiftKey || event.offsetX < plot.x;
    if (factor < 1 && (ranks ? stage.rowZoom : stage.timeZoom).size === 1) return; // the page scrolls instead
    event.preventDefault();
    if (ranks) stage.zoomRows(factor, clamp((event.offsetY - plot.y) / plot.height, 0, 1));
    else stage.zoomTime(factor, clamp((event.offsetX - plot.x) / plot.width, 0, 1));
  }, { passive: false });
}
