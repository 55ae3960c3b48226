"""Recipes: YAML descriptions of an experiment, checked in full before any work starts."""

from anechoic.recipe.loading import built_in_recipes, load_component, load_recipe, locate
from anechoic.recipe.model import Condition, Data, Recipe, System

__all__ = [
    "Condition",
    "Data",
    "Recipe",
    "System",
    "built_in_recipes",
    "load_component",
    "load_recipe",
    "locate",
]
