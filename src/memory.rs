//! Makes a lack of memory an error, where Rust's collections would abort the process.
//!
//! What is large is reserved fallibly. But a result is also many small strings and lists, so each
//! bounded step that makes some first checks that the allocator could give it all that it may need.

use std::hint::black_box;

use crate::Result;

/// Room for a step's odds and ends, and for what other threads take meanwhile.
const MARGIN: usize = 1 << 20;

/// Fails unless `bytes` could be allocated now. It touches no page.
pub(crate) fn check_room(bytes: usize) -> Result<()> {
    let mut probe = Vec::<u8>::new();
    probe.try_reserve_exact(bytes.saturating_add(MARGIN))?;
    // The compiler may otherwise drop an allocation that nothing uses.
    black_box(&mut probe);
    Ok(())
}

pub(crate) fn push<T>(list: &mut Vec<T>, item: T) -> Result<()> {
    list.try_reserve(1)?;
    list.push(item);
    Ok(())
}

pub(crate) fn append<T>(list: &mut Vec<T>, more: &mut Vec<T>) -> Result<()> {
    list.try_reserve(more.len())?;
    list.append(more);
    Ok(())
}

/// It has room for the NUL that C wants after it.
pub(crate) fn copy(text: &str) -> Result<String> {
    let mut copy = String::new();
    copy.try_reserve_exact(text.len() + 1)?;
    copy.push_str(text);
    Ok(copy)
}
