"""Seeded experiments in which the truth is known. Each gives what was simulated beside what theory expects."""
