"""The labelled strings that a run trains on."""

import numpy as np

from livepapers.parity.languages import LabelledStrings
from livepapers.parity.settings import Settings
from livepapers.parity.strings import Examples, Floats, Group, Tokens, strings_of

COMPLETE_UP_TO = 14  # 32,766 strings in all
SAMPLE_PER_LENGTH = 256


def is_sampled(settings: Settings) -> bool:
    """Whether `all_examples` has to make do with a sample of the longer strings."""
    if isinstance(settings.task, LabelledStrings):
        return False
    return _free_letters(settings, settings.longest) > COMPLETE_UP_TO


def all_examples(settings: Settings) -> Examples:
    """Every string of the task, or a sample. A chain of thought gets its true traces."""
    if isinstance(settings.task, LabelledStrings):
        return settings.task.examples
    at_most = SAMPLE_PER_LENGTH if is_sampled(settings) else 2**COMPLETE_UP_TO
    groups = []
    for length in settings.lengths:
        tokens = strings_of(_free_letters(settings, length), at_most, settings.seed)
        if tokens.shape[1] < length:
            tokens = np.hstack([tokens, true_thoughts(tokens)])[:, :length]
        groups.append(Group(tokens, labels_for(settings, tokens), 2.0**length))
    return tuple(groups)


def labels_for(settings: Settings, tokens: Tokens) -> Floats:
    """The right answers: +1, -1, or 0 where a table is silent."""
    if settings.task in ("even_pairs", "parity_cot"):
        compared = tokens[:, settings.compared_position(tokens.shape[1]) - 1]
        return np.where(compared == tokens[:, -1], 1.0, -1.0)
    return settings.language.labels(tokens)


def true_thoughts(inputs: Tokens) -> Tokens:
    """Thought k is the parity (a for even) of the last letter together with the first k."""
    thoughts: Tokens = np.bitwise_xor.accumulate(inputs[:, :-1], axis=1) ^ inputs[:, -1:]
    return thoughts


def split(settings: Settings) -> tuple[Examples, Examples]:
    """Training and held-out strings. A collapsible run gets one string for each distinct case."""
    if settings.collapsible:
        return _representatives(settings), ()
    training, held_out = [], []
    for group in all_examples(settings):
        # Seeded by the input's length, so that an input is held out with all of its thoughts.
        generator = np.random.default_rng([settings.seed, _free_letters(settings, group.length), 1])
        order = generator.permutation(len(group.labels))
        # Single letters always train: for even pairs they give the only first gradient.
        count = int(settings.held_out * len(order)) if group.length > 1 else 0
        training.append(group.subset(np.sort(order[count:])))
        if count:
            held_out.append(group.subset(np.sort(order[:count])))
    return tuple(training), tuple(held_out)


def _free_letters(settings: Settings, length: int) -> int:
    return min(length, settings.input_length) if settings.task == "parity_cot" else length


def _representatives(settings: Settings) -> Examples:
    groups = []
    for length in settings.lengths:
        if settings.task == "parity":
            varied = list(range(min(2, length)))
        else:
            varied = [settings.compared_position(length) - 1]
        tokens = np.zeros((2 ** len(varied), length), np.uint8)
        tokens[:, varied] = strings_of(len(varied), 4)
        groups.append(Group(tokens, labels_for(settings, tokens), 2.0**length))
    return tuple(groups)
