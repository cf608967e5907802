"""The results table, which also holds the report."""

import html
import io
import pathlib
import warnings
from typing import Any, Literal, SupportsIndex, overload

import pandas as pd

from ._native import Outcome
from .errors import GuessWarning, Refusal, ResultWarning
from .tables import Path

_NUMBERS = ["estimate", "difference", "lower", "upper", "n", "sd", "p", "p_holm"]
_FORMATS = {
    ".csv": "csv",
    ".docx": "docx",
    ".html": "html",
    ".json": "json",
    ".md": "markdown",
    ".tex": "latex",
    ".txt": "text",
}


class Results(pd.DataFrame):
    """The results CSV as a data frame. A notebook shows its report; whatever is taken from it is a plain frame."""

    _outcome: Outcome

    @property
    def table(self) -> pd.DataFrame:
        """The same rows as a plain data frame."""
        return pd.DataFrame(self)

    @property
    def comparisons(self) -> pd.DataFrame:
        """The paired differences between models. It has no rows for one model, or for a step."""
        text = self.made.get("comparisons")
        return _frame(text) if text else pd.DataFrame()

    @property
    def made(self) -> dict[str, bytes]:
        """The files that were made, by kind. Each can be given to the next call as it is. They may hold ids."""
        return {kind: text.encode() for kind, text in self._outcome.made()}

    @property
    def alarm(self) -> str | None:
        """Why the step's `--check` would end with status 3, if it would."""
        return self._outcome.alarm()

    @property
    def remarks(self) -> list[str]:
        """The lines that the command line writes to standard error. They may hold ids and the names of files."""
        return [f"{label}: {text}" for label, text in self._outcome.remarks]

    @overload
    def export(self, format: Literal["docx"]) -> bytes: ...
    @overload
    def export(self, format: Literal["text", "csv", "json", "markdown", "latex", "html"]) -> str: ...
    def export(self, format: str) -> str | bytes:
        """What `--format` writes."""
        content = self._outcome.export(format)
        return content if format == "docx" else content.decode()

    def save(self, path: Path) -> None:
        """Writes the form that the ending names: .html, .docx, .md, .tex, .txt, .csv or .json."""
        file = pathlib.Path(path)
        if file.suffix.lower() not in _FORMATS:
            raise Refusal(f"{file}: its ending names no form. End it in one of {', '.join(_FORMATS)}.")
        file.write_bytes(self._outcome.export(_FORMATS[file.suffix.lower()]))

    def _repr_html_(self) -> str:
        # A frame keeps the styles of the report and of the notebook apart.
        style = "width: 100%; height: 50em; border: 0; background: white"
        return f'<iframe sandbox title="Report" style="{style}" srcdoc="{html.escape(self.export("html"))}"></iframe>'

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return pd.DataFrame, (self.table,)


def results_of(outcome: Outcome, depth: int) -> Results:
    """Also warns, at the line of the user's call, which is `depth` calls above this one."""
    if guesses := [text for label, text in outcome.remarks if label == "guess"]:
        warnings.warn("\n".join(guesses), GuessWarning, stacklevel=depth + 1)
    for label, text in outcome.remarks:
        if label in ("warning", "leakage", "refused"):
            warnings.warn(text, ResultWarning, stacklevel=depth + 1)
    results = Results(_frame(outcome.export("csv")))
    object.__setattr__(results, "_outcome", outcome)
    return results


def _frame(content: bytes) -> pd.DataFrame:
    frame = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    for name in frame.columns.intersection(_NUMBERS):
        # Python reads a number back to the same bits, which pandas by default does not.
        frame[name] = pd.Series([float(cell or "nan") for cell in frame[name]], dtype=float)
    return frame
