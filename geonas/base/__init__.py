"""What every layer stands on: errors, notes, limits, checks, intervals and workers."""
