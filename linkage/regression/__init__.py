"""Linear regression on linked data, corrected for false links and, if wanted, differentially private."""

from .errors import BudgetError, RegressionError
from .least_squares import OLS
from .ledger import Ledger
from .links import Links
from .private import PrivateOLS
from .results import Results

__all__ = ["OLS", "BudgetError", "Ledger", "Links", "PrivateOLS", "RegressionError", "Results"]
