"""Observations, profiles and policy to findings, coverage, risk, gate and diff. Pure."""
