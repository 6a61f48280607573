"""Labelled texts, as every loader returns them."""

from collections import Counter
from dataclasses import dataclass


@dataclass(frozen=True, repr=False)
class Examples:
    """Texts and their labels: two lists of strings, in the same order."""

    texts: list[str]
    labels: list[str]

    def __len__(self) -> int:
        return len(self.texts)

    def __repr__(self) -> str:
        counts = Counter(self.labels)
        shown = ", ".join(f"{label!r}: {count:,}" for label, count in counts.most_common(6))
        more = f" and {len(counts) - 6} more labels" if len(counts) > 6 else ""
        return f"Examples({len(self):,} texts; {shown}{more})"
