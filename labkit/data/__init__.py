"""Tables: those that ship with labkit, and those that users bring.

reading                         `read_data`, which goes through the rest in this order
sources                         from a path or an address to bytes, and from those to a grid of cells
text_files, workbooks, stata    one kind of file each
layout, footers                 which rows are the names, the cases, or summaries
numerals, cells                 from a column of cells to numbers or levels
frames                          tables of other libraries
"""
