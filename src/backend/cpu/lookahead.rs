//! Fetches weights before they are needed. One sentence uses each weight only a few times, so
//! without this it waits for memory about as long as it computes.

use super::simd::{Lanes, Simd};

const LINE: usize = size_of::<Lanes>();

/// Where some weights lie. It is only ever a hint, so it borrows nothing.
#[derive(Clone, Copy)]
pub(super) struct Span {
    address: usize,
    bytes: usize,
}

impl Default for Span {
    /// Nothing, at a real address: fetching from any other walks the page tables every time.
    fn default() -> Self {
        static SOMEWHERE: [u8; 1] = [0];
        Self::of(&SOMEWHERE[..0])
    }
}

impl Span {
    pub fn of<T>(items: &[T]) -> Self {
        Self { address: items.as_ptr().addr(), bytes: size_of_val(items) }
    }
}

/// Fetches a span evenly over a number of turns, in a stream for each panel of a strip: a core
/// reads a fifth faster from four places at once than from one. Asking for a line again costs
/// less than a branch that would avoid it.
#[derive(Clone, Copy)]
pub(super) struct Lookahead {
    address: usize,
    /// The bytes in each stream, and how many of them a turn passes.
    stream: usize,
    pace: usize,
}

impl Lookahead {
    #[inline(always)]
    pub fn new<S: Simd>(_: S, Span { address, bytes }: Span, turns: usize) -> Self {
        let stream = bytes / S::PANELS;
        Self { address, stream, pace: stream.div_ceil(turns).min(LINE) }
    }

    #[inline(always)]
    pub fn turn<S: Simd>(&mut self, s: S) {
        for stream in 0..S::PANELS {
            s.prefetch(std::ptr::without_provenance(self.address + stream * self.stream));
        }
        self.address += self.pace;
    }
}

/// The weights that one thread started each product with. Every batch runs the same products in
/// nearly the same order, so the last batch tells what to fetch while a product ends.
#[derive(Default)]
pub(super) struct Trail {
    spans: Vec<Span>,
    place: usize,
}

impl Trail {
    pub fn rewind(&mut self) {
        self.place = 0;
    }

    /// Records a product, and returns the one that followed it last time.
    pub fn pass(&mut self, span: Span) -> Span {
        self.spans.resize(self.spans.len().max(self.place + 2), Span::default());
        self.spans[self.place] = span;
        self.place += 1;
        self.spans[self.place]
    }
}
