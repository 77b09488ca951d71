//! Shares the tasks of a launch between the calling thread and rayon's.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::lock::lock;

/// How long the caller waits without sleeping: about what falling asleep and being woken costs.
const PATIENCE: Duration = Duration::from_micros(50);

/// What `run` gives for each of `0..tasks`, or its error for the lowest. Later tasks may then not run.
///
/// The caller starts at once, since a launch can be over in the time that another thread takes to wake.
pub(crate) fn each_task<T: Send, E: Send>(
    tasks: usize,
    run: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    let (next, results) = (AtomicUsize::new(0), Mutex::new(Vec::with_capacity(tasks)));
    let work = || {
        while let task = next.fetch_add(1, Ordering::Relaxed)
            && task < tasks
        {
            let result = run(task).inspect_err(|_| next.store(tasks, Ordering::Relaxed));
            lock(&results).push((task, result));
        }
    };
    let (threads, helpers_are_done) = (rayon::current_num_threads(), AtomicBool::new(false));
    rayon::in_place_scope(|scope| {
        scope.spawn(|_| {
            (1..threads.min(tasks)).into_par_iter().with_max_len(1).for_each(|_| work());
            helpers_are_done.store(true, Ordering::Relaxed);
        });
        work();
        // One of rayon's threads has its own way to wait, and may have to run that job itself.
        let (spins, start) = (rayon::current_thread_index().is_none(), Instant::now());
        while spins && !helpers_are_done.load(Ordering::Relaxed) && start.elapsed() < PATIENCE {
            std::hint::spin_loop();
        }
    });
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_unstable_by_key(|(task, _)| *task);
    results.into_iter().map(|(_, result)| result).collect()
}

#[test]
fn results_keep_the_order_of_their_tasks_and_the_lowest_error_wins() {
    for threads in [1, 2, 7] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            assert_eq!(each_task(500, Ok::<_, ()>), Ok(Vec::from_iter(0..500)));
            let risky = |task| if task % 100 == 77 { Err(task) } else { Ok(()) };
            assert_eq!(each_task(500, risky), Err(77));
        });
    }
}
