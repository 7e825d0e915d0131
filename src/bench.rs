//! What `framelet bench` needs beyond the public interface. Any release may change it.

use crate::encoder::Shape;
use crate::request::Request;
use crate::{Input, Model, ModelOptions, Result, Session};

/// `model` with a BERT of these sizes, and with seeded random weights throughout.
pub fn reshape(
    model: &Model,
    [layers, heads, width]: [usize; 3],
    options: &ModelOptions,
) -> Result<Model> {
    let shape = Shape { layers, heads, width, inner: 4 * width, ..model.lexicon().shape };
    model.with_random_weights(shape, options)
}

/// An input that has been split into word pieces.
pub struct Pieces<'a>(Vec<Request<'a>>);

impl<'a> Pieces<'a> {
    /// Splits `input` as `model` would.
    pub fn new(model: &Model, input: &'a Input) -> Result<Self> {
        Request::all(input, model.lexicon()).map(Self)
    }

    /// How many the encoder sees, the two around each sentence included.
    pub fn count(&self) -> usize {
        self.0.iter().flat_map(Request::parts).map(|part| part.length()).sum()
    }
}

/// Runs the encoder alone, as one batch, and waits for it.
pub fn encode<'a>(session: &Session, batch: impl Iterator<Item = &'a Pieces<'a>>) -> Result<()> {
    let parts: Vec<_> = batch.flat_map(|pieces| &pieces.0).flat_map(Request::parts).collect();
    session.share(&parts, |worker, chunk| worker.encode(chunk))?.into_iter().collect()
}

/// Parses `input`, and calls `passed` with the name of each stage as it ends.
pub fn trace(session: &Session, input: &Input, mut passed: impl FnMut(&'static str)) -> Result<()> {
    let Pieces(requests) = Pieces::new(&session.model, input)?;
    passed("text");
    requests.iter().flat_map(Request::parts).try_for_each(|part| {
        let analysis = session.worker(0).analyse(&[part], &session.options, &mut |stage| {
            passed(stage);
            Ok(())
        });
        analysis.map(drop)
    })
}
