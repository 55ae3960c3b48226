"""Enhancing arrays, files and folders: the work behind ``anechoic enhance``."""

from anechoic.enhancement.folders import enhance_folder
from anechoic.enhancement.methods import fit_filter
from anechoic.enhancement.outcome import Enhanced
from anechoic.enhancement.plot import plot_enhancement
from anechoic.enhancement.single import enhance

__all__ = ["Enhanced", "enhance", "enhance_folder", "fit_filter", "plot_enhancement"]
