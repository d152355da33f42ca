"""Phrases that messages in every layer share."""


def counted(number: int, noun: str) -> str:
    """A number with its noun, such as "1 block" or "1,200 blocks"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
