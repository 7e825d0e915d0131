//! What every export does at the boundary: catch panics, and check what C hands over.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{ptr, slice};

use super::error::framelet_error;
use crate::{Error, ErrorKind, Result, memory};

/// Runs an export that can fail, and turns a panic into its error.
pub(super) fn attempt(body: impl FnOnce() -> Result<()>) -> Option<Box<framelet_error>> {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let error = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic))).err()?;
    Some(Box::new(framelet_error::new(&error)))
}

/// Runs an export that makes a handle, which is NULL on failure.
pub(super) fn create<T>(
    out: Option<&mut MaybeUninit<*mut T>>,
    body: impl FnOnce() -> Result<T>,
) -> Option<Box<framelet_error>> {
    attempt(|| {
        let out = required(out, "the output pointer")?.write(ptr::null_mut());
        *out = Box::into_raw(Box::new(body()?));
        Ok(())
    })
}

/// Runs an export that has no error to return. After a panic it gives nothing.
pub(super) fn guard<T>(body: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(body)).ok()
}

/// Hands an array to C. An empty one has a real address too: C may add 0 to it, and Go's collector
/// rejects the small addresses that Rust gives empty slices.
pub(super) fn array<T>(items: Option<&[T]>, count: Option<&mut MaybeUninit<usize>>) -> *const T {
    static EMPTY: usize = 0;
    let items = items.unwrap_or_default();
    if let Some(count) = count {
        count.write(items.len());
    }
    if items.is_empty() { (&raw const EMPTY).cast() } else { items.as_ptr() }
}

pub(super) fn invalid(message: impl Into<String>) -> Error {
    ErrorKind::InvalidArgument.error(message)
}

pub(super) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| invalid(format!("{name} is NULL")))
}

/// Refuses the bits that this release does not know.
pub(super) fn known_bits(bits: u32, known: u32, name: &str) -> Result<u32> {
    match bits & !known {
        0 => Ok(bits),
        unknown => Err(invalid(format!("unknown bits {unknown:#x} in {name}"))),
    }
}

/// `text` for a reader who stops at the first NUL.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// # Safety
/// `items` is NULL or points to `count` items that outlive `'a`.
pub(super) unsafe fn borrow<'a, T>(items: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    if count > isize::MAX as usize / size_of::<T>() {
        return Err(invalid(format!("{name} cannot have a length of {count}")));
    }
    required((!items.is_null()).then_some(()), name)?;
    // SAFETY: it is not NULL, and the caller vouches for the rest.
    Ok(unsafe { slice::from_raw_parts(items, count) })
}

/// Borrows `count` strings. Without `lengths`, each ends at its NUL.
///
/// # Safety
/// Both arrays are NULL or hold `count` items, and each string is NULL or as long as it is said to be.
pub(super) unsafe fn borrow_strings<'a>(
    strings: *const *const c_char,
    lengths: *const usize,
    count: usize,
    name: &str,
) -> Result<Vec<&'a [u8]>> {
    memory::check_room(2 * count * size_of::<&[u8]>())?;
    let item = format!("one of {name}");
    // SAFETY: the caller vouches for every pointer, and `index` is below `count`.
    unsafe {
        let string = |(index, &string): (usize, &*const c_char)| match lengths.is_null() {
            true => required(borrow_c_string(string), &item).map(CStr::to_bytes),
            false => borrow(string.cast(), *lengths.add(index), &item),
        };
        borrow(strings, count, name)?.iter().enumerate().map(string).collect()
    }
}

/// # Safety
/// `string` is NULL or ends with NUL, and outlives `'a`.
pub(super) unsafe fn borrow_c_string<'a>(string: *const c_char) -> Option<&'a CStr> {
    // SAFETY: it is not NULL, and the caller vouches for the rest.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) })
}

/// Reads the options of an older or a newer caller. Fields that the caller lacks are zero, and
/// fields that we lack must be.
///
/// # Safety
/// `T` starts with a `u32` size, has no padding, and may be all zeros. `options` is NULL or points to
/// that many bytes.
pub(super) unsafe fn read_options<T>(options: *const T) -> Result<T> {
    const MAX_BYTES: usize = 4096;

    let mut known = MaybeUninit::<T>::zeroed();
    if !options.is_null() {
        // SAFETY: the caller vouches for the leading size.
        let size = match unsafe { options.cast::<u32>().read() } as usize {
            // Once a struct has grown, this must stay the size that it was released with.
            0 => size_of::<T>(),
            size if size == 4 || size % align_of::<T>() == 0 && size <= MAX_BYTES => size,
            size => return Err(invalid(format!("struct_size is {size}: set it to sizeof"))),
        };
        // SAFETY: the caller vouches for `size` bytes.
        let given = unsafe { slice::from_raw_parts(options.cast::<u8>(), size) };
        let (shared, newer) = given.split_at(size.min(size_of::<T>()));
        if newer.iter().any(|&byte| byte != 0) {
            return Err(invalid("an option is set that needs a later release of the library"));
        }
        // SAFETY: `shared` is no longer than `T`, and ends between two of its fields.
        unsafe { known.as_mut_ptr().cast::<u8>().copy_from(shared.as_ptr(), shared.len()) };
    }
    // SAFETY: each field is zero or the caller's.
    Ok(unsafe { known.assume_init() })
}
