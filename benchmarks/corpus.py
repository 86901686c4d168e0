"""Seeded notes and queries whose words follow Zipf's law, as real text does."""

import random
import re
from collections import Counter
from itertools import accumulate, islice
from pydoc_data.topics import topics

from wellkept import Draft
from wellkept.rules.secrets import find_secret

VOCABULARY = 30_000


class Corpus:
    def __init__(self, language: str, seed: int = 1) -> None:
        self.chance = random.Random(seed)
        self._space = " " if language == "en" else ""
        self._stop = ". " if language == "en" else "。"
        self._words = self._english() if language == "en" else self._chinese()
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def note(self) -> Draft:
        """Of 200 to 600 characters."""
        text, length = "", self.chance.randint(200, 600)
        while len(text) < length:
            text += self.phrase(self.chance.randint(6, 16)) + self._stop
        return Draft(
            title=self.phrase(5)[:80], text=text[:length], tags=(f"topic{self.chance.randrange(40)}",)
        )

    def notes(self, count: int) -> list[Draft]:
        """Random words can spell a wallet's seed phrase, about once in 100,000 notes. Those are left out."""
        drawn = iter(self.note, None)
        return list(islice((note for note in drawn if not find_secret(f"{note.title}\n{note.text}")), count))

    def query(self) -> str:
        """One to six words, the commonest included."""
        return self.phrase(self.chance.randint(1, 6))

    def word(self) -> str:
        """One that a person might look for: neither the commonest nor unheard of."""
        return self._words[self.chance.randrange(50, 3000)]

    def phrase(self, length: int) -> str:
        return self._space.join(self.chance.choices(self._words, cum_weights=self._weights, k=length))

    def _english(self) -> list[str]:
        """The words of Python's own manual by frequency, then made-up ones for the long tail."""
        counts = Counter(re.findall(r"[a-z]{2,}", " ".join(topics.values()).lower()))
        syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
        made_up = ["".join(self.chance.choices(syllables, k=4)) for _ in range(VOCABULARY - len(counts))]
        return [word for word, _count in counts.most_common()] + made_up

    def _chinese(self) -> list[str]:
        """Made-up words over GB 2312's 3,755 common characters."""
        codes = [bytes((row, cell)) for row in range(0xB0, 0xD8) for cell in range(0xA1, 0xFF)][:3755]
        characters = [code.decode("gb2312") for code in self.chance.sample(codes, len(codes))]
        weights = list(accumulate(1 / (rank + 20) for rank in range(len(characters))))
        lengths = self.chance.choices((1, 2, 3, 4), (1, 14, 3, 2), k=VOCABULARY)
        return ["".join(self.chance.choices(characters, cum_weights=weights, k=length)) for length in lengths]
