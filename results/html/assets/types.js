// The report's data, as packages html and scene write it; see there for what the
// fields mean. Times are in picoseconds, and -1 is no index.

/**
 * @typedef {{notes: string[], failures: string[], curves: string, curvesFirst: boolean, scenes: Scene[],
 *   styles: Style[], colours: {ink: string, muted: string, border: string, faint: string, across: string, emphasis: string}}} ReportData
 * @typedef {{name: string, colour: string, idle: boolean}} Style
 *
 * @typedef {{title: string, label: string, whole: boolean, setting: string, idea: string, why: string, latency: number,
 *   range: string, formula: string, textbook: number, traffic: string, fault: string, failed: boolean, duration: number,
 *   rows: Row[], levels: Level[], spans: Span[][], kinds: number[], transfers: Transfer[],
 *   rounds: number[], critical: Leg[], shares: {name: string, time: number}[], pattern: Pattern,
 *   phases?: {text: string, colour: string}[], memory?: Memory, grain: number, notes?: string[]}} Scene
 * @typedef {{label: string, rank: number, ranks: number, node: number, socket: number, seat: string}} Row
 * @typedef {{name: string, groups: Group[]}} Level
 * @typedef {{number: number, first: number, rows: number}} Group
 * @typedef {{kind: number, start: number, end: number, bytes?: number, transfer: number, line?: number}} Span
 * @typedef {{medium: "message" | "fragment" | "flag", from: number, to: number, start: number, end: number,
 *   tail: number, head: number, bytes: number, count: number, round: number, link: number,
 *   network?: boolean, remark?: string}} Transfer
 * @typedef {{from: number, to: number, start: number, end: number}} Leg
 *
 * @typedef {{x: number, y: number}} Point
 * @typedef {{tree: boolean, points: Point[], spacing: number, links: Link[], labelled: boolean}} Pattern
 * @typedef {{from: number, to: number, count: number, bytes: number, network?: boolean, rounds: string,
 *   via: Point}} Link
 *
 * @typedef {{key: string, reduces: boolean, contents: Content[], colours: string[],
 *   columns: {name: string, left: number, right: number}[], cells: Cell[][], segment?: Segment}} Memory
 * @typedef {{ranks: [number, number][], block: number, label: string, order?: string, values?: string,
 *   flaw?: string, fill: string, ink: string}} Content
 * @typedef {{left: number, right: number, column: number, offset: number, bytes: number, changes: Change[]}} Cell
 * @typedef {{at: number, content: number}} Change
 * @typedef {{columns: {name: string, index: number, words: boolean}[], slots: Slot[]}} Segment
 * @typedef {{column: number, row: number, initial: string, uses: Use[]}} Slot
 * @typedef {{row: number, kind: number, start: number, end: number, writes?: boolean, words?: string,
 *   content: number}} Use
 *
 * @typedef {{x: number, y: number, width: number, height: number}} Box
 */
