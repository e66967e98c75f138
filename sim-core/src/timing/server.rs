//! Shared resources as queues.

/// Something that serves work first come, first served. It holds the time at which it is next free.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Server(f64);

impl Server {
    /// When work of `cycles` that arrives `at` is done.
    #[inline]
    pub fn serve(&mut self, at: u64, cycles: f64) -> u64 {
        // The host converts signed numbers in one instruction.
        self.0 = self.0.max(at.cast_signed() as f64) + cycles;
        (self.0 as i64).cast_unsigned()
    }
}

/// How busy a resource has lately been.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    share: f64,
    at: u64,
}

impl Load {
    /// The cycles over which the share is averaged.
    const WINDOW: f64 = 4096.0;
    /// Beyond this the resource is saturated, and its [`Server`] holds the queue.
    const MOST_SHARE: f64 = 0.9;

    #[inline]
    pub fn add(&mut self, at: u64, cycles: f64) {
        *self = Self { share: self.share_at(at) + cycles / Self::WINDOW, at: at.max(self.at) };
    }

    #[inline]
    fn share_at(&self, at: u64) -> f64 {
        self.share * (1.0 - at.saturating_sub(self.at) as f64 / Self::WINDOW).max(0.0)
    }

    /// How many requests a new one finds ahead of it, if they arrive at random. Memory is many channels, so requests
    /// collide at one of them well before all are busy.
    #[inline]
    pub fn queue_length(&self, at: u64) -> f64 {
        let share = self.share_at(at).min(Self::MOST_SHARE);
        share / (1.0 - share)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queue_forms_under_load_and_is_gone_after_a_pause() {
        let mut load = Load::default();
        (0..1000).for_each(|step| load.add(step * 100, 50.0));
        assert!((load.queue_length(99_900) - 1.0).abs() < 0.01);
        assert_eq!(load.queue_length(200_000), 0.0);
    }
}
