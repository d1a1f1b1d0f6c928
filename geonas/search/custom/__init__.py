"""A user's own parts: plain functions, compiled ones, and evaluators."""
