"""Words of prose and of identifiers: tokens, stems, numbers, and the tables of each language."""
