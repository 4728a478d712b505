"""The verbs of the table-top, one file each, and what they are written against."""
