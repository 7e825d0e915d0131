import copy
import gc
import itertools
import multiprocessing
import pickle
import resource
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from pathlib import Path

import framelet
import pytest
from framelet import CancelToken, Error, Input, Parser, Target

BOUGHT = "Mia bought rice from a farmer."
MINUTES_OF_WORK = f"{BOUGHT} " * 50_000


@pytest.fixture(scope="module")
def parser():
    with Parser() as parser:
        yield parser


def in_a_call(parser, pool, token):
    """Starts a long parse, and waits until it has taken its session."""
    idle = parser._sessions.idle
    future = pool.submit(parser.parse, MINUTES_OF_WORK, cancel=token)
    while idle and not future.done():
        threading.Event().wait(0.01)
    return future


def in_a_fork(child):
    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join()
    assert process.exitcode == 0


def test_the_package_and_its_model_describe_themselves():
    assert framelet.__version__ == metadata.version("framelet")
    parser = Parser(kernels="portable", verify=True, in_memory=True)
    assert (parser.info.name, parser.info.kernels) == ("small", "portable")
    assert repr(parser) == "<Parser small on cpu>"
    assert "Commerce_buy" in parser.labels("frames")
    assert "buy.v" in parser.labels("lexical_units")


def test_reprs_are_short_and_say_what_was_found(parser):
    document = parser.parse(BOUGHT)
    [sentence] = document.sentences
    assert repr(document) == f"<Document {BOUGHT!r}: 1 sentence>"
    assert repr(sentence).startswith("<Sentence 'Mia bought rice from a farmer .': buy.01")
    assert repr(sentence.words[1]) == "<Word 'bought' VERB root>"
    assert repr(sentence.propositions[0]).startswith("<Proposition buy.01: ARG0='Mia', ARG1='rice'")
    assert repr(sentence.frames[0]).startswith("<Frame Commerce_buy: Buyer='Mia', Goods='rice'")


@pytest.mark.parametrize("layers", [(), "framenet", ["propbank", "propbank"]])
def test_layers_choose_what_is_reported(layers):
    with Parser(layers=layers, threads=2) as parser:
        parser.warm_up()
        [sentence] = parser.parse(BOUGHT).sentences
    assert bool(sentence.propositions) == ("propbank" in layers)
    assert bool(sentence.frames) == ("framenet" in layers)


def test_pipe_reads_one_batch_ahead(parser):
    numbers = itertools.count()
    documents = parser.pipe((f"Take {number}." for number in numbers), batch_size=3)
    assert [next(documents).text for _ in range(4)] == [f"Take {n}." for n in range(4)]
    assert next(numbers) == 6


def test_a_bad_item_of_a_pipe_costs_no_other(parser):
    items = [None, "half \ud83d", BOUGHT, float("nan"), Input(words=["a"], predicates=[1]), ""]
    documents = list(parser.pipe(items, batch_size=4))
    codes = [it.error and it.error.code for it in documents]
    assert codes == ["invalid_input", "encoding", None, "invalid_input", "invalid_input", None]
    assert documents[2] == parser.parse(BOUGHT)
    assert pickle.loads(pickle.dumps(documents))[1].error.code == "encoding"


@pytest.mark.parametrize(
    ("call", "kind", "cause"),
    [
        (lambda parser: parser.parse(None), TypeError, "NoneType"),
        (lambda parser: parser.parse(b"bytes"), TypeError, "bytes"),
        (lambda parser: parser.parse("\ud83d"), Error, "Unicode"),
        (lambda parser: parser.pipe(None), TypeError, "NoneType"),
        (lambda parser: parser.pipe("one text"), TypeError, "parse"),
        (lambda parser: parser.pipe([], batch_size=0), ValueError, "batch_size"),
        (lambda parser: parser.labels(None), ValueError, "frames"),
        (lambda _: Parser("absent"), Error, "absent"),
        (lambda _: Parser("a\0b"), ValueError, "NUL"),
        (lambda _: Parser(device="tpu"), Error, "tpu"),
        (lambda _: Parser(layers=["frames"]), ValueError, "framenet"),
        (lambda _: Parser(threads=-1), ValueError, "threads"),
        (lambda _: Input(), TypeError, "exactly one"),
        (lambda _: Input(words="abc"), TypeError, "one string"),
        (lambda _: Input(words=[None]), TypeError, "NoneType"),
        (lambda _: Input(words=["a"], predicates=[1 << 32]), ValueError, "4294967296"),
        (lambda _: Input(words=["a"], targets=[[0]]), TypeError, "Target"),
        (lambda _: Target([0], frame="Motion\0"), ValueError, "NUL"),
    ],
)
def test_a_wrong_call_names_its_cause(parser, call, kind, cause):
    with pytest.raises(kind, match=cause):
        call(parser)


def test_a_lack_of_memory_is_an_error_and_the_parser_goes_on():
    def child():
        parser, book = Parser(), "Go on. " * 2_000_000
        expected = parser.parse(BOUGHT)
        held = int(Path("/proc/self/status").read_text().split("VmData:")[1].split()[0]) << 10
        resource.setrlimit(resource.RLIMIT_DATA, (held + (64 << 20),) * 2)
        refused, parsed = parser.pipe([book, BOUGHT])
        assert (refused.error.code, parsed) == ("out_of_memory", expected)

    in_a_fork(child)


def test_an_interruption_while_a_result_is_built_is_raised(parser, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(framelet.Argument, "__init__", interrupt)
        with pytest.raises(KeyboardInterrupt):
            parser.parse(BOUGHT)
    assert parser.parse(BOUGHT).sentences


def test_results_leave_no_object_behind():
    def parse():
        list(parser.pipe([BOUGHT, "\ud83d"]))
        gc.collect()
        return sys.getallocatedblocks()

    parser = Parser(alternatives=2)
    before, after = (max(parse() for _ in range(40)) for _ in range(2))
    assert after - before < 30


def test_threads_share_a_parser(parser):
    texts = [BOUGHT * (1 + n % 3) for n in range(24)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(parser.parse, texts)) == list(parser.pipe(texts))


def test_python_runs_during_a_call_and_can_cancel_it():
    parser, token = Parser(), CancelToken()
    with ThreadPoolExecutor() as pool:
        future = in_a_call(parser, pool, token)
        assert parser.parse(BOUGHT).sentences
        assert not future.done()
        token.cancel()
        assert future.exception().code == "cancelled"
    with pytest.raises(Error, match="cancelled"):
        next(parser.pipe([BOUGHT], cancel=token))
    assert parser.parse(BOUGHT).sentences


def test_closing_twice_and_during_a_call():
    parser, token = Parser(), CancelToken()
    with ThreadPoolExecutor() as pool:
        future = in_a_call(parser, pool, token)
        parser.close()
        parser.close()
        gc.collect()
        token.cancel()
        assert future.exception().code == "cancelled"
    for call in (parser.warm_up, lambda: parser.parse(""), lambda: next(parser.pipe([""]))):
        with pytest.raises(ValueError, match="closed"):
            call()


def test_a_copy_has_the_same_options_and_a_life_of_its_own():
    with Parser(alternatives=1, layers="framenet") as parser:
        expected = parser.parse(BOUGHT)
        copies = [pickle.loads(pickle.dumps(parser)), copy.copy(parser), copy.deepcopy(parser)]
    assert [it.parse(BOUGHT) for it in copies] == [expected] * 3


def test_a_forked_child_uses_and_closes_a_parser_that_has_threads():
    def child():
        assert parser.parse(BOUGHT) == expected
        parser.close()

    parser = Parser(threads=2)
    expected = parser.parse(BOUGHT)
    in_a_fork(child)
