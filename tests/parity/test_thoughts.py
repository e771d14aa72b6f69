import numpy as np
import pytest

from livepapers import InputError, parity
from livepapers.parity.strings import decode, strings_of


@pytest.fixture(scope="module")
def routes():
    return parity.compare_routes(parity.Settings())


def test_direct_parity_is_a_coin_toss_and_both_chains_are_perfect(routes):
    assert routes.direct.by_length == dict.fromkeys(range(2, 7), 0.5)
    assert routes.truncated.by_length == dict.fromkeys(range(2, 7), 1.0)
    assert routes.trained.by_length == {4: 1.0}


def test_without_the_regulariser_only_the_trained_chain_fails():
    routes = parity.compare_routes(parity.Settings(regulariser=False))
    assert (routes.truncated.by_length[4], routes.trained.by_length[4]) == (1.0, 0.5)


@pytest.mark.parametrize("step", [100, 200, 2000])
def test_the_truncated_chain_is_the_loop_written_out(routes, step):
    model = routes.truncated.run.model(step)
    for string in map(decode, strings_of(5, 32)):
        window, thoughts = string, ""
        for _ in range(4):
            thoughts += "a" if model.output(window) > 0 else "b"
            window = window[1:] + thoughts[-1]
        assert parity.think(model, string).thoughts == thoughts


@pytest.mark.parametrize(("kind", "length"), [("truncated", 6), ("trained", 4), ("pairs", 64)])
def test_one_flipped_thought_turns_every_later_one_and_the_answer(routes, kind, length):
    model = (routes.trained if kind == "trained" else routes.truncated).run.model()
    for string in map(decode, strings_of(length, 16)):
        chain, flipped = (parity.think(model, string, kind, flip) for flip in (None, 2))
        assert chain.thoughts == chain.correct_thoughts
        assert chain.says_even == (string.count("b") % 2 == 0) != flipped.says_even
        same = np.array(list(chain.thoughts)) == np.array(list(flipped.thoughts))
        assert same[0] and not same[1:].any()


def test_the_truncated_chain_finds_parity_at_length_64():
    model = parity.train(parity.Settings(max_length=64, steps=1000)).model()
    assert parity.thoughts.parity_accuracy(model, "truncated", strings_of(64, 100)) == 1


@pytest.mark.parametrize(
    ("string", "kind", "flip", "cause"),
    [
        ("abababa", "truncated", None, "only 6 positions"),
        ("ababa", "trained", None, "exactly 4"),
        ("abc", "truncated", None, "'c' at position 3"),
        ("a1", "truncated", None, "not both kinds"),
        (" ", "pairs", None, "is empty"),
        ("a" * 65, "pairs", None, "the limit is 64"),
        ("abab", "truncated", 4, "from 1 to 3"),
    ],
)
def test_a_string_that_a_chain_cannot_take_gets_its_cause(routes, string, kind, flip, cause):
    with pytest.raises(InputError, match=cause):
        parity.think(routes.truncated.run.model(), string, kind, flip)
