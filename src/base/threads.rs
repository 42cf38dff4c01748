//! The threads that work on shaders.

use std::sync::LazyLock;

use crate::base::limits;

/// Each thread reserves a large stack and may load three.js, so more would cost more than they give.
const MOST_THREADS: usize = 16;

/// Runs `work` where the stack is deep enough for any shader within the limits, and `rayon` uses all cores.
pub fn run<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<rayon::ThreadPool> = LazyLock::new(|| {
        let asked = std::env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.parse().ok());
        let count = asked.unwrap_or(std::thread::available_parallelism().map_or(1, usize::from));
        let builder = rayon::ThreadPoolBuilder::new().num_threads(count.min(MOST_THREADS));
        builder.stack_size(limits::STACK_SIZE).build().expect("the system can start threads")
    });
    POOL.install(work)
}
