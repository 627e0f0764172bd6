"""Compare two datasets down to the cell: data frames, files, and versions of tables.

The comparing is done by the lakediff command, which this package runs.
"""

from ._calls import assert_equal, audit, diff, history
from ._command import Error
from ._result import Result

__all__ = ["Error", "Result", "assert_equal", "audit", "diff", "history"]

Error.__module__ = Result.__module__ = __name__
