"""From places in a chat's text to positions among its tokens."""

from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Any

from uiai_properties.conformance.chat.templates import shared_length

_PART = "\ufffd"  # how the first bytes of a character are decoded
_LONGEST_STRETCH = 256  # tokens


class TokenizedText:
    """A text as the tokenizer cuts it."""

    def __init__(self, tokenizer: Any, text: str, encoding: Any) -> None:
        """`encoding` is of a batch that holds only this text."""
        self.tokenizer, self.text = tokenizer, text
        self.ids: list[int] = encoding["input_ids"][0]
        self._offsets = encoding.encodings[0].offsets if encoding.encodings else []

    def boundary(self, place: int) -> range:
        """The tokens that straddle this place in the text. If none do, an empty range there."""
        if place >= len(self.text):
            return range(len(self.ids), len(self.ids))
        offsets = self._offsets
        first = bisect_right(offsets, place, key=itemgetter(1))
        rest = bisect_left(offsets, place, key=itemgetter(0))
        if first < rest:
            return range(first, rest)
        if 0 < first < len(offsets) and offsets[first - 1][1] == offsets[first][0]:
            return range(first, first)
        # The offsets are missing or leave a gap, as when they are trimmed of spaces.
        before = self.ids_before(place)
        return range(shared_length(before, self.ids), len(before))

    def ids_before(self, place: int) -> list[int]:
        return list(
            self.tokenizer.encode(self.text[:place], add_special_tokens=False, verbose=False)
        )

    def decode(self, ids: list[int]) -> str:
        text: str = self.tokenizer.decode(ids, clean_up_tokenization_spaces=False)
        return text


class SavedIds:
    """Ids that spell the same text, perhaps in other pieces, as a model that samples gives them.

    Those from `start` to `stop` are not padding. They may end before the text does.
    """

    def __init__(self, plain: TokenizedText, ids: list[int], start: int, stop: int) -> None:
        self.plain, self.ids, self._start = plain, ids, start
        length = shared_length(plain.ids, ids[start:stop])
        # For each place where both have a boundary, its position here by its position there.
        self._shared = dict(enumerate(range(start, start + length + 1)))
        there, here = length, start + length
        while here < stop and (ends := self._same_stretch(there, here, stop)):
            there, here = ends
            self._shared[there] = here
        self._last = there
        self.missing = plain.ids[there:]
        """The tokens of the text that these ids do not reach."""
        self.strays = range(here, stop)
        """The tokens from the first that does not spell the text."""

    def _same_stretch(self, there: int, here: int, stop: int) -> tuple[int, int] | None:
        """Where the shortest stretches from these two positions end that spell the same."""
        plain = self.plain
        i, j = there + 1, here + 1
        if plain.ids[there:i] == self.ids[here:j]:
            return i, j
        while i <= len(plain.ids) and j - here < _LONGEST_STRETCH:
            theirs, ours = plain.decode(plain.ids[there:i]), plain.decode(self.ids[here:j])
            whole_theirs, whole_ours = theirs.rstrip(_PART), ours.rstrip(_PART)
            if theirs == ours and not ours.endswith(_PART):
                return i, j
            if not (whole_theirs.startswith(whole_ours) or whole_ours.startswith(whole_theirs)):
                return None
            if theirs.endswith(_PART) or len(theirs) < len(whole_ours):
                i += 1
            elif j < stop:
                j += 1
            else:  # the ids are cut short inside this stretch
                return i, j
        return None

    def boundary(self, place: int) -> range:
        plain, shared = self.plain, self._shared
        tokens = plain.boundary(place)
        first = next(shared[i] for i in range(min(tokens.start, self._last), -1, -1) if i in shared)
        later = (shared[i] for i in range(tokens.stop, self._last) if i in shared)
        rest = next(later, shared[self._last])
        if rest - first > 1:  # pieces that the tokenizer would join may part just here
            before = plain.decode(plain.ids_before(place))
            for j in range(first + 1, rest):
                if plain.decode(self.ids[self._start : j]) == before:
                    return range(j, j)
        return range(first, rest)

    def why_stray(self) -> str:
        has, gives = (
            self.plain.tokenizer.convert_ids_to_tokens(ids[:4])
            for ids in (self.ids[self.strays.start :], self.missing)
        )
        return (
            f"input_ids are not this chat under this template and tokenizer: from token "
            f"{self.strays.start} they have {has}, where the template gives {gives or 'no more'}"
        )
