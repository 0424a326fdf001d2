"""Seeded damage to a file's bytes."""

import os
import random
import re

# More seeds make a longer search, at about a second each.
SEEDS = range(int(os.environ.get("QHEALTH_FUZZ_SEEDS", 6)))

_STRANGE = (
    *(b"", b" ", b"x", b"-1", b"0", b"1.5", b"1.2.3", b"1e39", b"1e999", b"-1e999", b"9" * 25, b"inf", b"Infinity"),
    *(b"NaN", b"null", b"true", b"[]", b"{}", b"[[1]]", b'"', b'""', b",", b"\t", b"\n", b"\0", b"\xff", b"\xc2\xb2"),
)
_TOKEN = re.compile(rb'"[^"\n]*"|\[[^\[\]]*\]|\{[^{}]*\}')
_WORD = re.compile(rb"[\w.+-]+")


def damaged(content, seed):
    """Cut short, with a stretch lost or repeated, or with a word, a string or a bracket replaced."""
    rng = random.Random(seed)
    start = rng.randrange(len(content))
    end = start + rng.choice([1, 3, 30])
    words, tokens = ([match.span() for match in pattern.finditer(content)] for pattern in (_WORD, _TOKEN))
    match rng.randrange(10):
        case 0:
            return content[:start]
        case 1:
            return content[:start] + content[end:]
        case 2:
            return content[:end] + content[start:]
        case 3:
            return content[:start] + rng.choice(_STRANGE) + content[start:]
        case 4:
            (start, end), (other, other_end) = rng.choice(words), rng.choice(words)
            return content[:start] + content[other:other_end] + content[end:]
        case kind:
            start, end = rng.choice(tokens if tokens and kind > 7 else words)
            return content[:start] + rng.choice(_STRANGE) + content[end:]
