"""A run's report: one HTML page that needs no other file, no script and no network."""

from anechoic.report.page import write_report

__all__ = ["write_report"]
