"""The evaluator `network`: making its tables, scoring from them, and auditing them."""
