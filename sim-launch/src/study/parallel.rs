//! Shares a study's runs among threads.

use std::iter::repeat_with;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Hears how a study goes, from any thread.
pub trait Progress: Sync {
    /// Something takes long, or needs the user's attention.
    fn message(&self, _text: &str) {}

    /// One more run has ended.
    fn run_ended(&self) {}
}

/// Ignores everything.
impl Progress for () {}

/// The results of `work` for each of `items`, from all the threads of the current rayon pool.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    progress: &dyn Progress,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    // With a parallel iterator, a thread that waits within one run would start others, each with a device's memory.
    let by_thread = rayon::broadcast(|_| {
        let taken = repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&index| index < items.len());
        taken.map(|index| (index, work(&items[index]))).inspect(|_| progress.run_ended()).collect::<Vec<_>>()
    });
    let mut results: Vec<_> = by_thread.into_iter().flatten().collect();
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
