"""How work ends early, and what the user is told."""

import traceback
from contextlib import suppress
from datetime import datetime

from mixwright.core.about import VERSION, log_path


class InputError(ValueError):
    """Something that the user can mend. The text names the file, the cell or column, and the mend."""


class Cancelled(BaseException):
    """Raised by a progress callback to stop the work. Not an Exception, so that no library swallows it."""


def explain(error: BaseException) -> str:
    """Plain words for any error. The details of an unexpected one go to the local log."""
    if isinstance(error, InputError):
        return str(error)
    with suppress(OSError):  # a full disk must not hide the first error
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with log_path().open("a", encoding="utf-8", errors="replace") as log:
            print(f"{datetime.now():%Y-%m-%d %H:%M:%S} Mixwright {VERSION}", file=log)
            traceback.print_exception(error, file=log)
    cause = "The computer ran out of memory." if isinstance(error, MemoryError) else "Something unexpected went wrong."
    return f"{cause} Nothing was changed. The details are in the log, {log_path()}."
