"""Arrays and data frames as the bytes of files, which are read in memory as any file is."""

import io
import os
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Path | bytes | pd.DataFrame | ArrayLike
"""A path, a file's bytes, a pandas or polars data frame or series, or anything that NumPy makes an array of."""
Tables: TypeAlias = Table | Sequence[Table] | Mapping[str, Table]
"""One table, a list of them, or a dict whose keys name their models."""


class Given(NamedTuple):
    """`path` is only a name for messages where there is `content`."""

    path: str
    content: bytes | None
    label: str | None
    has_header: bool = False
    """Whether line 1 is known to name the columns. A name such as 0 could be taken for a row of data."""


def members(role: str, tables: Tables) -> list[tuple[str, Table, str | None]]:
    """Each table with its name and its key. A list of plain numbers, or of lists, is one table."""
    if isinstance(tables, Mapping):
        return [(f"{role}[{key!r}]", table, str(key)) for key, table in tables.items()]
    if isinstance(tables, list | tuple) and all(map(_stands_alone, tables)):
        return [(f"{role} {at}", table, None) for at, table in enumerate(tables, 1)]
    return [(role, tables, None)]  # type: ignore[list-item]


def give(name: str, table: Table, label: str | None = None) -> Given:
    if isinstance(table, str | os.PathLike):
        return Given(os.fspath(table), None, label)
    if isinstance(table, bytes):
        return Given(name, table, label)
    content = _content(table)
    return Given(name, content, label, has_header=not content.startswith((b"\x93NUMPY", b"PAR1")))


def are_columns(tables: list[Table]) -> bool:
    """Whether all are arrays or series, with no indexes that differ, so that only their order can join them."""
    indexes = [table.index for table in tables if isinstance(table, pd.Series)]
    may_have_ids = (
        isinstance(table, str | os.PathLike | bytes) or hasattr(table, "columns") or _has_fields(table)
        for table in tables
    )
    return not any(may_have_ids) and all(index.equals(indexes[0]) for index in indexes)


def _stands_alone(item: object) -> bool:
    return isinstance(item, str | os.PathLike | bytes) or bool(getattr(item, "shape", ()))


def _has_fields(table: object) -> bool:
    return isinstance(table, np.ndarray) and table.dtype.names is not None


def _content(table: Any) -> bytes:
    polars = sys.modules.get("polars")
    if polars and isinstance(table, polars.DataFrame | polars.Series | polars.LazyFrame):
        return _of_polars(table.to_frame() if isinstance(table, polars.Series) else table.lazy().collect())
    if isinstance(table, pd.DataFrame | pd.Series) or _has_fields(table):
        return _of_pandas(pd.DataFrame(table))
    array = np.asanyarray(table)
    if hasattr(table, "columns") or array.ndim == 0:
        raise TypeError(f"{type(table).__name__} is not read as a table. Give a path, a data frame or an array.")
    if array.ndim <= 2 and (array.dtype.kind in "OU" or np.ma.is_masked(array)):
        return _of_pandas(pd.DataFrame(array).infer_objects())
    return _of_numpy(array)


def _of_numpy(array: NDArray[Any]) -> bytes:
    file = io.BytesIO()
    np.save(file, np.asarray(array), allow_pickle=False)
    return file.getvalue()


def _of_pandas(table: pd.DataFrame) -> bytes:
    """As `to_csv` writes it, with every digit. A frame of numbers with no labels at all is an array."""
    frame: Any = table.copy(deep=False)
    is_bare = all(list(axis.names) == [None] and axis.equals(pd.RangeIndex(len(axis))) for axis in frame.axes)
    if is_bare and frame.dtypes.nunique() == 1 and frame.to_numpy().dtype.kind in "biuf":
        return _of_numpy(frame.to_numpy())
    if isinstance(frame.columns, pd.MultiIndex):
        frame.columns = [" ".join(map(str, parts)).strip() for parts in frame.columns]
    for at in np.flatnonzero(frame.dtypes == np.dtype(object)):
        # An array in a cell would be printed, and so rounded.
        frame.isetitem(at, pd.Series([_plain(cell) for cell in frame.iloc[:, at]], dtype=object).to_numpy())
    if all(name in frame.columns for name in frame.index.names):
        frame = frame.reset_index(drop=True)
    # Even an index that only counts is written. Without it, a blank row or one like the header would be passed over.
    return str(frame.to_csv()).encode()


def _plain(cell: object) -> object:
    return np.asarray(cell).tolist() if isinstance(cell, np.ndarray | list | tuple) else cell


def _of_polars(frame: Any) -> bytes:
    file = io.BytesIO()
    if any(kind.is_nested() for kind in frame.dtypes):
        frame.write_parquet(file, compression="uncompressed")
    else:
        # As pandas would write it.
        frame.rename(lambda name: name or "0").with_row_index("").write_csv(file)
    return file.getvalue()
