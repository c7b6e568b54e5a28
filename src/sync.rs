//! Locking that outlives a panic.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Locks a mutex whose data is valid after every step, so a panic elsewhere cannot have spoiled it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A result that is made once. An error is not kept, since its cause may be mended.
pub(crate) struct Memo<T>(Mutex<Option<Arc<T>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> Memo<T> {
    pub fn get_or_make<E>(&self, make: impl FnOnce() -> Result<T, E>) -> Result<Arc<T>, E> {
        let mut value = lock(&self.0);
        match &*value {
            Some(made) => Ok(made.clone()),
            None => Ok(value.insert(Arc::new(make()?)).clone()),
        }
    }
}
