// Words and numbers. All text reaches the page as text nodes, never as markup.

/**
 * @param {number} value
 * @param {number} step
 * @param {string[]} units
 * @param {number} digits
 */
function scaled(value, step, units, digits) {
  let unit = 0;
  for (; value >= step && unit < units.length - 1; unit++) value /= step;
  return `${Number(value.toPrecision(digits))} ${units[unit]}`;
}

/** @param {number} picoseconds */
function formatTime(picoseconds, digits = 4) {
  return picoseconds === 0 ? "0" : scaled(picoseconds, 1000, ["ps", "ns", "µs", "ms", "s"], digits);
}

/** @param {number} bytes */
function formatBytes(bytes) {
  return scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"], 4);
}

/**
 * @param {number} n
 * @param {string} noun
 */
function count(n, noun) {
  return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {Row} row */
function nameRow(row) {
  return `${row.ranks === 1 ? "rank" : "ranks"} ${row.label}`;
}

/**
 * @param {Scene} scene
 * @param {number} row
 */
function describeRow(scene, row) {
  const { node, socket } = scene.rows[row];
  return [nameRow(scene.rows[row]), `node ${node}, socket ${socket}`];
}

/**
 * @param {Scene} scene
 * @param {{from: number, to: number}} ends
 */
function nameRoute(scene, { from, to }) {
  return `${nameRow(scene.rows[from])} → ${nameRow(scene.rows[to])}`;
}

/**
 * @param {Scene} scene
 * @param {Transfer} transfer
 */
function describeTransfer(scene, transfer) {
  const size = transfer.medium === "flag" ? "" : ` of ${formatBytes(transfer.bytes)}`;
  return [
    `${transfer.medium}${size}: ${nameRoute(scene, transfer)}`,
    transfer.round ? `round ${transfer.round}${transfer.network ? ", between nodes" : ""}` : "",
    `${formatTime(transfer.start)} to ${formatTime(transfer.end)}`,
    transfer.remark ?? "",
  ];
}

/**
 * @param {Scene} scene
 * @param {Link} link
 */
function describeLink(scene, link) {
  const medium = scene.transfers.find((transfer) => transfer.link >= 0)?.medium ?? "message";
  return [
    nameRoute(scene, link),
    count(link.count, medium) + (medium === "flag" ? "" : `, ${formatBytes(link.bytes)}`),
    `${/\D/.test(link.rounds) ? "rounds" : "round"} ${link.rounds}${link.network ? ", between nodes" : ""}`,
  ];
}

/** @param {Content | undefined} content */
function describeContent(content) {
  if (!content) return ["nothing yet"];
  const ranks = content.ranks.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`)).join(", ");
  return [
    `block ${content.block} of ${/\D/.test(ranks) ? "ranks" : "rank"} ${ranks}`,
    content.order?.includes("+") ? `combined as ${content.order}` : "",
    content.values ? `values: ${content.values}` : "",
    content.flaw ?? "",
  ];
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
