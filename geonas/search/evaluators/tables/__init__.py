"""The evaluator `network` under the paper placement: making its tables, and scoring from them."""
