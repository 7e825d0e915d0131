"""Checks that the engine, with f16 weights, makes at least 99% of the trainer's decisions.

Both analyse the same words and see no annotation. The trainer has no Viterbi search, so where its
likeliest roles break the constraints the two must differ: those decisions are listed apart, and
count in the total only.
"""

import math
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from torch import Tensor

from framelet_train import data, forms
from framelet_train.batch import Item, items
from framelet_train.bert import WINDOW
from framelet_train.checkpoint import SETTINGS, Checkpoint
from framelet_train.data import Argument, Element, Frame, Proposition, Sentence, Word
from framelet_train.engine import Engine
from framelet_train.framenet import Target
from framelet_train.layers import Labels
from framelet_train.lexicon import CORE_ROLES, SMOOTHING
from framelet_train.network import Network

GOAL = 0.99
CONSTRAINED = " under constraints"

type Decisions = dict[tuple[str, object], object]


@torch.no_grad()
def analyse(network: Network, sentence: Sentence) -> tuple[Sentence, set[int]]:
    """What the network says with the untuned settings, and whose roles break the constraints."""
    [item] = batch = items([sentence])
    words = network.words(batch)
    network.syntax.analyse(words, batch, network.syntax.forward(words, batch))
    parsed = [
        Word(
            word.text,
            forms.recase(item.lemmas[at], word.text, item.casings[at]),
            item.tags[at],
            None if item.tree.heads[at] == at else item.tree.heads[at],
            network.lexicon.relations[item.tree.relations[at]],
        )
        for at, word in enumerate(sentence.words)
    ]
    propositions, frames = [*_propositions(network, words, item)], [*_frames(network, words, item)]
    roles = {it.predicate: it.arguments for it in propositions}
    for target in network.targets(words, [(item, frame.target) for frame in frames]):
        roles.setdefault(target.head, target.arguments or [])
    broken = {word for word, arguments in roles.items() if breaks_constraints(arguments)}
    return Sentence(parsed, propositions, frames), broken


def _likeliest(labels: Labels, query: Tensor, counts: dict[str, int]) -> str:
    priors = [(labels.numbers[name], math.log(count + SMOOTHING)) for name, count in counts.items()]
    return list(counts)[labels.score(query[None], [priors]).argmax()]


def _propositions(network: Network, words: Tensor, item: Item) -> Iterator[Proposition]:
    head = network.propbank
    logits, queries = head.forward(words)
    [threshold] = SETTINGS["propbank.threshold"]
    for word in (logits.sigmoid() > threshold).nonzero()[:, 0].tolist():
        counts = network.lexicon.sense_candidates(word, item.folded, item.lemmas[word]) or {"": 0}
        roleset = _likeliest(head.rolesets, queries[word], counts)
        yield Proposition(word, roleset, head.arguments(words, [(item, word)])[0], [word])


def _frames(network: Network, words: Tensor, item: Item) -> Iterator[Frame]:
    head = network.framenet
    proposals = [(item, *it) for it in network.lexicon.proposals(item.folded, item.lemmas)]
    units: dict[tuple[int, ...], dict[str, float]] = {}
    chances = head.target_scores(words, proposals).sigmoid().tolist()
    for (_, its, unit), chance in zip(proposals, chances, strict=True):
        units.setdefault(its, {})[unit] = chance
    [threshold] = SETTINGS["framenet.target_threshold"]
    totals = {
        its: sum(units[its].values()) + _is_particle_verb(network, item, its) for its in units
    }
    kept: list[tuple[int, ...]] = []
    for its in sorted(units, key=lambda its: -totals[its]):
        if totals[its] > threshold and all(set(its).isdisjoint(it) for it in kept):
            kept.append(its)
    if not kept:
        return
    targets = network.targets(words, [(item, its) for its in kept])
    for its, target, query in zip(kept, targets, head.graph.forward(words, targets), strict=True):
        unit = max(units[its], key=units[its].__getitem__)
        frame = _likeliest(head.frames, query, network.lexicon.units[unit])
        yield Frame(frame, unit, list(its), _elements(network, words, target, frame))


