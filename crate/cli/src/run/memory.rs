//! A share of memory that workers wait for, so that large images are not all worked on at once.

use std::sync::{Condvar, Mutex, PoisonError};

/// A number of bytes that workers take from and give back.
pub struct Budget {
    whole: u64,
    left: Mutex<u64>,
    returned: Condvar,
}

/// It goes back to its budget when dropped.
pub struct Share<'a>(&'a Budget, u64);

impl Budget {
    pub fn new(bytes: u64) -> Self {
        Self { whole: bytes, left: Mutex::new(bytes), returned: Condvar::new() }
    }

    /// Waits until so many bytes are free. What needs more than the whole gets it alone.
    pub fn take(&self, bytes: u64) -> Share<'_> {
        let bytes = bytes.min(self.whole);
        let left = self.left.lock().unwrap_or_else(PoisonError::into_inner);
        *self.returned.wait_while(left, |left| *left < bytes).unwrap_or_else(PoisonError::into_inner) -=
            bytes;
        Share(self, bytes)
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        *self.0.left.lock().unwrap_or_else(PoisonError::into_inner) += self.1;
        self.0.returned.notify_all();
    }
}
