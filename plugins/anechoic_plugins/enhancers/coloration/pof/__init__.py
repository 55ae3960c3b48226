"""The product-of-filters model of Liang, Ellis, Hoffman and Mysore (2014), as array functions.

Spectra are natural logarithms of magnitudes, ``(frames, bins)``.
"""
