"""A geometric neural-network simulator for evolutionary architecture search on Mcc.

The names in `__all__` are the supported interface. Each is imported when it is first used, so
that torch, Numba and matplotlib cost nothing until they are needed.
"""

import lazy_loader

from geonas.base.forks import make_forks_safe as _make_forks_safe
from geonas.base.version import __version__ as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_make_forks_safe()
