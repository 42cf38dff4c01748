//! The threads that work on shaders.

use std::sync::{LazyLock, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::base::limits;

/// Each thread reserves a large stack and may load three.js, so more would cost more than they give.
const MOST_THREADS: usize = 16;

static POOL: LazyLock<ThreadPool> = LazyLock::new(|| pool(cores()));
static SIDE_POOL: OnceLock<ThreadPool> = OnceLock::new();

/// Runs `work` where the stack is deep enough for any shader within the limits, and `rayon` uses all cores.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if SIDE_POOL.get().is_some_and(|side| side.current_thread_index().is_some()) {
        return work();
    }
    POOL.install(work)
}

/// The same for long work that no one waits for. It has threads of its own and leaves a core free, so that what comes
/// to [`run`] meanwhile does not queue behind it.
pub fn run_aside<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    SIDE_POOL.get_or_init(|| pool(cores().saturating_sub(1).max(1))).install(work)
}

/// Runs `work` with that deep stack but outside both pools, for a loop that mostly waits for input.
pub fn run_alone<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    pool(1).install(work)
}

fn cores() -> usize {
    let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    asked.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from)).min(MOST_THREADS)
}

fn pool(threads: usize) -> ThreadPool {
    let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(limits::STACK_SIZE);
    builder.build().expect("the system can start threads")
}
