"""Sweeps, the result file, reports and exports."""
