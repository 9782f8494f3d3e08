class RegressionError(Exception):
    """Names the cause, and never quotes a value of the data."""


class BudgetError(RegressionError):
    """The privacy budget does not allow this query, and none of it was spent."""
