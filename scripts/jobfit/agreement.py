"""Rebuild the shipped rank correlations: `python -m scripts.jobfit.agreement RELEASE EXPOSURE`.

RELEASE is the O*NET 29.0 Database, as a zip or a folder. EXPOSURE is `data/occ_level.csv` from
github.com/openai/GPTs-are-GPTs (MIT). Expect 879 occupations.
"""

import argparse
import json
from pathlib import Path

from livepapers import jobfit
from livepapers.files import write_atomically
from livepapers.jobfit.comparison import AGREEMENT_FILE, AGREEMENT_FORMAT, agreement, exposure_from
from livepapers.tables import read_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", type=Path)
    parser.add_argument("exposure", type=Path)
    options = parser.parse_args()
    comparison = jobfit.compare_occupations(jobfit.read_release(options.release))
    measured = agreement(comparison, exposure_from(read_table(options.exposure)))
    document = {"format": AGREEMENT_FORMAT} | {k: round(v, 4) for k, v in measured.items()}
    write_atomically(AGREEMENT_FILE, json.dumps(document).encode() + b"\n")
    print(document)


if __name__ == "__main__":
    main()
