"""What the network sees in an epoch, and in which batches."""

import random
from collections.abc import Callable
from dataclasses import replace

from .bert import WINDOW
from .data import Sentence
from .lexicon import Lexicon

BATCH_PIECES = 640
FRAME_EXAMPLES = 8000
ROLESET_EXAMPLES = 1200


class Epochs:
    """All running text, and a fresh sample of the examples."""

    def __init__(
        self,
        sentences: list[Sentence],
        lexicon: Lexicon,
        pieces: Callable[[Sentence], int],
        seed: int = 0,
        annotate: Callable[[list[Sentence]], list[Sentence]] = list,
        examples: float = 1,
    ) -> None:
        self._pieces, self._seed, self._annotate = pieces, seed, annotate
        self._counts = round(examples * FRAME_EXAMPLES), round(examples * ROLESET_EXAMPLES)
        self._text = annotate([sentence for sentence in sentences if not sentence.partial])
        units: dict[tuple[str, str], list[Sentence]] = {}
        rolesets: dict[str, list[Sentence]] = {}
        for sentence in filter(lambda sentence: sentence.partial, sentences):
            for frame in sentence.frames or ():
                units.setdefault((frame.lexical_unit, frame.frame), []).append(sentence)
            for proposition in sentence.propositions or ():
                rolesets.setdefault(proposition.roleset, []).append(sentence)
        # Examples teach most where there is a choice, and where running text has the word.
        self._units = [
            its
            for (unit, _), its in units.items()
            for _ in range(
                (1 + 2 * (len(lexicon.units[unit]) > 1)) * (1 + any(lexicon.units[unit].values()))
            )
        ]
        used = {
            name for counts in lexicon.senses.values() if any(counts.values()) for name in counts
        }
        self._rolesets = [
            its for name, its in rolesets.items() for _ in range(1 + 2 * (name in used))
        ]

    def batches(self, epoch: int) -> list[list[Sentence]]:
        """Sentences of like length from any corpus. Those that overflow the window are left out."""
        chance = random.Random(f"{self._seed} {epoch}")
        examples = []
        for groups, count in zip((self._units, self._rolesets), self._counts, strict=True):
            for group in chance.sample(groups, min(count, len(groups))):
                # The shorter of two teaches as much for less.
                examples.append(min(chance.choices(group, k=2), key=lambda it: len(it.words)))
        sentences = self._text + self._annotate(examples)
        sized = [
            (self._pieces(it), it) for it in (_retyped(it, chance) for it in sentences if it.words)
        ]
        chance.shuffle(sized)
        batches: list[list[Sentence]] = [[]]
        for pieces, sentence in sorted(sized, key=lambda it: it[0]):
            if pieces <= WINDOW:
                if (len(batches[-1]) + 1) * pieces > BATCH_PIECES:
                    batches.append([])
                batches[-1].append(sentence)
        chance.shuffle(batches)
        return [batch for batch in batches if batch]


def _retyped(sentence: Sentence, chance: random.Random) -> Sentence:
    """Now and then, the sentence in another case or without its final stop."""
    words = sentence.words
    if chance.random() < 0.08 and _has_loose_stop(sentence):
        words = words[:-1]
    cases: list[Callable[[str], str]] = [str.lower, str.upper, str.capitalize]
    if case := chance.choices([None, *cases], [90, 6, 2, 2])[0]:
        words = [replace(word, text=case(word.text)) for word in words]
    return replace(sentence, words=words)


def _has_loose_stop(sentence: Sentence) -> bool:
    last = len(sentence.words) - 1
    used = [word.head for word in sentence.words]
    for proposition in sentence.propositions or ():
        used += [
            proposition.predicate,
            *(argument.span[1] - 1 for argument in proposition.arguments),
        ]
    for frame in sentence.frames or ():
        used += [*frame.target, *(element.span[1] - 1 for element in frame.elements or ())]
    return last > 0 and sentence.words[last].text in (".", "?", "!") and last not in used
