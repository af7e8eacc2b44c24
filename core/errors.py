"""The two ways in which work ends early."""


class InputError(ValueError):
    """Something that the user can mend. The text names the file, the cell or column, and the mend."""


class Cancelled(BaseException):
    """Raised by a progress callback to stop the work. Not an Exception, so that no library swallows it."""
