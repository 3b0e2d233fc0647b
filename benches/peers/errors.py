"""The failure that leaves one server out of the table, and stops no other."""


class ComparisonError(Exception):
    """A server could not be installed or measured. The message says why."""
