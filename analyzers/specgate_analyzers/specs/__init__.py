"""Markdown and Gherkin to criteria, and criteria to the outcomes that they name."""
