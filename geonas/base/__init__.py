"""What every layer stands on: errors, limits, checks, files and workers."""
