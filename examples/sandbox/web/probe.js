// What `probe.rs` reports in every frame. A script reads it as `probe`.

const probe = {
    frames: 0,
    /** From 0 to 1. */
    loaded: 0,
    /** Whether all terrain is there, and the player has a place to stand. */
    isReady: false,
    /** The upward part of the line of sight, from -1 to 1. */
    rise: 0,
    /** @type {number[] | null} The cell under the crosshair, while it is within reach. */
    target: null,
    saves: 0,
    saveFailures: 0,
    /** @type {number[][]} The cells to read. A script sets them. */
    cells: [],
    /** @type {(string | null)[]} Their block states, or null where nothing is loaded. */
    blocks: [],
};
globalThis.probe = probe;

/** @param {number} fraction @param {boolean} isReady */
export function reportLoading(fraction, isReady) {
    probe.frames += 1;
    probe.loaded = fraction;
    probe.isReady = isReady;
}

/** @param {number} rise @param {Int32Array} target */
export function reportSight(rise, target) {
    probe.rise = rise;
    probe.target = target.length > 0 ? [...target] : null;
}

/** @param {number} saves @param {number} failures */
export function reportSaves(saves, failures) {
    probe.saves += saves;
    probe.saveFailures += failures;
}

export function watchedCells() {
    return Int32Array.from(probe.cells.flat());
}

/** @param {number} index @param {string | undefined} state */
export function reportBlock(index, state) {
    probe.blocks[index] = state ?? null;
}
