"""Homework that is graded from a saved notebook, without running anything of the student's.

variants, handout                          what both sides know: the questions and the data
calls, submission, answers                 what a notebook shows as its answers
student, clicked_answers                   what runs in a student's notebook
assignment, vetting, notebooks, gradescope the instructor's file, and the handouts made from it
collection, roster, ownership              a class's files, and whose each one is
verification, grading                      marking one notebook, and then the class
marks, ledger, gradebook, spreadsheets     marks entered by hand, and the folder of results
participation                              handed-in lessons, which are counted and not marked
"""
