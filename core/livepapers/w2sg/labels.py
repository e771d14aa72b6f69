"""Labels: two classes, coded -1 and 1, or a number. A row may have none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from livepapers.errors import InputError, quote
from livepapers.w2sg.metric import Floats


@dataclass(frozen=True, eq=False)
class Labels:
    values: Floats  # NaN where a row has no label
    classes: tuple[str, ...] = ()  # the names of -1 and 1; empty for a number
    name: str = "labels"
    notices: tuple[str, ...] = ()  # what the reader of their file skipped or decided

    def __len__(self) -> int:
        return len(self.values)


def as_labels(given: "ArrayLike | Labels", name: str = "labels") -> Labels:
    if isinstance(given, Labels):
        return given
    cells = np.asarray(given, dtype=object)
    cells = cells[:, 0] if cells.ndim == 2 and cells.shape[1] == 1 else cells
    if cells.ndim != 1:
        raise InputError(f"{name} has shape {cells.shape}; it must hold one label a row.")
    column = pd.Series([(c.strip() or None) if isinstance(c, str) else c for c in cells], dtype="O")
    present = column.notna().to_numpy()
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    numeric = not np.isnan(numbers[present]).any()
    if numeric and (too_large := np.abs(numbers) > 1e100).any():
        row = int(too_large.argmax())
        raise InputError(f"{name} has {numbers[row]:g} in row {row + 1}, which cannot be a label.")
    keys = (
        pd.Series(numbers) if numeric else column.astype(str).str.normalize("NFKC").str.casefold()
    )
    distinct = sorted(keys[present].unique())
    if numeric and len(distinct) > 2:
        return Labels(numbers, (), name)
    names = tuple(f"{key:g}" if numeric else str(column[keys == key].iloc[0]) for key in distinct)
    if len(names) == 2:
        coded = np.where(keys == distinct[1], 1.0, -1.0)
        return Labels(np.where(present, coded, np.nan), names, name)
    if len(names) < 2:
        found = f"one class only, {quote(names[0])}" if names else "no labels"
        raise InputError(f"{name} has {found}; the check needs two classes or a number.")
    stray = int((present & np.isnan(numbers)).argmax())
    raise InputError(
        f"{name} has {len(names):,} different labels, such as {quote(column[stray])} in row "
        f"{stray + 1}; the check needs two classes or a number."
    )
