//! Low-priority threads and panic recovery.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::thread::JoinHandle;

use thread_priority::{ThreadPriority, set_current_thread_priority};

/// On a scale of 0 to 99; slightly below the default priority on Linux, Windows and macOS.
const BACKGROUND_THREAD_PRIORITY: u8 = 30;

/// Runs `task` at a lower priority than the UI thread, which stays responsive even while a sweep uses all cores.
pub fn spawn_low_priority_thread<T: Send + 'static>(task: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    std::thread::spawn(move || {
        // If the operating system rejects the priority, `task` runs at the default priority.
        let _ =
            BACKGROUND_THREAD_PRIORITY.try_into().map(ThreadPriority::Crossplatform).map(set_current_thread_priority);
        task()
    })
}

/// Runs `task`, and returns the panic message if it panics. The caller must discard any state that `task` mutated.
pub fn catch_panic<T>(task: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(task)).map_err(|payload| match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => payload.downcast_ref::<&str>().copied().unwrap_or("non-string panic payload").into(),
    })
}
