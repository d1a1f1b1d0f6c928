"""Better placements than the paper's: an exact solver and angle training."""
