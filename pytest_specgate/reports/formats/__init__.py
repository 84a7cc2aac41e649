"""One file a report format. `NAME.py` gives `--spec-NAME=FILE`, and `--NAME` on `merge`.

The first line of the file is the option's help, and `render(overview, tree)` returns the text.
"""
