"""A run's results as tables: what they hold, and how they look in a terminal and in markup."""
