"""Identify a finger among thousands, on a microcontroller."""
