"""Vilà and Riba's covariances, conditional RV coefficient and its test."""
