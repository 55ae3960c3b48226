"""Runs recipes: plans the work, does what the cache lacks, pools the scores and writes them out."""
