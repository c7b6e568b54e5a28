// Downloads the game and starts it. The build writes `sandbox.js`, `sandbox_bg.wasm` and `size.js`.

import { showFailure, showLoading } from "./page.js";

const NO_WEBGPU =
    "This game needs WebGPU, which this browser does not offer. Update the browser or try another one, " +
    "and check that graphics acceleration is on.";
const NOT_SECURE = "This game needs WebGPU, which browsers offer only to pages from HTTPS or localhost.";

/** @param {Response} download */
async function followDownload(download) {
    // `Content-Length` would not do, since it counts compressed bytes.
    const { WASM_BYTES } = await import("./size.js");
    const reader = download.body.getReader();
    let received = 0;
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
        received += part.value.length;
        showLoading("Downloading the game", received / WASM_BYTES);
    }
    showLoading("Starting the game", 1);
}

async function start() {
    if (!isSecureContext) return showFailure(NOT_SECURE);
    if (!(await navigator.gpu?.requestAdapter())) return showFailure(NO_WEBGPU);
    const [game, download] = await Promise.all([import("./sandbox.js"), fetch("sandbox_bg.wasm")]);
    if (!download.ok) throw new Error(`the server answered ${download.status} for ${download.url}`);
    // The browser compiles one copy as it arrives, while the bar counts the other.
    await Promise.all([followDownload(download.clone()), game.default({ module_or_path: download })]);
}

// A panic has shown its own message by then, but a full stack or a lack of memory has not.
addEventListener("error", ({ error }) => error && showFailure(`The game has crashed: ${error}`));
addEventListener("unhandledrejection", ({ reason }) => {
    if (reason instanceof WebAssembly.RuntimeError) showFailure(`The game has crashed: ${reason}`);
});
start().catch((error) => showFailure(`The game cannot start: ${error.message}`));
