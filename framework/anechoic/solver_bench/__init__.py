"""Measures solvers, through their contract alone, on the problems of a real decode."""
