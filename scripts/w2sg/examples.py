"""Rebuild the shipped examples: `python -m scripts.w2sg.examples FOLDER [NAME ...]`.

FOLDER holds the two packages named in `sources.py`. Embeddings are cached model by model, so a
stopped run carries on. Expect 37 supervisors on 2,400, 2,174 and 2,400 texts, and 23 on 642
molecules.
"""

import argparse
from pathlib import Path

from livepapers.w2sg.examples import DATA, EXAMPLES, compute_example
from livepapers.w2sg.labels import Labels
from livepapers.w2sg.storage import save_study
from scripts.w2sg import sources


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", default=list(EXAMPLES))
    options = parser.parse_args()
    for name in options.names:
        if EXAMPLES[name].molecules:
            rows = sources.molecules(options.folder)
            labels = Labels(rows.label.to_numpy(float))
        else:
            rows = sources.sentences(options.folder, name)
            labels = Labels(rows.label.to_numpy(float), ("negative", "positive"))
        study = compute_example(name, list(rows.text), labels)
        save_study(study, DATA / f"{name}.npz")
        print(f"{name}: {len(study.supervisors)} supervisors on {study.rows:,} rows")


if __name__ == "__main__":
    main()
