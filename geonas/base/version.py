"""The version of geonas."""

__version__ = "1.2.0"
