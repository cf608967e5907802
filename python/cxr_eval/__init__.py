"""Evaluate a chest X-ray classifier on your own cases, with the numbers of the cxr-eval page and command line.

>>> results = cxr_eval.score("truth.csv", scores, by="site")  # doctest: +SKIP
"""

from importlib.metadata import version

from .errors import CriterionNotMet, GuessWarning, Refusal, ResultWarning
from .results import Results
from .scoring import score
from .steps import agree, monitor, pool, readers, sample
from .tables import Table, Tables

__version__: str = version("cxr-eval")
__all__ = [
    "CriterionNotMet",
    "GuessWarning",
    "Refusal",
    "ResultWarning",
    "Results",
    "Table",
    "Tables",
    "agree",
    "monitor",
    "pool",
    "readers",
    "sample",
    "score",
]
