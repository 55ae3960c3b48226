"""A better estimate of the coloration: a small network weighs PoF's against other evidence."""
