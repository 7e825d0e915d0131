//! A sentence on its way to the network: split into pieces, and cut into parts.

mod assemble;
mod given;
mod layout;

pub(crate) use given::GivenTarget;
pub(crate) use layout::Layout;

use std::borrow::Cow;
use std::ops::Range;

use crate::lexicon::Lexicon;
use crate::syntax::forms;
use crate::text::WordPiece;
use crate::{ErrorKind, Input, Result, memory};

/// The most given targets in one part. More would take unbounded scratch space.
const PART_TARGETS: usize = 128;
/// The most that a token takes, with its pieces and its share of the cuts, apart from its text.
const TOKEN_BYTES: usize = 512;

pub(crate) struct Request<'a> {
    input: &'a Input,
    /// The whole input's.
    text: Cow<'a, str>,
    tokens: Vec<Token>,
    pieces: Vec<u32>,
    cuts: Vec<Cut<'a>>,
}

/// A word, before it is analysed.
pub(crate) struct Token {
    pub bytes: Range<usize>,
    pub folded: String,
    pub pieces: Range<usize>,
}

/// A sentence, or as much of one as the encoder sees at once. It has at least one word.
pub(crate) struct Part<'a> {
    text: &'a str,
    pub tokens: &'a [Token],
    /// All the request's pieces, which the tokens point into.
    pub pieces: &'a [u32],
    /// In order. These and the targets count words from the start of the part.
    pub predicates: Option<&'a [usize]>,
    pub targets: Option<&'a [GivenTarget<'a>]>,
}

impl Part<'_> {
    /// A word as it is written.
    pub fn word(&self, word: usize) -> &str {
        &self.text[self.tokens[word].bytes.clone()]
    }

    /// These words, each of no pieces. It is never freed.
    #[cfg(test)]
    pub fn sample(words: &[&str]) -> &'static Part<'static> {
        let content = crate::input::Content::Words(words.iter().map(|&word| word.into()).collect());
        let (text, words) = layout::words(&content).unwrap();
        let text = text.into_owned().leak();
        let token = |bytes: Range<usize>| Token {
            folded: forms::fold(&text[bytes.clone()]),
            bytes,
            pieces: 0..0,
        };
        let tokens = Vec::from_iter(words.into_iter().map(token)).leak();
        Box::leak(Box::new(Part { text, tokens, pieces: &[], predicates: None, targets: None }))
    }

    /// The bytes in its words.
    pub fn bytes(&self) -> usize {
        self.tokens.iter().map(|token| token.bytes.len()).sum()
    }

    /// The pieces that the encoder sees, the two around it included.
    pub fn length(&self) -> usize {
        2 + count_pieces(self.tokens)
    }

    /// Its share of a chunk: about its pieces.
    pub fn cost(&self) -> usize {
        self.length() + self.targets.map_or(0, <[_]>::len)
    }
}

/// Where a part lies in its request.
struct Cut<'a> {
    tokens: Range<usize>,
    join: Join,
    predicates: Option<Vec<usize>>,
    targets: Option<Vec<GivenTarget<'a>>>,
}

/// How a part stands to the one before it.
#[derive(Clone, Copy)]
enum Join {
    First,
    Continues,
    /// The same words again, for more targets.
    Repeats,
}

pub(crate) fn check_length(bytes: usize) -> Result<()> {
    check_limit(bytes, Input::MAX_BYTES, "bytes in one input")
}

fn check_limit(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit {
        return Err(ErrorKind::Limit.error(format!("{count} {what} are over the limit of {limit}")));
    }
    Ok(())
}

impl<'a> Request<'a> {
    /// `sentence` is one of the layout's [`sentences`](Layout::sentences).
    pub fn new(layout: &Layout<'a>, sentence: Range<usize>, lexicon: &Lexicon) -> Result<Self> {
        let (input, words) = (layout.input, &layout.words[sentence]);
        // Every word is folded, and the splitter's buffers grow to fit the longest.
        let kept: usize = words.iter().map(|word| TOKEN_BYTES + 3 * word.len()).sum();
        let longest = words.iter().map(Range::len).max().unwrap_or(0);
        memory::check_room(kept + 16 * longest + given::bytes(input))?;

        let (mut splitter, mut pieces) = (WordPiece::default(), Vec::new());
        let token = |bytes: &Range<usize>| {
            let (folded, first) = (forms::fold(&layout.text[bytes.clone()]), pieces.len());
            lexicon.vocabulary.split(&mut splitter, &folded, &mut pieces);
            Token { bytes: bytes.clone(), folded, pieces: first..pieces.len() }
        };
        let tokens = words.iter().map(token).collect();
        let mut request =
            Self { input, text: layout.text.clone(), tokens, pieces, cuts: Vec::new() };
        request.cut(lexicon.shape.window, layout.predicates.as_deref(), layout.targets.as_deref());
        Ok(request)
    }

    /// One for each sentence of `input`.
    pub fn all(input: &'a Input, lexicon: &Lexicon) -> Result<Vec<Self>> {
        let layout = Layout::new(input, lexicon)?;
        layout.sentences().map(|sentence| Self::new(&layout, sentence, lexicon)).collect()
    }

    /// Makes the parts, and gives each its share of what the caller gave.
    fn cut(
        &mut self,
        window: usize,
        predicates: Option<&[usize]>,
        targets: Option<&[GivenTarget<'a>]>,
    ) {
        // Half a window is nearer to what the model has learnt from, and is cheaper to attend over.
        let fits = count_pieces(&self.tokens) + 2 <= window;
        let room = if fits { window } else { window / 2 } - 2;
        let (mut start, mut join) = (0, Join::First);
        while start < self.tokens.len() {
            let tokens = start..start + part_length(&self.tokens[start..], room);
            let mut predicates = predicates.map(|all| given::predicates_in(all, &tokens));
            let mut targets = targets.map(|all| given::targets_in(all, &tokens).peekable());
            loop {
                let its_targets = targets.as_mut().map(|rest| rest.take(PART_TARGETS).collect());
                let predicates = predicates.as_mut().map(std::mem::take);
                self.cuts.push(Cut {
                    tokens: tokens.clone(),
                    join,
                    predicates,
                    targets: its_targets,
                });
                if targets.as_mut().is_none_or(|rest| rest.peek().is_none()) {
                    break;
                }
                join = Join::Repeats;
            }
            (start, join) = (tokens.end, Join::Continues);
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part<'_>> {
        self.cuts.iter().map(|cut| Part {
            text: &self.text,
            tokens: &self.tokens[cut.tokens.clone()],
            pieces: &self.pieces,
            predicates: cut.predicates.as_deref(),
            targets: cut.targets.as_deref(),
        })
    }
}

fn count_pieces(tokens: &[Token]) -> usize {
    tokens.last().map_or(0, |last| last.pieces.end - tokens[0].pieces.start)
}

/// How many tokens to take so that their pieces fit `room`. A cut prefers to follow punctuation.
fn part_length(tokens: &[Token], room: usize) -> usize {
    let most = tokens.partition_point(|token| token.pieces.end - tokens[0].pieces.start <= room);
    if most == tokens.len() {
        return most;
    }
    let after = |marks: &[&str]| {
        (most / 2..most).rfind(|&at| marks.contains(&tokens[at].folded.as_str())).map(|at| at + 1)
    };
    after(&[".", "?", "!", ";", ":"]).or_else(|| after(&[",", "--", ")"])).unwrap_or(most)
}
