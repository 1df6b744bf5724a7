"""The textbook. Each statistic is written as its formula, under its own name.

least_squares     estimates, residuals, standard errors and leverage
distributions     t and F
anova             sums of squares, and the extra-sum-of-squares test
influence         studentized residuals, Cook's D, DFFITS, DFBETAS and COVRATIO
collinearity      the VIF
partial           partial residuals, added-variable plots and partial correlations
criteria          R², adjusted R², Cp, AIC, BIC and PRESS
stepwise          forward, backward and stepwise selection
path              the record of one such search
subsets           every model, and the best of each size
resampling        the bootstrap and cross-validation of a search
validation        a test set, and the methods side by side
shrinkage         ridge regression and the lasso
checks            tests of the assumptions, and extrapolation
box_cox, huber, deming    remedies

Throughout, n counts the cases, and p the coefficients with the intercept. `lk.ols` and the other names that users call
are in `labkit/api`, which only turns these numbers into tables.
"""
