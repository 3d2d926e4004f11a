//! Times several jobs in turns, so that a busy moment slows them all alike.

use std::time::{Duration, Instant};

const ROUNDS: usize = 301;
/// Far less than the scheduler's time slice, so that on a busy machine most batches run unbroken.
const BATCH: Duration = Duration::from_micros(200);
/// Slow jobs get fewer rounds, but never fewer than five.
const BUDGET: Duration = Duration::from_secs(2);

pub type Job<'a> = Box<dyn Fn() + 'a>;

/// The median time of one call of each job, in seconds.
pub fn interleaved(jobs: &[Job<'_>]) -> Vec<f64> {
    let batch = |job: &Job<'_>, calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| job());
        start.elapsed().as_secs_f64() / f64::from(calls)
    };
    let calls = |job: &Job<'_>| {
        let warm = batch(job, 1).min(batch(job, 1));
        (BATCH.as_secs_f64() / warm.max(1e-9)).ceil() as u32
    };
    let calls: Vec<u32> = jobs.iter().map(calls).collect();
    let (start, mut times) = (Instant::now(), vec![Vec::new(); jobs.len()]);
    for _ in (0..ROUNDS).take_while(|round| *round < 5 || start.elapsed() < BUDGET) {
        for ((job, calls), times) in jobs.iter().zip(&calls).zip(&mut times) {
            times.push(batch(job, *calls));
        }
    }
    let median = |mut times: Vec<f64>| {
        times.sort_by(f64::total_cmp);
        times[times.len() / 2]
    };
    times.into_iter().map(median).collect()
}

/// Prints the head of a Markdown table.
pub fn table(title: &str, columns: &[&str]) {
    println!("\n{title}\n\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}
