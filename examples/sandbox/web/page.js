// The page around the game: its messages and the pointer lock. `page.rs` calls it.

const [canvas, loading, failure, unsaved] = ["game", "loading", "failure", "unsaved"].map((id) =>
    document.getElementById(id),
);
/** @type {Map<string, string>} Why the last save failed, for each world of which it did. */
const saveFailures = new Map();

/** @param {string} name */
export function queryValue(name) {
    return new URLSearchParams(location.search).get(name) ?? undefined;
}

/** @param {string} text @param {number} fraction */
export function showLoading(text, fraction) {
    loading.querySelector("span").textContent = text;
    loading.querySelector("progress").value = fraction;
}

export function showGame() {
    loading.hidden = true;
    canvas.focus();
}

/** Covers the game for good. The first message stays, since later ones follow from it. @param {string} message */
export function showFailure(message) {
    if (!failure.hidden) return;
    console.error(message);
    failure.textContent = message;
    failure.hidden = false;
    loading.hidden = true;
    document.exitPointerLock?.();
}

/** @param {string} world @param {string} cause */
export function showSaveFailure(world, cause) {
    saveFailures.set(world, cause);
    showSaveFailures();
}

/** @param {string} world */
export function clearSaveFailure(world) {
    saveFailures.delete(world);
    showSaveFailures();
}

function showSaveFailures() {
    const [cause] = saveFailures.values();
    unsaved.hidden = cause === undefined;
    unsaved.textContent = unsaved.hidden ? "" : `Your changes are not saved: ${cause}`;
}

export function hasPointerLock() {
    return document.pointerLockElement === canvas;
}

/** The game is not told of this click, so that it does not also break a block. @param {PointerEvent} click */
async function takeMouse(click) {
    if (click.target !== canvas || click.button !== 0 || hasPointerLock()) return;
    click.stopPropagation();
    canvas.focus();
    try {
        await canvas.requestPointerLock();
    } catch (refusal) {
        // Browsers refuse for a moment after Esc. The next click asks again.
        console.info(`The mouse was not taken: ${refusal}`);
    }
}

/** The game would swallow F5, F11 and F12. @param {KeyboardEvent} press */
function leaveFunctionKeys(press) {
    if (/^F\d+$/.test(press.code)) press.stopPropagation();
}

addEventListener("pointerdown", takeMouse, { capture: true });
addEventListener("keydown", leaveFunctionKeys, { capture: true });
