"""The errors that users see as one line, with no traceback."""


class CausalEtlError(Exception):
    """A failure whose message names the place, the cause and, where there is one, the remedy."""


class SettingsError(CausalEtlError):
    """A setting is unknown or has a value that cannot be used."""
