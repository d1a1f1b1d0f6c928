"""The live explorer: a local page whose every number comes from this package."""
