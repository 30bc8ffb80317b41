"""Formulas, exponents and TeX's accents."""
