//! Lets a build finish its renames before a signal ends it.

use crate::driver::RENAMING;

pub fn wait_for_renames() {
    keeping_ignored(|| {
        // Without a handler the build still works, and the next one tidies up after it.
        let _ = ctrlc::set_handler(|| {
            let _no_renames = RENAMING.lock();
            std::process::exit(130);
        });
    });
}

/// A signal that the caller has set to be ignored, as `nohup` does, stays ignored. `ctrlc` takes all or none.
#[cfg(unix)]
fn keeping_ignored(set_handler: impl FnOnce()) {
    let is_ignored = |signal: &libc::c_int| {
        // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the current one.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(*signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
        }
    };
    let ignored: Vec<_> = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP].into_iter().filter(is_ignored).collect();
    set_handler();
    for signal in ignored {
        // SAFETY: ignoring a signal runs no code.
        unsafe { libc::signal(signal, libc::SIG_IGN) };
    }
}

#[cfg(not(unix))]
fn keeping_ignored(set_handler: impl FnOnce()) {
    set_handler();
}
