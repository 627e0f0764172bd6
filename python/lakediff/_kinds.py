"""Recognises other libraries' objects without importing those libraries."""

import sys


def is_a(value: object, module: str, *classes: str) -> bool:
    """Nobody can hold an object of a module that has not been imported."""
    return any(isinstance(value, getattr(sys.modules.get(module), name, ())) for name in classes)
