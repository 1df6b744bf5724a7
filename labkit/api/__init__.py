"""What users call and get back: functions that take a formula and a table, and results that show as tables."""
