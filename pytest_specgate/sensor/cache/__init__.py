"""Results of earlier runs, and what each rests on."""
