"""Builds and serves `sandbox` as a web page, and drives a browser that shows it."""
