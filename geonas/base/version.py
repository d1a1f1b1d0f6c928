"""The version of geonas."""

__version__ = "1.0.0"
