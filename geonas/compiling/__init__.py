"""Code that runs both as Python and compiled, and the compiler with its cache."""
