//! Shares one result out among threads, by rows or by columns. No sum is ever split, so the
//! number of threads cannot change a bit of it.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::lookahead::Trail;
use super::matrix::{Buffer, Matrix};
use super::simd::Lanes;
use crate::Result;
use crate::pool::Pool;

/// The least work that is worth a thread, in vector instructions: about half a microsecond.
/// Tests share out everything.
const GRAIN: usize = if cfg!(test) { 1 } else { 1500 };

/// Exclusive access to a rectangle of vectors. Rows and columns keep their numbers in the whole.
pub(super) struct Part<'a> {
    whole: *mut Lanes,
    stride: usize,
    rows: Range<usize>,
    columns: Range<usize>,
    borrow: PhantomData<&'a mut [Lanes]>,
}

// SAFETY: a part is a `&mut` of floats, and a shared one gives no access to them.
unsafe impl Sync for Part<'_> {}

impl<'a> Part<'a> {
    /// The first `rows` rows of `stride` vectors each.
    #[inline(always)]
    pub fn new(vectors: &'a mut [Lanes], rows: usize, stride: usize) -> Self {
        assert!(rows.checked_mul(stride).is_some_and(|used| used <= vectors.len()));
        let whole = vectors.as_mut_ptr();
        Self { whole, stride, rows: 0..rows, columns: 0..stride, borrow: PhantomData }
    }

    #[inline(always)]
    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    #[inline(always)]
    pub fn columns(&self) -> Range<usize> {
        self.columns.clone()
    }

    /// This part's columns of one of its rows.
    #[inline(always)]
    pub fn row(&mut self, row: usize) -> &mut [Lanes] {
        assert!(self.rows.contains(&row));
        // SAFETY: these vectors lie in the rectangle, which nothing else touches.
        unsafe {
            let first = self.whole.add(row * self.stride + self.columns.start);
            std::slice::from_raw_parts_mut(first, self.columns.len())
        }
    }

    /// `P` columns of `R` rows, from this part's first corner.
    #[inline(always)]
    pub fn tile<const R: usize, const P: usize>(&mut self) -> [&mut [Lanes; P]; R] {
        assert!(R <= self.rows.len() && P <= self.columns.len());
        let corner = self.rows.start * self.stride + self.columns.start;
        // SAFETY: these are parts of different rows of the rectangle, which nothing else touches.
        std::array::from_fn(|row| unsafe {
            &mut *self.whole.add(corner + row * self.stride).cast()
        })
    }

    /// A rectangle inside this one.
    #[inline(always)]
    pub fn narrow(&mut self, rows: Range<usize>, columns: Range<usize>) -> Part<'_> {
        // SAFETY: the result borrows `self` exclusively.
        unsafe { self.alias(rows, columns) }
    }

    /// The same rectangle, with its columns counted from 0.
    #[inline(always)]
    pub fn renumbered(&mut self) -> Part<'_> {
        let whole = self.whole.wrapping_add(self.columns.start);
        Part { whole, rows: self.rows(), columns: 0..self.columns.len(), ..*self }
    }

    /// # Safety
    ///
    /// While the result lives, nothing else may touch its rectangle.
    #[inline(always)]
    unsafe fn alias(&self, rows: Range<usize>, columns: Range<usize>) -> Part<'_> {
        for (inner, outer) in [(&rows, &self.rows), (&columns, &self.columns)] {
            assert!(
                outer.start <= inner.start && inner.start <= inner.end && inner.end <= outer.end
            );
        }
        Part { rows, columns, ..*self }
    }
}

/// How a matrix may be cut.
#[derive(Clone, Copy)]
pub(super) enum Cut {
    /// Into whole rows, their bytes included.
    Rows,
    /// Into the floats of runs of this many panels.
    Panels(usize),
}

/// What one task keeps from call to call.
#[derive(Default)]
#[repr(align(128))] // No two threads share a cache line.
pub(super) struct Scratch {
    pub buffer: Buffer,
    pub trail: Trail,
}

/// The threads of one back end, each task's scratch memory with them.
pub(super) struct Team {
    pool: Option<Arc<Pool>>,
    scratch: Vec<Mutex<Scratch>>,
}

impl Team {
    pub fn new(pool: Option<Arc<Pool>>) -> Self {
        let threads = pool.as_ref().map_or(1, |pool| pool.threads());
        Self { pool, scratch: (0..threads).map(|_| Mutex::default()).collect() }
    }

    pub fn scratch(&mut self) -> impl Iterator<Item = &mut Scratch> {
        self.scratch.iter_mut().map(|it| it.get_mut().unwrap_or_else(PoisonError::into_inner))
    }

    /// Gives every later task at least this much scratch memory.
    pub fn reserve(&mut self, vectors: usize) -> Result<()> {
        self.scratch().try_for_each(|scratch| scratch.buffer.reserve(vectors))
    }

    /// At least this much scratch memory, for work that the caller does alone.
    pub fn own(&mut self, vectors: usize) -> Result<&mut [Lanes]> {
        let scratch = self.scratch[0].get_mut().unwrap_or_else(PoisonError::into_inner);
        scratch.buffer.reserve(vectors)?;
        Ok(&mut scratch.buffer)
    }

    /// Calls `task` with parts that together cover `matrix`, and with scratch memory. `cost` is
    /// roughly the vector instructions that each vector of the result takes.
    pub fn share(
        &self,
        matrix: &mut Matrix,
        cut: Cut,
        cost: usize,
        task: &(dyn Fn(Part, &mut Scratch) + Sync),
    ) -> Result<()> {
        let (rows, layout) = (matrix.rows, matrix.layout());
        let whole = Part::new(&mut matrix.buffer, rows, layout.stride());
        let (length, unit) = match cut {
            Cut::Rows => (rows, 1),
            Cut::Panels(run) => (layout.panels, run),
        };
        let units = length.div_ceil(unit);
        let worthwhile = (rows * layout.panels).saturating_mul(cost) / GRAIN;
        let threads = self.pool.as_ref().map_or(1, |pool| pool.free_threads());
        let tasks = threads.min(units).min(worthwhile).max(1);
        let run = |index: usize| {
            let edge = |index: usize| ((units * index).div_ceil(tasks) * unit).min(length);
            let (rows, columns) = match cut {
                Cut::Rows => (edge(index)..edge(index + 1), whole.columns()),
                Cut::Panels(_) => (whole.rows(), edge(index)..edge(index + 1)),
            };
            let mut scratch = self.scratch[index].lock().unwrap_or_else(PoisonError::into_inner);
            // SAFETY: each index runs once, and the ranges between the edges do not overlap.
            task(unsafe { whole.alias(rows, columns) }, &mut scratch);
        };
        match &self.pool {
            Some(pool) if tasks > 1 => pool.run(tasks, &run)?,
            _ => run(0),
        }
        Ok(())
    }
}
