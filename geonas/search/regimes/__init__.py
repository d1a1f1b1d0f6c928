"""The kinds of search: for one exact objective, under noise, and for two objectives."""
