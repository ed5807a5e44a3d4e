"""Pets in the service."""
