//! A channel that holds only the newest value, so that a slow reader never makes a writer wait or queue.

use std::sync::{Arc, Mutex, PoisonError};

pub struct Latest<T>(Arc<Mutex<Option<T>>>);

impl<T> Latest<T> {
    pub fn pair() -> [Self; 2] {
        let slot = Arc::new(Mutex::new(None));
        [Self(slot.clone()), Self(slot)]
    }

    pub fn put(&self, value: T) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(value);
    }

    pub fn take(&self) -> Option<T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
