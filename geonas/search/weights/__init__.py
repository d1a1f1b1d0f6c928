"""The blocks of a candidate that inherits its weights: keeping, making and changing them."""
