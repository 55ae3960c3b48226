"""The built-in components, found by entry point like those of any other package."""
