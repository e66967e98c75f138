//! Boxes that are kept for their storage.

/// A clone starts empty, so that snapshots of a core stay small.
#[derive(Debug)]
pub(super) struct Spares<T>(Vec<Box<T>>);

impl<T> Spares<T> {
    /// The box that came back last, which is the likeliest to be in the host's cache.
    #[inline]
    pub fn pop(&mut self) -> Option<Box<T>> {
        self.0.pop()
    }

    #[inline]
    pub fn push(&mut self, spare: Box<T>) {
        self.0.push(spare);
    }
}

impl<T> Default for Spares<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Clone for Spares<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}
