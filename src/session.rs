//! One caller's scratch space, and how a call's work is shared among its threads.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::engine::Worker;
use crate::pool::Pool;
use crate::request::{self, Part, Request};
use crate::{
    CancelToken, Document, Error, ErrorKind, Input, Model, Result, Sentence, SessionOptions, call,
    memory,
};

const MAX_THREADS: usize = 1024;
/// The most that analysing a piece allocates beside the scratch space, results included.
const PIECE_BYTES: usize = 16 << 10;
/// The most that one alternative frame takes.
const ALTERNATIVE_BYTES: usize = 128;

/// Parses text with a [`Model`], for one caller at a time. It keeps the model alive.
pub struct Session {
    pub(crate) model: Model,
    pub(crate) options: SessionOptions,
    pub(crate) cancel: CancelToken,
    pool: Option<Arc<Pool>>,
    /// One for each thread. No two threads take the same lock.
    workers: Vec<Mutex<Box<dyn Worker>>>,
}

impl Session {
    /// Starts a session.
    pub fn new(model: &Model, options: &SessionOptions) -> Result<Self> {
        let threads = options.threads.max(1);
        if threads > MAX_THREADS {
            let message = format!("{threads} threads are too many: the limit is {MAX_THREADS}");
            return Err(ErrorKind::InvalidArgument.error(message));
        }
        let pool = (threads > 1).then(|| Pool::new(threads).map(Arc::new)).transpose()?;
        // A lone chunk goes to the first worker, so no other needs the pool.
        let worker = |number| model.engine().worker(pool.as_ref().filter(|_| number == 0));
        let workers = (0..threads).map(|number| worker(number).map(Mutex::new));
        Ok(Self {
            model: model.clone(),
            options: options.clone(),
            cancel: CancelToken::default(),
            workers: workers.collect::<Result<_>>()?,
            pool,
        })
    }

    /// Parses prose.
    pub fn parse(&mut self, text: &str) -> Result<Document> {
        request::check_length(text.len())?;
        self.parse_batch(&[Input::text(memory::copy(text)?)]).remove(0)
    }

    /// Parses many inputs together. Each has its own outcome: a bad one never costs the others.
    /// After a cancellation or a device's failure, those not yet finished have that error.
    pub fn parse_batch(&mut self, inputs: &[Input]) -> Vec<Result<Document>> {
        call::parse(self, inputs)
    }

    /// Makes later calls watch `token`, or nothing.
    pub fn set_cancel_token(&mut self, token: Option<CancelToken>) {
        self.cancel = token.unwrap_or_default();
    }

    /// Touches the weights and sizes the scratch space, so that the first real call is fast.
    pub fn warm_up(&mut self) -> Result<()> {
        const SENTENCE: &str = "After the rain had stopped, the farmer who owns the field sold \
            his rice to a trader from the city and drove home to tell his family the news. ";
        self.model.touch();
        let input = Input::text(SENTENCE.repeat(self.model.engine().chunk_pieces() / 25));
        let requests = Request::all(&input, self.model.lexicon())?;
        let parts: Vec<_> = requests.iter().flat_map(Request::parts).collect();
        (0..self.workers.len())
            .try_for_each(|at| self.run(&mut **self.worker(at), &parts).map(drop))
    }

    /// An outcome for each part, by chunk. `stopped` holds the error that ends the whole call.
    pub(crate) fn analyse(
        &self,
        parts: &[Part],
        stopped: &OnceLock<Error>,
    ) -> Result<Vec<Vec<Result<Sentence>>>> {
        let attempt = |worker: &mut dyn Worker, parts: &[Part]| match stopped.get() {
            Some(error) => Err(error.clone()),
            None => self.run(worker, parts).inspect_err(|error| {
                if matches!(error.kind(), ErrorKind::Cancelled | ErrorKind::Device) {
                    stopped.get_or_init(|| error.clone());
                }
            }),
        };
        self.share(parts, |worker, chunk| match attempt(worker, chunk) {
            Ok(sentences) => sentences.into_iter().map(Ok).collect::<Vec<_>>(),
            // Each is tried alone, so that only the part at fault fails.
            Err(_) => chunk.chunks(1).map(|part| Ok(attempt(worker, part)?.remove(0))).collect(),
        })
    }

