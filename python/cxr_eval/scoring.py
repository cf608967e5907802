"""`score`, whose keywords are the flags of `cxr-eval score`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from . import _native
from .results import Results, results_of
from .tables import Given, Path, Table, Tables, are_columns, give, members

Word: TypeAlias = Path | float | np.number[Any]
Flag: TypeAlias = bool | Word | Iterable[Word] | Mapping[str, Word | Iterable[Word]] | None


def score(
    truth: Table,
    predictions: Tables,
    *,
    protocol: Path = "clinical",
    train: Table | None = None,
    image_index: Table | None = None,
    sample: Table | None = None,
    readings: Tables | None = None,
    agreement: Path | bytes | None = None,
    **flags: Flag,
) -> Results:
    """Scores predictions against the truth, and returns the results table.

    `predictions` is one table, a list, a dict of named models, or a folder of submissions. Any other keyword is
    a flag of `cxr-eval score`, with `_` for `-`: `True` sets a switch, a list repeats the flag, and a dict gives
    its `NAME=VALUE` pairs, as in `by=["sex", "site"], threshold={"Effusion": 0.3}, allow_missing=True`.

    Raises `Refusal` with the command line's message, and warns with `ResultWarning` and `GuessWarning`.
    """
    models, of_truth = members("predictions", predictions), give("truth", truth)
    of_models = [of_truth if table is truth and not key else give(name, table, key) for name, table, key in models]
    files: dict[str, list[Given]] = {"truth": [of_truth], "predictions": of_models}
    for role, table in {"train": train, "image_index": image_index, "sample": sample, "agreement": agreement}.items():
        if table is not None:
            files[role] = [give(role, table)]
    if readings is not None:
        files["readings"] = [give(name, table) for name, table, _ in members("readings", readings)]
    if are_columns([truth, *(table for _, table, _ in models)]):
        flags.setdefault("join_by_order", True)

    settings = [(keyword, _setting(value)) for keyword, value in flags.items() if value is not None]
    # The user wrote the keys as names, so the report may show them.
    settings.insert(0, ("name", [f"{key}={key}" for _, _, key in models if key and "=" not in key]))
    settings += [(role, [own.path for own in given]) for role, given in files.items()]
    settings.append(("protocol", [os.fspath(protocol)]))
    tables = [own for given in files.values() for own in given]
    settings.insert(0, ("file", [f"{own.path}:header_line=1" for own in tables if own.has_header]))
    return results_of(_native.score(settings, [own[:3] for own in tables]), depth=2)


def _setting(value: Flag) -> bool | list[str]:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, Mapping):
        return [f"{name}={','.join(_words(own))}" for name, own in value.items()]
    return _words(value)


def _words(value: object) -> list[str]:
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [word for item in value for word in _words(item)]
    return [os.fspath(value) if isinstance(value, os.PathLike) else str(value)]
