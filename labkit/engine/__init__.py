"""The linear algebra that makes the statistics exact and quick. It knows arrays, and nothing of formulas or tables.

| The question                                            | Is answered by                   |
|---------------------------------------------------------|----------------------------------|
| What are the estimates, and which columns have none?    | `qr.solve`                       |
| What is SSRes after each move?                          | `tableau.Tableau.weigh`          |
| What are SSRes and PRESS for each of these models?      | `nested.fit_each`                |
| And for every model?                                    | `enumeration.fit_all`            |
| Which models of each size have the least SSRes?         | `branch_and_bound.find_best`     |
"""
