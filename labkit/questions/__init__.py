"""Questions, as lessons, homework and the views' Predict all ask them.

kinds, near_misses     the kinds of answer, how each is read, and hints for those that are nearly right
tasks                  a question as an instructor's file gives it, with the code that works out its answer
predictions            setting a guess beside what happened
banks, records         a lesson's questions, and one student's answers to them
"""
