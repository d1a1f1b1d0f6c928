"""Exact runtimes of (1+1)-ENAS, from the Markov chain of one cell. docs/runtime.md has the method.

`exact` is the entry, and `cell` says which searches it can take. `solving` chooses a precision.
`chain` follows one cell's probability over the states of `cube`, moved by `spread` or `jumps`, and
`distribution` combines the cells. `theorems` has the paper's bounds.
"""
