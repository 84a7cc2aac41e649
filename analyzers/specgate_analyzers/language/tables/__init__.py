"""The words of each language: `WORDS` by the part that they play, and `NUMBERS` by their value.

`WORDS` maps a tag to its words, in lower case and without accents. `two_words` is a phrase,
`verb+` takes the English endings, and `stem*` any ending. `english.py` explains the tags.
"""
