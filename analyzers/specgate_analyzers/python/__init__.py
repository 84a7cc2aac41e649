"""The project's Python source: its files, their roles, their syntax and their imports."""
