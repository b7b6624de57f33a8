"""Clustering for 1:N search: a touch becomes one histogram, and a probe searches one cluster."""
