"""The one error that models raise on purpose."""


class CannotFit(ValueError):
    """No model exists for these settings. The message tells a student what happened and what to change."""
