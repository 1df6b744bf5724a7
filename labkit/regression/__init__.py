"""Least squares, in the order of a textbook.

formula, expression, columns, variables    what the model says, and the values that it refers to
coding, design                             the columns of X, and their one QR factorisation
solution, fit, anova, distributions        estimates, tests and intervals; summary shows them
influence, collinearity, partial           diagnostics
criteria, tableau, search, path            choosing among models step by step; narration explains each step
subsets, enumeration, branching            every model, and the best of each size
resampling                                 how much a choice depends on the sample
remedies                                   Box-Cox, Huber, Deming and ridge
"""
