"""The built-in recipes, as YAML files."""