    fn run(&self, worker: &mut dyn Worker, parts: &[Part]) -> Result<Vec<Sentence>> {
        memory::check_room(self.most_bytes(parts))?;
        let analyse = || worker.analyse(parts, &self.options, &mut |_stage| self.cancel.check());
        // A worker resets its back end before each chunk, so a panic leaves nothing behind.
        catch_unwind(AssertUnwindSafe(analyse)).unwrap_or_else(|it| Err(Error::from_panic(&*it)))
    }

    /// The most that analysing `parts` allocates beside the scratch space.
    fn most_bytes(&self, parts: &[Part]) -> usize {
        let frames = self.options.alternatives.min(self.model.lexicon().frames.names.len());
        let piece = PIECE_BYTES + frames * ALTERNATIVE_BYTES;
        parts.iter().map(|part| piece * part.cost() + 8 * part.bytes()).sum()
    }

    /// Runs `job` on each chunk of `parts`. Threads share one chunk by operation, and several by
    /// chunk.
    pub(crate) fn share<T: Send + Sync>(
        &self,
        parts: &[Part],
        job: impl Fn(&mut dyn Worker, &[Part]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let chunks = chunks(parts, self.model.engine().chunk_pieces(), self.workers.len());
        let done: Vec<_> = chunks.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let work = |worker| loop {
            let at = next.fetch_add(1, Ordering::Relaxed);
            let Some(chunk) = chunks.get(at) else { break };
            done[at].get_or_init(|| job(&mut **self.worker(worker), chunk));
        };
        match &self.pool {
            Some(pool) if chunks.len() > 1 => pool.run(self.workers.len(), &work)?,
            _ => work(0),
        }
        Ok(done.into_iter().filter_map(OnceLock::into_inner).collect())
    }

    pub(crate) fn worker(&self, number: usize) -> MutexGuard<'_, Box<dyn Worker>> {
        self.workers[number].lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session").field("options", &self.options).finish_non_exhaustive()
    }
}

/// Cuts `parts` into even chunks that cost about `size`: just one, or a like number per thread.
fn chunks<'a>(parts: &'a [Part<'a>], size: usize, threads: usize) -> Vec<&'a [Part<'a>]> {
    let total: usize = parts.iter().map(Part::cost).sum();
    let count = if total <= size { 1 } else { total.div_ceil(size).next_multiple_of(threads) };
    let (mut chunks, mut start, mut cost, mut passed) = (Vec::new(), 0, 0, 0);
    for (at, part) in parts.iter().enumerate() {
        cost += part.cost();
        let shares = cost * count / total;
        if shares > passed {
            chunks.push(&parts[start..=at]);
            (start, passed) = (at + 1, shares);
        }
    }
    chunks
}

#[cfg(all(test, feature = "builtin-model"))]
mod tests {
    use super::*;
    use crate::ModelOptions;
    use crate::pipeline::Passed;

    /// Panics on a chunk that has the word `boom`.
    struct Fragile(Box<dyn Worker>);

    impl Worker for Fragile {
        fn analyse(
            &mut self,
            parts: &[Part],
            options: &SessionOptions,
            passed: Passed,
        ) -> Result<Vec<Sentence>> {
            assert!(parts.iter().all(|part| part.word(0) != "boom"), "a planted fault");
            self.0.analyse(parts, options, passed)
        }

        fn encode(&mut self, parts: &[Part]) -> Result<()> {
            self.0.encode(parts)
        }
    }

    #[test]
    fn a_panic_in_a_worker_costs_only_its_own_input() {
        let model = Model::builtin(&ModelOptions::default()).unwrap();
        for threads in [1, 3] {
            let options = SessionOptions { threads, ..SessionOptions::default() };
            let mut session = Session::new(&model, &options).unwrap();
            let sound = session.parse("Mia bought rice.").unwrap();
            let weaken =
                |it: Mutex<_>| Mutex::new(Box::new(Fragile(it.into_inner().unwrap())) as _);
            session.workers = session.workers.drain(..).map(weaken).collect();

            let mut inputs = vec![Input::text("Mia bought rice."); 40];
            inputs[7] = Input::text("boom");
            let mut outcomes = session.parse_batch(&inputs);
            let error = outcomes.remove(7).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Internal);
            assert!(error.to_string().contains("a planted fault"));
            assert!(outcomes.into_iter().all(|outcome| outcome.unwrap() == sound));
        }
    }
}
