"""Runs as the packaged program starts: empty stand-ins for large modules that a library imports and never uses here.

Their names can be imported and subclassed; any real use fails at once.
"""

import sys
from types import ModuleType

REPLACED = [
    "PySide6.QtOpenGL",  # pyqtgraph draws without them
    "PySide6.QtOpenGLWidgets",
    "scipy.optimize._highspy._core",  # the solver behind linprog and milp
    "scipy.optimize._highspy._highs_wrapper",
]


class StandIn(ModuleType):
    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (), {})


if getattr(sys, "frozen", False):
    sys.modules.update({name: StandIn(name) for name in REPLACED})
