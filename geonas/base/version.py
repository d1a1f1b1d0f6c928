"""Which geonas this is."""

import time

__version__ = "1.3.0"

IMPORTED_AT = time.time()
"""When this process began to import geonas."""
