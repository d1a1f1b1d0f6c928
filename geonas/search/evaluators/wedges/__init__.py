"""Scoring networks whose blocks may sit on any wedge: from audited tables, or by torch."""
