"""Measures text in tokens without a tokenizer, erring on the high side."""

import re
from collections.abc import Iterable
from itertools import islice

# Small models spend a token on every digit and mark, and on every few letters.
_TOKEN = re.compile(r"[A-Za-z]{1,5}|\s{2,8}|\S|\n")
NOTICE_TOKENS = 24


def count_tokens(*texts: str) -> int:
    return sum(len(_TOKEN.findall(text)) for text in texts)


def clip(text: str, tokens: int) -> str:
    """The text if it fits, or else its beginning and a notice."""
    if len(text) <= tokens:
        return text
    starts = [token.start() for token in islice(_TOKEN.finditer(text), max(tokens, 0) + 1)]
    if len(starts) <= max(tokens, 0):
        return text
    end = starts[max(tokens - NOTICE_TOKENS, 0)]
    return f"{text[:end]}… [clipped: {len(text) - end:,} more characters]"


def first_that_fit(texts: Iterable[str], tokens: int) -> list[str]:
    kept = []
    for text in texts:
        tokens -= count_tokens(text) + 1
        if tokens < 0:
            break
        kept.append(text)
    return kept
