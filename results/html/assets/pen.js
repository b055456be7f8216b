// Drawing on a canvas, in CSS pixels.

const FONT = 'system-ui, "Segoe UI", Helvetica, Arial, sans-serif';

class Pen {
  width = 0;
  height = 0;
  /** The page's font size, which grows with the screen. */
  em = 16;

  constructor() {
    this.canvas = element("canvas", "");
    this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
  }

  /**
   * Starts on a blank sheet.
   * @param {number} width
   * @param {number} height
   * @param {number} em
   */
  clear(width, height, em) {
    Object.assign(this, { width, height, em });
    const { canvas, context } = this;
    const [across, down] = [width, height].map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.fill({ x: 0, y: 0, width: width + 1, height: height + 1 }, "#fff");
  }

  /**
   * @param {Box} box
   * @param {string} colour
   */
  fill({ x, y, width, height }, colour) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  /**
   * @param {Box} box
   * @param {string} colour
   * @param {number} thickness
   */
  outline({ x, y, width, height }, colour, thickness) {
    this.stroke(colour, thickness, [], (path) => path.rect(x, y, width, height));
  }

  /**
   * @param {string} colour
   * @param {number} thickness
   * @param {number[]} dashes
   * @param {(path: CanvasRenderingContext2D) => void} trace
   */
  stroke(colour, thickness, dashes, trace) {
    const { context } = this;
    context.beginPath();
    trace(context);
    context.strokeStyle = colour;
    context.lineWidth = thickness;
    context.setLineDash(dashes);
    context.stroke();
  }

  /**
   * @param {Point} from
   * @param {Point} to
   * @param {string} colour
   * @param {number[]} dashes
   */
  line(from, to, colour, thickness = 1, dashes = []) {
    this.stroke(colour, thickness, dashes, (path) => {
      path.moveTo(from.x, from.y);
      path.lineTo(to.x, to.y);
    });
  }

  /**
   * @param {Point} centre
   * @param {number} radius
   * @param {string} colour
   */
  disc({ x, y }, radius, colour) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fillStyle = colour;
    this.context.fill();
  }

  /**
   * @param {Point} from
   * @param {Point} tip
   * @param {number} size
   * @param {string} colour
   */
  arrowhead(from, tip, size, colour) {
    const angle = Math.atan2(tip.y - from.y, tip.x - from.x);
    const { context } = this;
    context.beginPath();
    context.moveTo(tip.x, tip.y);
    for (const side of [-0.4, 0.4]) context.lineTo(tip.x - size * Math.cos(angle + side), tip.y - size * Math.sin(angle + side));
    context.fillStyle = colour;
    context.fill();
  }

  /**
   * Writes text, shrinking it a little if need be. Reports false, and writes
   * nothing, if it still does not fit its room.
   * @param {string} text
   * @param {Point} at
   * @param {string} colour
   * @param {{size?: number, align?: CanvasTextAlign, bold?: boolean, room?: number, angle?: number, halo?: boolean}} options
   */
  text(text, at, colour, { size = 0.85 * this.em, align = "center", bold = false, room = Infinity, angle = 0, halo = false } = {}) {
    const { context } = this;
    const weight = bold ? 600 : 400;
    if (size < 7 || room < 4) return false;
    context.font = `${weight} ${size}px ${FONT}`;
    const fitting = room === Infinity ? size : Math.floor((size * room) / context.measureText(text).width);
    if (fitting < Math.min(size, Math.max(8, 0.65 * size))) return false;
    if (fitting < size) context.font = `${weight} ${fitting}px ${FONT}`;
    context.save();
    context.translate(at.x, at.y);
    context.rotate(angle);
    Object.assign(context, { textAlign: align, textBaseline: "middle", fillStyle: colour });
    if (halo) {
      Object.assign(context, { strokeStyle: "#fff", lineWidth: size / 2.5, lineJoin: "round" });
      context.setLineDash([]);
      context.strokeText(text, 0, 0);
    }
    context.fillText(text, 0, 0);
    context.restore();
    return true;
  }

  /**
   * @param {Box} box
   * @param {() => void} draw
   */
  clipped({ x, y, width, height }, draw) {
    this.context.save();
    this.context.beginPath();
    this.context.rect(x, y, width, height);
    this.context.clip();
    draw();
    this.context.restore();
  }

  /**
   * Stretches a grid of pixels over a box, which is far quicker than a shape for each.
   * @param {Box} box
   * @param {number} across
   * @param {number} down
   * @param {(pixels: Uint32Array) => void} paint gets white pixels, row by row
   */
  raster(box, across, down, paint) {
    const image = new ImageData(across, down);
    paint(new Uint32Array(image.data.buffer).fill(pixel(255, 255, 255)));
    const sheet = new OffscreenCanvas(across, down);
    sheet.getContext("2d")?.putImageData(image, 0, 0);
    this.context.imageSmoothingEnabled = down > box.height * devicePixelRatio;
    this.context.drawImage(sheet, box.x, box.y, box.width, box.height);
  }
}

/**
 * @param {number} red
 * @param {number} green
 * @param {number} blue
 */
function pixel(red, green, blue) {
  return (255 << 24) | (blue << 16) | (green << 8) | red;
}

/** @param {string} colour as #rrggbb */
function channels(colour) {
  const value = parseInt(colour.slice(1), 16);
  return /** @type {const} */ ([value >> 16, (value >> 8) & 255, value & 255]);
}

/**
 * @param {Box} box
 * @param {number} by
 * @returns {Box}
 */
function inset({ x, y, width, height }, by) {
  return { x: x + by, y: y + by, width: width - 2 * by, height: height - 2 * by };
}

/** @param {Box} box */
function centre({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * @param {Box} box
 * @param {Point} point
 */
function contains({ x, y, width, height }, point) {
  return point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
}

/**
 * @param {Point} a
 * @param {Point} b
 * @param {number} fraction
 */
function between(a, b, fraction) {
  return { x: a.x + (b.x - a.x) * fraction, y: a.y + (b.y - a.y) * fraction };
}

/**
 * @param {Point} a
 * @param {Point} b
 */
function distance(a, b) {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/**
 * @param {Point} point
 * @param {Point} a
 * @param {Point} b
 */
function distanceToLine(point, a, b) {
  const along = ((point.x - a.x) * (b.x - a.x) + (point.y - a.y) * (b.y - a.y)) / (distance(a, b) ** 2 || 1);
  return distance(point, between(a, b, clamp(along, 0, 1)));
}
