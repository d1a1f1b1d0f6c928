"""The compiled generation loops. They only move data about: every decision is a part's."""
