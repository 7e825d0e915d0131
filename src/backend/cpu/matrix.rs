//! Activations in memory, and the arena that reuses that memory from batch to batch.

use std::mem;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::product::Strided;
use super::simd::{LANES, Lanes, Simd};
use crate::Result;

/// Vectors that each fill one cache line.
#[derive(Default)]
pub(super) struct Buffer {
    floats: Vec<f32>,
    /// The first float that is aligned.
    first: usize,
}

impl Buffer {
    /// Makes room for `vectors`. What it held is lost, and it never shrinks.
    pub fn reserve(&mut self, vectors: usize) -> Result<()> {
        if self.len() < vectors {
            let floats = vectors.saturating_add(1).saturating_mul(LANES);
            *self = Self::default();
            self.floats.try_reserve_exact(floats)?;
            self.floats.resize(floats, 0.0);
            self.first =
                self.floats.as_ptr().addr().wrapping_neg() % size_of::<Lanes>() / size_of::<f32>();
        }
        Ok(())
    }
}

impl Deref for Buffer {
    type Target = [Lanes];

    #[inline]
    fn deref(&self) -> &[Lanes] {
        self.floats[self.first..].as_chunks().0
    }
}

impl DerefMut for Buffer {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Lanes] {
        self.floats[self.first..].as_chunks_mut().0
    }
}

/// How a row is stored: `panels` vectors of floats, one for a [`Scale`](super::quantise::Scale),
/// and then the same values as bytes. Whoever holds a row can thus quantise it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    pub panels: usize,
}

impl Layout {
    pub fn of_width(width: usize) -> Self {
        Self { panels: width.div_ceil(LANES) }
    }

    /// The vectors in a row.
    #[inline(always)]
    pub fn stride(self) -> usize {
        self.panels + 1 + self.panels.div_ceil(size_of::<f32>())
    }

    /// Brings a row's scale and bytes up to date with its floats.
    #[inline(always)]
    pub fn quantise<S: Simd>(self, s: S, row: &mut [Lanes]) {
        let (floats, rest) = row.split_at_mut(self.panels);
        let (scale, bytes) = rest.split_at_mut(1);
        s.quantise(floats, &mut bytemuck::cast_slice_mut(bytes)[..self.panels])
            .write(&mut scale[0]);
    }
}

/// Rows to read.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub vectors: &'a [Lanes],
    pub layout: Layout,
}

impl<'a> View<'a> {
    /// A row's floats. Those past the matrix's width are padding.
    #[inline(always)]
    pub fn row(self, row: usize) -> &'a [Lanes] {
        &self.vectors[row * self.layout.stride()..][..self.layout.panels]
    }

    #[inline(always)]
    pub fn floats(self) -> Strided<'a, f32> {
        Strided { items: self.vectors.as_flattened(), stride: self.layout.stride() * LANES }
    }

    /// The rows from `row` on.
    #[inline(always)]
    pub fn skip(self, row: usize) -> Self {
        Self { vectors: &self.vectors[row * self.layout.stride()..], ..self }
    }
}

/// A matrix of activations. A column of scores is kept as one long row.
pub(crate) struct Matrix {
    pub(super) buffer: Buffer,
    pub(super) rows: usize,
    pub(super) width: usize,
    /// Whether the rows' bytes are up to date.
    pub(super) quantised: bool,
    home: Arena,
}

impl Drop for Matrix {
    fn drop(&mut self) {
        self.home.spare().push(mem::take(&mut self.buffer));
    }
}

impl Matrix {
    pub(super) fn layout(&self) -> Layout {
        Layout::of_width(self.width)
    }

    pub(super) fn view(&self) -> View<'_> {
        View { vectors: &self.buffer, layout: self.layout() }
    }

    /// The values of a column.
    pub fn column(&self) -> &[f32] {
        &self.buffer.as_flattened()[..self.width]
    }

    pub fn column_mut(&mut self) -> &mut [f32] {
        &mut self.buffer.as_flattened_mut()[..self.width]
    }

    /// Appends the values, row after row, without padding.
    pub fn append_to(&self, values: &mut Vec<f32>) -> Result<()> {
        values.try_reserve(self.rows * self.width)?;
        for row in 0..self.rows {
            values.extend_from_slice(&self.view().row(row).as_flattened()[..self.width]);
        }
        Ok(())
    }
}

/// Spare buffers. A matrix returns its own when it is dropped, while that is still in the cache.
#[derive(Clone, Default)]
pub(super) struct Arena(Arc<Mutex<Vec<Buffer>>>);

impl Arena {
    /// A matrix of stale values in the smallest spare buffer that fits, or else in the largest,
    /// enlarged. Every layer of the encoder thus gets the same buffers.
    pub fn matrix(&self, rows: usize, width: usize) -> Result<Matrix> {
        let vectors = rows.saturating_mul(Layout::of_width(width).stride());
        let mut spare = self.spare();
        let sizes = || spare.iter().map(|buffer| buffer.len()).zip(0..);
        let best = sizes().filter(|&(size, _)| size >= vectors).min().or_else(|| sizes().max());
        let mut buffer = best.map(|(_, at)| spare.swap_remove(at)).unwrap_or_default();
        buffer.reserve(vectors)?;
        Ok(Matrix { buffer, rows, width, quantised: false, home: self.clone() })
    }

    fn spare(&self) -> MutexGuard<'_, Vec<Buffer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
