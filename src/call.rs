//! One call's way through its inputs. Their sentences go to the network in rounds, so that however
//! long the inputs are, little but the results is held.

use std::sync::OnceLock;

use crate::request::{Layout, Request};
use crate::{Document, Error, Input, Result, Sentence, Session, memory};

/// The chunks that each thread gets in a round: so many that it seldom waits for another thread.
const ROUND_CHUNKS: usize = 64;
/// The most that a round's lists take for each part.
const PART_BYTES: usize = 1024;

pub(crate) fn parse(session: &Session, inputs: &[Input]) -> Vec<Result<Document>> {
    let documents = Vec::with_capacity(inputs.len());
    let mut call =
        Call { session, documents, round: Vec::new(), cost: 0, stopped: OnceLock::new() };
    for (at, input) in inputs.iter().enumerate() {
        call.documents.push(Ok(Document::default()));
        if let Err(error) = call.add(at, input) {
            call.documents[at] = Err(error);
        }
    }
    call.end_round();
    call.documents
}

struct Call<'a> {
    session: &'a Session,
    /// For each input that has been begun, its sentences so far.
    documents: Vec<Result<Document>>,
    /// The sentences that wait, each with the number of its input.
    round: Vec<(usize, Request<'a>)>,
    /// Of the round's parts.
    cost: usize,
    /// The cancellation or the device's failure that ends the call.
    stopped: OnceLock<Error>,
}

impl<'a> Call<'a> {
    fn check(&self) -> Result<()> {
        self.stopped.get().map_or_else(|| self.session.cancel.check(), |error| Err(error.clone()))
    }

    /// Adds each sentence of an input, and ends each round that they fill.
    fn add(&mut self, at: usize, input: &'a Input) -> Result<()> {
        let Session { model, options, .. } = self.session;
        let full = ROUND_CHUNKS * model.engine().chunk_pieces() * options.threads.max(1);
        memory::check_room(0)?;
        self.check()?;
        let layout = Layout::new(input, model.lexicon())?;
        self.documents[at] = Ok(layout.empty_document()?);
        for sentence in layout.sentences() {
            self.documents[at].as_ref().map_err(Error::clone)?;
            self.check()?;
            let request = Request::new(&layout, sentence, model.lexicon())?;
            self.cost += request.parts().map(|part| part.cost()).sum::<usize>();
            memory::push(&mut self.round, (at, request))?;
            if self.cost >= full {
                self.end_round();
            }
        }
        Ok(())
    }

    fn analyse(&self) -> Result<Vec<Vec<Result<Sentence>>>> {
        let parts = || self.round.iter().flat_map(|(_, request)| request.parts());
        memory::check_room(PART_BYTES * parts().count())?;
        self.session.analyse(&Vec::from_iter(parts()), &self.stopped)
    }

    fn end_round(&mut self) {
        self.cost = 0;
        let mut analyses = match self.analyse() {
            Ok(chunks) => chunks.into_iter().flatten(),
            Err(error) => {
                let fail = |(at, _): (usize, _)| self.documents[at] = Err(error.clone());
                return self.round.drain(..).for_each(fail);
            }
        };
        for (at, request) in self.round.drain(..) {
            match (request.assemble(&mut analyses), &mut self.documents[at]) {
                (Ok(sentence), Ok(document)) => document.sentences.push(sentence),
                (Err(error), document @ Ok(_)) => *document = Err(error),
                (_, Err(_)) => {}
            }
        }
    }
}
