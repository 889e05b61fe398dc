"""Deployed sites as training data: served from their repositories, and recorded as a patient browser shows them."""

from training.sites.records import Record, Run, load_records

__all__ = ["Record", "Run", "load_records"]
