"""Enhancers: against coloration, against long reverberation, and made of other enhancers."""
