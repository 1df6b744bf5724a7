"""Homework that is graded from a notebook's saved outputs, without running anything of the student's.

kinds, variants, handout         what both sides know: questions, data, and the records of answers
student, pinning                 what runs in a student's notebook
assignment, vetting, notebooks   the instructor's file, and the handouts made from it
submissions, grading, gradebook  reading a class's work, marking it, and writing the results
"""
