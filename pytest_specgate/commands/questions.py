"""Asks the user before a command does something that they may not want."""


def confirm(question: str, option: str = "--yes") -> bool:
    """`option` is the one that agrees beforehand."""
    try:
        return input(f"{question} [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        print(f"\nNobody answered; {option} agrees beforehand.")
        return False
