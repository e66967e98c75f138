//! Shares a round's work with the pool's threads, and keeps them awake until the next round. The port's turn is just
//! long enough for them to fall asleep, and waking one takes about as long as a round.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::thread;
use std::time::{Duration, Instant};

const LONGEST_STANDBY: Duration = Duration::from_micros(200);

#[derive(Default)]
pub(super) struct Workers {
    round: Arc<AtomicU64>,
}

impl Workers {
    /// Runs `own_part` here and `help` with each number below `helpers`, and waits for them all.
    pub fn share(&self, helpers: u32, help: impl Fn(u32) + Sync, own_part: impl FnOnce()) {
        let (leader, came, help) = (thread::current().id(), &AtomicU32::new(0), &help);
        let round = self.round.fetch_add(1, Relaxed) + 1;
        rayon::in_place_scope(|scope| {
            for helper in 0..helpers {
                scope.spawn(move |_| {
                    help(helper);
                    // In a busy pool nobody comes, and the leader does these parts too.
                    came.fetch_add(u32::from(thread::current().id() != leader), Relaxed);
                });
            }
            own_part();
        });
        for _ in 0..came.load(Relaxed) {
            let (current, since) = (self.round.clone(), Instant::now());
            rayon::spawn(move || {
                while current.load(Relaxed) == round && since.elapsed() < LONGEST_STANDBY {
                    if rayon::yield_now() != Some(rayon::Yield::Executed) {
                        thread::yield_now();
                    }
                }
            });
        }
    }
}
