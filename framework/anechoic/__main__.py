"""``python -m anechoic``."""

from anechoic.cli import main

main()
