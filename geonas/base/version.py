"""Which geonas this is."""

import time

__version__ = "1.2.0"

IMPORTED_AT = time.time()
"""When this process began to import geonas."""
