"""From a formula and a table to the columns of X.

terms                    `y ~ a * b` as a response and a list of terms
expression, functions    one variable of those, such as `log(Body)`
columns, disguises       a table's column as numbers or as a factor
evaluation               a variable's value for each case
coding                   which columns of X stand for each term
design                   all of that together
"""
