//! What `web-sys` leaves to its users.

use js_sys::{Array, Function, Object, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DomException, EventTarget};

pub(super) fn property(object: &JsValue, name: &str) -> Result<JsValue, JsValue> {
    Reflect::get(object, &name.into())
}

/// For the methods that `web-sys` offers only behind a compiler flag.
pub(super) fn call(object: &JsValue, method: &str, arguments: &[&JsValue]) -> Result<JsValue, JsValue> {
    let method: Function = property(object, method)?.unchecked_into();
    let arguments: Array = arguments.iter().copied().collect();
    method.apply(object, &arguments)
}

/// An object with one property.
pub(super) fn option(name: &str, value: &JsValue) -> Result<JsValue, JsValue> {
    let object: JsValue = Object::new().into();
    Reflect::set(&object, &name.into(), value)?;
    Ok(object)
}

/// A promise, and the function that fulfils it.
pub(super) fn pending_promise() -> (JsValue, JsValue) {
    let mut fulfil = JsValue::UNDEFINED;
    let promise: Promise = Promise::new(&mut |resolve: Function, _: Function| fulfil = resolve.into());
    (promise.into(), fulfil)
}

/// Waits for the first of some promises, and fails if that one does.
pub(super) async fn race(first: &JsValue, second: &JsValue) -> Result<JsValue, JsValue> {
    let both = Array::of2(first, second);
    let winner: Promise = call(&property(&js_sys::global(), "Promise")?, "race", &[&both])?.unchecked_into();
    wasm_bindgen_futures::JsFuture::from(winner).await
}

/// Waits for one of two events, and returns whether it was `wanted`.
pub(super) async fn comes_first(target: &EventTarget, wanted: &str, other: &str) -> Result<bool, JsValue> {
    let next = |event: &str| {
        let (promise, fulfil) = pending_promise();
        target.add_event_listener_with_callback(event, fulfil.unchecked_ref()).map(|()| promise)
    };
    let event = race(&next(wanted)?, &next(other)?).await?;
    Ok(property(&event, "type")? == wanted)
}

pub(super) fn error_name(error: &JsValue) -> Option<String> {
    error.dyn_ref::<DomException>().map(DomException::name)
}

pub(super) fn error_text(error: &JsValue) -> String {
    match error.dyn_ref::<DomException>() {
        Some(exception) => format!("{}: {}", exception.name(), exception.message()),
        None => error.as_string().unwrap_or_else(|| format!("{error:?}")),
    }
}
