"""Placements and the torch modules built from them."""
