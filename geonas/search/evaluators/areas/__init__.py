"""The evaluator `network` under the placement `free`: exact areas, updated change by change."""
