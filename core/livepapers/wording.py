"""Small turns of phrase that every lab writes the same way."""


def plural(noun: str, number: float) -> str:
    return noun if number == 1 else f"{noun}s"


def count(number: int, noun: str) -> str:
    """Such as "1 row" or "1,200 rows"."""
    return f"{number:,} {plural(noun, number)}"


def decimal(value: float, digits: int = 2, *, signed: bool = False) -> str:
    """With a real minus sign, and never "−0.00"."""
    return f"{round(value, digits) + 0.0:{'+' * signed}.{digits}f}".replace("-", "−")


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1].rstrip(" ,") + "…"
