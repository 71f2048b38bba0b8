"""Figures and the HTML page, drawn from tables alone."""
