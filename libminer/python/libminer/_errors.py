"""The exceptions. Each is also the built-in exception that fits it."""


class Error(Exception):
    """Any error of libminer's own. Its message gives the cause and the way out."""


class OptionError(Error, ValueError):
    """Options are out of range or contradict each other."""


class InputError(Error, ValueError):
    """The data is ambiguous or malformed, time went back, or a checkpoint is damaged."""


class LimitError(Error):
    """A limit was reached. No part of an answer was returned, and the window is still usable."""


class InputTooLarge(LimitError, ValueError):
    """A record is too wide, or a window too large."""


class TooManyPatterns(LimitError, RuntimeError):
    """The answer is past `max_patterns`."""


class OutOfMemory(LimitError, MemoryError):
    """The query is past `max_memory`, or the system has no more."""


class Timeout(LimitError, TimeoutError):
    """The query ran past `timeout`."""


class Cancelled(LimitError, RuntimeError):
    """The query's `cancelled` function returned true."""
