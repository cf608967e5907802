"""What a call raises, and what it warns of."""


class Refusal(ValueError):
    """An input or a setting was refused. The message is the command line's, and may quote an id."""


class CriterionNotMet(Exception):
    """A criterion was not met under `check`."""


class ResultWarning(UserWarning):
    """Something limits what can be concluded from the results."""


class GuessWarning(UserWarning):
    """What was detected in reading the tables, such as the id column."""