def _is_particle_verb(network: Network, item: Item, words: tuple[int, ...]) -> bool:
    relation = network.lexicon.relations[item.tree.relations[words[-1]]]
    return len(words) == 2 and item.tree.heads[words[1]] == words[0] and relation == "compound:prt"


def _elements(network: Network, words: Tensor, target: Target, frame: str) -> list[Element]:
    [starts], [ends] = network.framenet.element_scores(words, [target], [frame])
    firsts, lasts = torch.triu_indices(len(words), len(words))
    absent = torch.zeros(len(starts), 1)
    chances = torch.cat([starts[:, firsts] + ends[:, lasts], absent], 1).softmax(1)[:, :-1]
    [threshold] = SETTINGS["framenet.element_threshold"]
    names = list(network.lexicon.frames[frame])
    kept: list[Element] = []
    for name, span in sorted((chances > threshold).nonzero(), key=lambda at: -chances[*at].item()):
        start, end = int(firsts[span]), int(lasts[span]) + 1
        if all(it.span[1] <= start or end <= it.span[0] for it in kept):
            kept.append(Element(names[name], (start, end)))
    return kept


def breaks_constraints(arguments: list[Argument]) -> bool:
    """Whether a core role repeats, or a `C-` or `R-` form comes before its role."""
    roles = [argument.role for argument in arguments]
    return any(
        role in roles[:at] if role in CORE_ROLES else role[1] == "-" and role[2:] not in roles[:at]
        for at, role in enumerate(roles)
    )


def decisions(sentence: Sentence, constrained: set[int]) -> Decisions:
    """Each label under its kind and place. What is absent, as most roles are, is no decision."""
    found: Decisions = {}
    for at, word in enumerate(sentence.words):
        found |= {("tags", at): word.upos, ("lemmas", at): word.lemma}
        found |= {("heads", at): word.head, ("relations", at): word.deprel}
    for it in sentence.propositions or ():
        found["predicates with rolesets", it.predicate] = it.roleset
        kind = "arguments" + CONSTRAINED * (it.predicate in constrained)
        found |= {(kind, (it.predicate, its.head)): (its.role, its.span) for its in it.arguments}
    for frame in sentence.frames or ():
        suffix, target = CONSTRAINED * bool(constrained & set(frame.target)), tuple(frame.target)
        found["targets with units", target] = frame.lexical_unit
        found["frames" + suffix, target] = frame.frame
        found |= {("elements" + suffix, (target, it.span)): it.name for it in frame.elements or ()}
    return found


def compare(
    state: Checkpoint, sentences: list[Sentence], engine: Engine
) -> dict[str, tuple[int, int]]:
    """For each kind, how many decisions agree, and how many either side made."""
    network = state.averaged()
    sentences = [it for it in sentences if network.pieces(it) <= WINDOW]
    with TemporaryDirectory() as folder:
        model = Path(folder, "check.safetensors")
        engine.pack(replace(state, settings=SETTINGS), model, "f16")
        parses = engine.parse(model, sentences)
    agreed, made = Counter[str](), Counter[str]()
    for sentence, parse in zip(sentences, parses, strict=True):
        analysis, constrained = analyse(network, sentence)
        ours, theirs = decisions(analysis, constrained), decisions(parse, constrained)
        made.update(kind for kind, _ in ours | theirs)
        agreed.update(kind for (kind, _), _ in ours.items() & theirs.items())
    return {it: (agreed[it], made[it]) for it in made} | {"all": (agreed.total(), made.total())}


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("dev", type=Path, nargs="+", help="annotated JSON Lines")
    parser.add_argument("--sentences", type=int, default=300, help="how many from each file")
    parser.add_argument("--engine", default="framelet")
    call = parser.parse_args()
    sentences = []
    for its in map(data.read, call.dev):
        count = min(call.sentences, len(its))
        sentences += [its[at * len(its) // count] for at in range(count)]
    counts = compare(Checkpoint.load(call.checkpoint), sentences, Engine(call.engine))
    for kind, (agreed, made) in counts.items():
        print(f"{kind:28}{agreed:7} of {made:6}{agreed / made:9.2%}")
    return any(a < GOAL * made for kind, (a, made) in counts.items() if CONSTRAINED not in kind)


if __name__ == "__main__":
    raise SystemExit(main())
