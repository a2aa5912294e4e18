"""The exceptions, which the compiled module raises too."""


class Error(Exception):
    """The base of Stoker's errors. A message names the place, the cause and the remedy."""


class DataError(Error):
    """A file, record or saved state is missing, malformed or cannot be written.

    Raise one from your own function to say that its row is bad.
    """

    __slots__ = ("_thrown",)  # the C++ exception; a slot is not pickled


class RowError(DataError):
    """The data of one row is bad, and other rows can still be read.

    To go on past such rows, use `Dataset.without_bad_rows`, or the loader's on_bad_row="replace".

    Attributes:
        row: Its number in the data set that was being read. The message has its file and line.
    """

    def __init__(self, message: str, row: int) -> None:
        super().__init__(message, row)
        self.row = row

    def __str__(self) -> str:
        return str(self.args[0])


class OptionError(Error, ValueError):
    """An option or argument is impossible, or does not suit the data."""


class DeviceError(Error, RuntimeError):
    """A GPU is absent, memory ran out, or a CUDA call failed."""


class DoubtWarning(UserWarning):
    """Something in a file may well be misread. The message names the option that settles it."""


def with_origin(error: BaseException | None, origin: str | None) -> BaseException:
    """What to raise for an exception of the user's code, which is None if it was raised before."""
    if error is None:
        return Error(f"{origin or 'The stream has failed'}, as was raised before.")
    if isinstance(error, StopIteration):  # it would pass for the end of the epoch
        cause, error = error, RuntimeError("a function that Stoker called raised StopIteration")
        error.__cause__ = cause
    if origin is not None:
        error.add_note(origin)
    return error
