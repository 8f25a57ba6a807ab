"""A real table to try Glasswood on. data/README.md says where it comes from."""

from pathlib import Path

DATA = Path(__file__).parent / "data"
"""The folder of flights.parquet and its side tables: airlines, airports, planes and weather."""
