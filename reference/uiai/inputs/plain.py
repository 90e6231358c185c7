"""Names, symbols and tables, checked where they enter: from Python and from files alike."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from functools import cache
from inspect import signature
from numbers import Integral
from typing import Any, NoReturn, TypeAlias, TypeVar

from uiai.errors import InvalidInput, UiaiError, inside, quoted, unknown
from uiai.numbers.rational import rational

Symbol: TypeAlias = str
Token: TypeAlias = tuple[Symbol, ...]
Symbols: TypeAlias = str | int | Iterable[str | int]
"""Text with spaces between the symbols, such as "0 1 1", or a list of them. 1 stands for "1"."""

Key = TypeVar("Key")
Value = TypeVar("Value")


class Unquoted(str):
    """A number in a file with a point or an exponent, kept as it was typed."""

    def __repr__(self) -> str:
        return str(self)


class ReadOnly(dict[Key, Value]):
    """A table that was checked when it was made, and so cannot be changed."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise TypeError("this table is read-only; change a copy, which dict(...) makes")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (type(self), dict(self)), vars(self)


def _restored(cls: type[dict[Any, Any]], items: dict[Any, Any]) -> object:
    table = dict.__new__(cls)
    dict.update(table, items)
    return table


def expected(kind: str, value: object) -> InvalidInput:
    return InvalidInput(f"expected {kind}, not {quoted(value)}")


def read_at(key: object, read: Callable[[Any], Value], value: object) -> Value:
    """Read a value, with its key or index in front of any error."""
    try:
        return read(value)
    except UiaiError:
        with inside(key):
            raise


def set_field(frozen: object, key: str, read: Callable[[Any], object], value: object) -> None:
    object.__setattr__(frozen, key, read_at(key, read, value))


def _is_integer(value: object) -> bool:
    return isinstance(value, (int, Integral)) and not isinstance(value, bool)


def as_name(value: Any) -> str:
    """A string, or an integer, which stands for its digits."""
    if type(value) is str:
        return value
    if isinstance(value, Unquoted | float):
        raise InvalidInput(f"{quoted(value)} is a number; put it in quotes if it is a name")
    if isinstance(value, str):
        return str.__str__(value)  # the plain text, as `str` would give an Enum's label
    if _is_integer(value) and abs(int(value)) < 10**1000:
        return str(int(value))
    raise expected("a string", value)


def as_symbol(value: object) -> Symbol:
    symbol = as_name(value)
    if symbol.split() != [symbol]:
        raise InvalidInput(f"{quoted(symbol)} is not a symbol: a nonempty string without spaces")
    return symbol


def as_token(value: object) -> Token:
    """The symbols in any of the forms of `Symbols`."""
    if type(value) is tuple and set(map(type, value)) <= {str}:
        return value
    if isinstance(value, str) or _is_integer(value):
        return tuple(as_name(value).split())
    return as_list(value, as_name, 'symbols such as "0 1" or ["0", "1"]')


def as_whole(value: Any, least: int = 0) -> int:
    """An integer. In a file 8, "8", 8.0 and 8e0 are all eight."""
    if isinstance(value, str) and (number := rational(value)).denominator == 1:
        whole = number.numerator
    elif _is_integer(value):
        whole = int(value)
    else:
        raise expected("an integer", value)
    if whole < least:
        raise expected(f"an integer from {least} up", value)
    return whole


def as_a(cls: type[Value], value: object, kind: str) -> Value:
    if not isinstance(value, cls):
        raise expected(kind, value)
    return value


def as_flag(value: object) -> bool:
    return as_a(bool, value, "true or false")


def as_function(value: Value, *parameters: str) -> Value:
    """Something that can be called with these arguments."""
    if callable(value):
        try:
            signature(value).bind(*parameters)
            return value
        except ValueError:  # a function written in C may not tell
            return value
        except TypeError:
            pass
    raise expected(f"a function of ({', '.join(parameters)})", value)


