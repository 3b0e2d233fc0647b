//! Whether a server's heap stays flat under load.

use std::thread;
use std::time::{Duration, Instant};

use crate::support::figures::{print_row, print_size};
use crate::support::footprint;

const SAMPLE_INTERVAL: Duration = Duration::from_millis(50);
const POINTS: usize = 10;

/// The heap rises and falls with each save, so single samples show no trend. Medians do.
pub struct HeapTrace {
    /// In bytes. Empty where the system reports none.
    samples: Vec<u64>,
    duration: Duration,
}

impl HeapTrace {
    pub fn record(process_id: u32, duration: Duration) -> Self {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while start.elapsed() < duration {
            samples.extend(footprint::heap(process_id));
            thread::sleep(SAMPLE_INTERVAL);
        }
        Self { samples, duration }
    }

    pub fn print(&self) {
        for point in 0..POINTS {
            let end = self.duration.mul_f64((point + 1) as f64 / POINTS as f64);
            print_size(&format!("median heap to {end:.1?}"), self.median(point, POINTS));
        }
        print_size("highest heap", self.samples.iter().max().copied());
        // In the first third, threads start and caches fill.
        let thirds = self.median(1, 3).zip(self.median(2, 3));
        let growth = thirds.map(|(middle, last)| 100.0 * (last as f64 / middle as f64 - 1.0));
        print_row("heap, 2nd to 3rd third", growth.map(|percent| format!("{percent:+.1}%")));
    }

    fn median(&self, part: usize, parts: usize) -> Option<u64> {
        let [start, end] = [part, part + 1].map(|edge| self.samples.len() * edge / parts);
        let mut samples = self.samples[start..end].to_vec();
        samples.sort_unstable();
        samples.get(samples.len() / 2).copied()
    }
}
