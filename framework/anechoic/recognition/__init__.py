"""From a user's recordings, of any length and number, to words."""