def as_list(value: Any, read: Callable[[Any], Value], kind: str = "a list") -> tuple[Value, ...]:
    """The items in their order, each of them read."""
    if not (isinstance(value, (list, tuple)) or is_listing(value)):
        raise expected(kind, value)
    return tuple([read_at(index, read, item) for index, item in enumerate(value)])


def as_several(cls: type[Value], value: object, one: str, several: str) -> tuple[Value, ...]:
    """A list of objects of this class, or one of them alone."""
    listed = [value] if isinstance(value, cls) else value
    return as_list(listed, lambda item: as_a(cls, item, one), several)


def is_listing(value: Any) -> bool:
    try:
        iter(value)
    except TypeError:
        return False
    return not isinstance(value, str | bytes | Mapping | set | frozenset)


def as_texts(value: object) -> tuple[str, ...]:
    """One string, or several."""
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    texts = [value] if isinstance(value, str) else value
    return as_list(texts, lambda text: as_a(str, text, "a string"))


def as_table(
    value: object, read_key: Callable[[Any], Key], read: Callable[[Any], Value]
) -> dict[Key, Value]:
    """A mapping with each key and value read. No two keys may be spellings of one."""
    if not isinstance(value, (dict, Mapping)):  # the first is far quicker to tell
        raise expected("a table", value)
    table: dict[Key, Value] = {}
    for given, item in value.items():
        key = read_key(given)
        if key in table:
            raise InvalidInput(f"{quoted(given)} is listed twice, in different spellings")
        table[key] = read_at(key, read, item)
    return table


def given_keys(table: object, valid: Collection[str], required: Iterable[str]) -> dict[str, Any]:
    """The entries of a table whose keys are all valid. A null counts as left out."""
    if not isinstance(table, Mapping):
        raise expected("a table", table)
    check_known("key", table, valid)
    given = {key: value for key, value in table.items() if value is not None}
    for key in required:
        if key not in given:
            raise InvalidInput(f"the key {quoted(key)} is {'null' if key in table else 'missing'}")
    return given


def as_built(cls: type[Value], value: object) -> Value:
    """An object of this class, or the one that a table of its parameters gives."""
    return value if isinstance(value, cls) else build(cls, value)


def build(make: Callable[..., Value], table: object) -> Value:
    """Call `make` with a table whose keys are its parameters."""
    return make(**given_keys(table, *_parameters(make)))


@cache
def _parameters(make: Callable[..., object]) -> tuple[list[str], list[str]]:
    parameters = signature(make).parameters
    return list(parameters), [key for key, p in parameters.items() if p.default is p.empty]


def check_known(kind: str, names: Iterable[str], valid: Collection[str]) -> None:
    for name in names:
        if name not in valid:
            if kind == "symbol" and is_run_together(name, valid):
                hint = f"for several symbols, write {quoted(' '.join(name))}"
                raise InvalidInput(f"unknown symbol {quoted(name)}; {hint}")
            names = sorted(valid) if isinstance(valid, Set) else valid
            raise InvalidInput(unknown(kind, name, names))


def is_run_together(word: str, alphabet: Collection[Symbol]) -> bool:
    """Whether this is no symbol, but would be several with spaces between its letters."""
    return len(word) > 1 and word not in alphabet and all(letter in alphabet for letter in word)


def as_alphabet(value: object) -> tuple[Symbol, ...]:
    """Different symbols. Text without spaces, such as "01", has a symbol in each letter."""
    if isinstance(value, str):
        words = as_token(value)
        if "," in value and "," not in words:
            raise InvalidInput(f"{quoted(value)} has a comma; put spaces between the symbols")
        value = words if len(words) > 1 else list(value.strip())
    elif isinstance(value, Set | Mapping):
        value = sorted(value, key=str) if isinstance(value, set | frozenset) else list(value)
    alphabet = tuple(map(as_symbol, as_list(value, as_name)))
    if not alphabet:
        raise InvalidInput("needs at least one symbol")
    if len(set(alphabet)) < len(alphabet):
        symbol, count = Counter(alphabet).most_common(1)[0]
        raise InvalidInput(f"{quoted(symbol)} is listed {count} times")
    return alphabet
