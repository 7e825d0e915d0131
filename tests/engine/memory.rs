//! An allocator that counts what one thread holds, and can hold it to a cap.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// In bytes.
#[derive(Clone, Copy, Debug)]
pub struct Requests {
    pub largest: usize,
    pub total: usize,
    /// The most that was held at once.
    pub peak: usize,
}

const NONE: Requests = Requests { largest: 0, total: 0, peak: 0 };

thread_local! {
    static REQUESTS: Cell<Requests> = const { Cell::new(NONE) };
    static HELD: Cell<usize> = const { Cell::new(0) };
    static CAP: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// What `work` asks for on this thread.
pub fn measure(work: impl FnOnce()) -> Requests {
    REQUESTS.set(NONE);
    HELD.set(0);
    work();
    REQUESTS.get()
}

/// Runs `work` while this thread can hold only `bytes` more than it does now.
pub fn cap<T>(bytes: usize, work: impl FnOnce() -> T) -> T {
    HELD.set(0);
    CAP.set(bytes);
    let outcome = work();
    CAP.set(usize::MAX);
    outcome
}

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every block comes from the system's allocator and goes back to it.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (Requests { largest, total, peak }, size) = (REQUESTS.get(), layout.size());
        let held = HELD.get().saturating_add(size);
        REQUESTS.set(Requests {
            largest: largest.max(size),
            total: total.saturating_add(size),
            peak: peak.max(held),
        });
        if held > CAP.get() {
            return std::ptr::null_mut();
        }
        HELD.set(held);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get().saturating_sub(layout.size()));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
