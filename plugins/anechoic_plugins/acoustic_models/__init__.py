"""Acoustic models, and the word network and search that they share."""
