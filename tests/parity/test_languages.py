import random
import re

import numpy as np
import pytest
from scipy.optimize import linprog

from livepapers import InputError, parity
from livepapers.parity.languages import BUILT_IN
from livepapers.parity.settings import suggested_steps
from livepapers.parity.strings import decode, encode, strings_of

FIRST_IMPOSSIBLE = {
    **dict.fromkeys(["parity", "first_two_equal"], 3),
    **dict.fromkeys(["a_then_b", "contains_ab", "count_mod_3", "palindrome"], 4),
    **dict.fromkeys(["tomita_3", "tomita_5", "tomita_6"], 4),
    **dict.fromkeys(["contains_aa", "tomita_7"], 5),
    "tomita_4": 6,
}


def members(language, longest=7):
    groups = (strings_of(length, 2**length) for length in range(1, longest + 1))
    return [decode(row) for tokens in groups for row in tokens[language.labels(tokens) > 0]]


def matched_by_re(pattern, longest=7):
    every = (decode(row) for n in range(1, longest + 1) for row in strings_of(n, 2**n))
    return [string for string in every if re.fullmatch(pattern, string)]


def random_pattern(chance, depth):
    if not depth:
        return chance.choice(["a", "b", ".", "[ab]", "[^a]", "ab", "a?", "b+", ""])
    one, other = (random_pattern(chance, depth - 1) for _ in range(2))
    repeat = chance.choice(["*", "+", "?", "{2}", "{0,2}", "{2,}", "{,1}", "{0}", "*?"])
    return chance.choice([one + other, f"({one}|{other})", f"(?:{one}){repeat}{other}"])


def test_random_patterns_match_what_python_matches():
    chance = random.Random(0)
    for _ in range(300):
        pattern = f"^{random_pattern(chance, 3)}$"
        assert members(parity.Regex(pattern), 5) == matched_by_re(pattern, 5), pattern


def test_random_text_is_a_pattern_that_python_reads_alike_or_an_input_error():
    chance, accepted = random.Random(1), 0
    for _ in range(3000):
        pattern = "".join(chance.choices("aabb.()[]|*+?{}2,^$\\-:İ", k=chance.randint(1, 7)))
        try:
            language = parity.Regex(pattern)
        except InputError:
            continue
        accepted += 1
        assert members(language, 4) == matched_by_re(pattern, 4), pattern
    assert accepted > 100


def test_digits_capitals_and_spaces_mean_the_same_letters():
    assert members(parity.Regex("(0 | 1)* 0B")) == matched_by_re(".*ab")


@pytest.mark.parametrize(
    ("pattern", "accepts"),
    [
        ("(a*)*b", False),  # these two take a backtracking matcher about 2^64 steps
        ("(a|aa|a?)+b", False),
        (".*a.{62}", True),  # its deterministic automaton has 2^63 states
        ("(" * 30 + "a" + ")*" * 30, True),
        ("(.?){128}", True),
    ],
)
def test_patterns_that_hang_other_matchers_are_answered(pattern, accepts):
    assert (parity.Regex(pattern).labels(encode("a" * 64)[None])[0] > 0) == accepts


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("", "is empty"),
        ("a(b", "character 2: this bracket is never closed"),
        ("ab)", "character 3: this bracket closes nothing"),
        ("[ab", "never closed"),
        ("*a", "no letter or group before it"),
        ("abc", "character 3: 'c' is not allowed"),
        (r"(a)\1", "is not allowed"),
        ("(?=a)", "look-arounds"),
        ("a{3,2}", "runs backwards"),
        ("a{x}", "write a count as"),
        ("a" * 201, "the limit is 200"),
        ("((a{99}){99}){99}", "more than 128 letters"),
        ("(){99999999999}", "more than 128 letters"),
        ("(" * 150, "nested more than 30"),
    ],
)
def test_a_bad_pattern_gets_its_cause(pattern, cause):
    with pytest.raises(InputError, match=re.escape(cause)):
        parity.Regex(pattern)


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("tomita_1", "a*"),
        ("tomita_2", "(ab)*"),
        ("tomita_3", "(?!(.*b)?a(aa)*b(bb)*(a|$)).*"),
        ("tomita_4", "(?!.*bbb).*"),
        ("tomita_5", "(aa|bb|(ab|ba)(aa|bb)*(ab|ba))*"),
        ("tomita_6", "((a|bb)(ab)*(b|aa)|ba)*"),
        ("tomita_7", "b*a*b*a*"),
        ("third_last_a", ".*a.."),
        ("a_then_b", "a*b*"),
    ],
)
def test_built_in_languages_equal_their_textbook_patterns(name, pattern):
    assert members(BUILT_IN[name]) == matched_by_re(pattern)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_check_finds_the_first_impossible_length_and_proves_it(name):
    verdict = parity.check_language(parity.Settings(name))
    assert verdict.impossible_at == FIRST_IMPOSSIBLE.get(name)
    mixes = {True: 0, False: 0}
    for string, member, weight in verdict.proof:
        assert bool(BUILT_IN[name].accepts(string)) == member and weight > 0
        assert (len(string), string[-1]) == (verdict.impossible_at, verdict.proof[0][0][-1])
        mixes[member] += weight * np.append(encode(string), 1)
    assert bool(verdict.proof) == (name in FIRST_IMPOSSIBLE)
    assert mixes[True] == pytest.approx(mixes[False])


def test_the_check_agrees_with_a_search_for_a_threshold_on_random_tables():
    generator, outcomes = np.random.default_rng(2), set()
    for _ in range(40):
        tokens = strings_of(5, 32)[::2][generator.permutation(16)[:9]]
        labels = generator.choice([-1, 1], 9)
        rows = "".join(f"{decode(row)},{y}\n" for row, y in zip(tokens, labels, strict=True))
        table = parity.read_strings(f"string,label\n{rows}".encode())
        signed = np.c_[tokens, np.ones(9)] * labels[:, None]
        exists = linprog(np.zeros(6), -signed, -np.ones(9), bounds=(None, None)).success
        assert (parity.check_language(parity.Settings(table)).impossible_at is None) == exists
        outcomes.add(exists)
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("name", "accuracy", "baseline"),
    [("last_two_equal", 1, 0.508), ("first_two_equal", 0.524, 0.508), ("tomita_2", 1, 0.976)],
)
def test_training_bears_the_check_out(name, accuracy, baseline):
    run = parity.train(parity.Settings(name, steps=suggested_steps(name, 6)))
    assert (run.accuracy[-1], run.training.baseline) == pytest.approx(
        (accuracy, baseline), abs=1e-3
    )
