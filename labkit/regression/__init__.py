"""Least squares, in the order of a textbook.

formula, expression, variables   what the model says, and the values that it refers to
coding, design                   the columns of X, and their one QR factorisation
solution, fit, inference         estimates, tests and intervals
influence, collinearity, partial diagnostics
criteria, tableau, search, path  choosing among models
"""
