"""Strings, dictionaries and regular expressions: format a log, then count what is in it."""

import re
from collections import Counter

log = "\n".join(
    f"10.0.{i % 256}.{i % 7} GET /item/{i * i % 1009}?q=Word{i % 13} {200 + i % 3}" for i in range(150_000)
)
paths = Counter(match[2] for match in re.finditer(r"^([\d.]+) \w+ (/[^ ?]*)\S* (\d+)$", log, re.MULTILINE))
words = Counter(word.lower() for line in log.splitlines() for word in line.split())
print(paths.most_common(1), len(words), len(re.sub(r"\d+", "N", log)))
