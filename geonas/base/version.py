"""The version of geonas."""

__version__ = "1.1.0"
