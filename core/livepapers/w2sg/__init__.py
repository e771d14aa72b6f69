"""Rank weak supervisors for a strong model without labels (Xue, Li and Mirzasoleiman, 2025).

from livepapers import w2sg
w2sg.score(weak, strong).m1
w2sg.rank(w2sg.compare({"small": small, "tiny": tiny}, strong)).table
"""

from livepapers.w2sg.embedding import embed
from livepapers.w2sg.examples import load_example, recompute_example
from livepapers.w2sg.features import score
from livepapers.w2sg.metric import Score, Settings
from livepapers.w2sg.ranking import Ranking, rank, sweep
from livepapers.w2sg.readers import read_embeddings, read_labels
from livepapers.w2sg.study import Study, compare
from livepapers.w2sg.synthetic import Spiked, Toy, simulate

__all__ = [
    "Ranking",
    "Score",
    "Settings",
    "Spiked",
    "Study",
    "Toy",
    "compare",
    "embed",
    "load_example",
    "rank",
    "read_embeddings",
    "read_labels",
    "recompute_example",
    "score",
    "simulate",
    "sweep",
]
