//! Has the pool's threads do work in batches and in order, while the caller goes on.
//!
//! Whoever holds the stage does what waits. The caller takes over if no thread has time, so it never waits for the pool.

use std::collections::VecDeque;
use std::mem;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MOST_WAITING: usize = 16;

/// Work whose state goes from batch to batch.
pub trait Stage: Send + 'static {
    /// What it is given, with room for its results.
    type Batch: Default + Send;

    /// Takes its input out of `batch`.
    fn work(&mut self, batch: &mut Self::Batch);
}

#[derive(Debug, Default)]
struct Queues<B> {
    waiting: VecDeque<B>,
    done: VecDeque<B>,
}

#[derive(Debug)]
struct Shared<S, B> {
    stage: Mutex<Option<S>>,
    queues: Mutex<Queues<B>>,
}

/// A stage that has been lent to the pool. A clone feeds the same one.
#[derive(Clone, Debug)]
pub struct Pipeline<S, B> {
    /// The batch that is being filled.
    pub open: B,
    shared: Arc<Shared<S, B>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<S: Stage> Shared<S, S::Batch> {
    fn work(&self, stage: &mut Option<S>) {
        let next = || lock(&self.queues).waiting.pop_front();
        while let Some(stage) = stage
            && let Some(mut batch) = next()
        {
            stage.work(&mut batch);
            lock(&self.queues).done.push_back(batch);
        }
    }
}

impl<S: Stage> Pipeline<S, S::Batch> {
    /// Lends `stage`.
    pub fn new(stage: S) -> Self {
        let shared = Shared { stage: Mutex::new(Some(stage)), queues: Mutex::default() };
        Self { open: S::Batch::default(), shared: Arc::new(shared) }
    }

    /// Sends the open batch. The oldest that is done takes its place, with its results.
    pub fn send(&mut self) {
        let mut queues = lock(&self.shared.queues);
        let next = queues.done.pop_front().unwrap_or_default();
        queues.waiting.push_back(mem::replace(&mut self.open, next));
        let (is_full, shared) = (queues.waiting.len() >= MOST_WAITING, self.shared.clone());
        drop(queues);
        if is_full {
            shared.work(&mut lock(&shared.stage));
        } else {
            rayon::spawn(move || _ = shared.stage.try_lock().map(|mut stage| shared.work(&mut stage)));
        }
    }

    /// Gives back the stage when all is done, with the batches whose results have not been seen.
    pub fn finish(self) -> (S, VecDeque<S::Batch>) {
        lock(&self.shared.queues).waiting.push_back(self.open);
        let mut stage = lock(&self.shared.stage);
        self.shared.work(&mut stage);
        (stage.take().expect("only one of its clones is finished"), mem::take(&mut lock(&self.shared.queues).done))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Gives each number the sum so far.
    struct Sum(u64);

    impl Stage for Sum {
        type Batch = (Vec<u64>, Vec<u64>);

        fn work(&mut self, (numbers, sums): &mut Self::Batch) {
            for number in numbers.drain(..) {
                self.0 += number;
                sums.push(self.0);
            }
        }
    }

    #[test]
    fn results_come_in_order_whether_or_not_a_thread_has_time() {
        for threads in [1, 4] {
            let (total, sums) = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let (mut pipeline, mut sums) = (Pipeline::new(Sum(0)), Vec::new());
                for number in 1..=1000 {
                    pipeline.open.0.push(number);
                    if number % 3 == 0 {
                        pipeline.send();
                        sums.append(&mut pipeline.open.1);
                    }
                }
                let (Sum(total), rest) = pipeline.finish();
                sums.extend(rest.into_iter().flat_map(|batch| batch.1));
                (total, sums)
            });
            assert_eq!((total, sums), (500_500, Vec::from_iter((1..=1000).map(|last| last * (last + 1) / 2))));
        }
    }
}
