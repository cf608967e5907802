"""The steps of a study before and after scoring.

A step's keywords are the fields of the protocol under its name. `settings` changes any other field of the protocol,
as in `settings={"reading": {"id_column": "accession"}}`.
"""

import json
from typing import Any

from . import _native
from .results import Results, results_of
from .tables import Table, Tables, give, members


def sample(predictions: Table, truth: Table | None = None, image_index: Table | None = None, **plan: Any) -> Results:
    """Chooses whom to read, as `made["sample"]`. `truth` is a cheap label, if there is one."""
    return _run("sample", plan, predictions=predictions, truth=truth, image_index=image_index)


def agree(readings: Tables, adjudication: Tables | None = None, **plan: Any) -> Results:
    """Measures agreement among readers, and makes `made["truth"]` and `made["disputed"]`."""
    return _run("agree", plan, readings=readings, adjudication=adjudication)


def readers(truth: Table, readings: Tables, **plan: Any) -> Results:
    """Compares readers in two or more arms, such as with and without the model."""
    return _run("readers", plan, truth=truth, readings=readings)


def monitor(predictions: Tables, truth: Table | None = None, image_index: Table | None = None, **plan: Any) -> Results:
    """Follows a model over time, with or without truth."""
    return _run("monitor", plan, predictions=predictions, truth=truth, image_index=image_index)


def pool(sites: Tables, **plan: Any) -> Results:
    """Pools site summaries, saved evaluations and tables of published sites."""
    return _run("pool", plan, sites=sites)


def _run(step: str, plan: dict[str, Any], **slots: Tables | None) -> Results:
    protocol, settings = plan.pop("protocol", "clinical"), plan.pop("settings", {})
    filled = {slot: members(slot, tables) for slot, tables in slots.items() if tables is not None}
    files = [(slot, give(key or name, table)) for slot, tables in filled.items() for name, table, key in tables]
    headers = {"reading": {"files": {own.path: {"header_line": 1} for _, own in files if own.has_header}}}
    patches = [json.dumps(patch, default=_plain) for patch in (headers, settings, {step: plan})]
    outcome = _native.run_step(step, [slot for slot, _ in files], [own[:3] for _, own in files], protocol, patches)
    return results_of(outcome, depth=3)


def _plain(value: Any) -> object:
    """NumPy's numbers and lists, and dates."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
