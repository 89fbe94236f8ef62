"""The errors that reach a user as one message."""


class AcronError(Exception):
    """An error that the user can put right; the message says how."""


class InputError(AcronError, ValueError):
    """A bad file, key, option or argument."""


class GraphicsError(AcronError, RuntimeError):
    """A failure of the graphics driver to draw the weather."""
