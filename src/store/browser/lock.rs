//! Lets one tab at a time write a save, through the Web Locks API.

use super::js::{call, error_name, option, pending_promise, property, race};
use wasm_bindgen::{JsValue, closure::Closure};
use web_sys::Window;

/// Long enough for a page that is being reloaded, or a world that was just despawned, to let go.
const PATIENCE_MILLISECONDS: u32 = 2000;

/// The browser also releases it when its tab is closed or crashes.
pub(super) struct TabLock {
    release: JsValue,
}

impl TabLock {
    /// None if another tab keeps it.
    pub async fn acquire(window: &Window, name: &str) -> Result<Option<Self>, JsValue> {
        let locks = property(&window.navigator(), "locks")?;
        if locks.is_undefined() {
            return Err("the browser offers no locks to this page; serve it over HTTPS, or from localhost".into());
        }
        let ((granted, grant), (released, release)) = (pending_promise(), pending_promise());
        // The lock is held until the promise that this returns is fulfilled.
        let hold = Closure::once_into_js(move || {
            _ = call(&grant, "call", &[]);
            released
        });
        let timeout = call(&property(window, "AbortSignal")?, "timeout", &[&PATIENCE_MILLISECONDS.into()])?;
        let request = call(&locks, "request", &[&name.into(), &option("signal", &timeout)?, &hold])?;
        match race(&granted, &request).await {
            Ok(_) => Ok(Some(Self { release })),
            Err(error) if matches!(error_name(&error).as_deref(), Some("TimeoutError" | "AbortError")) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

impl Drop for TabLock {
    fn drop(&mut self) {
        _ = call(&self.release, "call", &[]);
    }
}
