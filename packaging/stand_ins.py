"""Runs as the packaged program starts: empty stand-ins for large modules that a library imports and never uses here.

Their names can be imported and subclassed; any real use fails at once.
"""

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

REPLACED = [  # each with all that is under it
    "PySide6.QtOpenGL",  # pyqtgraph draws without them
    "PySide6.QtOpenGLWidgets",
    "scipy.optimize._highspy",  # the solver behind linprog and milp
    # What scikit-learn imports for methods that no model here has.
    *("scipy.fft", "scipy.integrate", "scipy.interpolate", "scipy.ndimage", "scipy.stats"),
    *("scipy.sparse.csgraph", "scipy.spatial.transform"),
]


class StandIn(ModuleType):
    def __getattr__(self, name: str) -> type:
        if name.startswith("__"):
            raise AttributeError(name)
        return type(name, (), {})


class Finder:
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        is_replaced = any(f"{name}.".startswith(f"{module}.") for module in REPLACED)
        return ModuleSpec(name, self, is_package=True) if is_replaced else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """There is nothing to run."""


if getattr(sys, "frozen", False):
    sys.meta_path.insert(0, Finder())
