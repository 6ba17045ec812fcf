"""The operands of the arithmetic table: edge values of each kind, and a few random ones."""

import itertools
import math
import random
import struct

# Exponent and fraction bits.
FLOATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}
# Kinds that are no PTX type: each has its register's width and its values.
SPECIAL = {
    "pred": (1, [0, 1]),
    "count": (32, [0, 1, 7, 15, 16, 31, 32, 33, 63, 64, 255, 260, 0xFFFFFFFF]),
    "field": (32, [0, 1, 13, 31, 32, 63, 64, 200]),
    "bit": (32, [0, 1, 15, 30, 31]),
    "step": (32, [0, 1, 2, 17, 0xFFFFFFFF, 0xFFFFFFFD]),
    "selector": (32, [0, 1, 2, 3, 0x3210, 0x4567, 0x89AB, 0xFEDC, 0xFFFF1B5E]),
    "word": (32, [0, 0xFFFFFFFF, 0x80F17E23, 0x45D6A798]),
    "long": (64, [0, 2**64 - 1, 0x80F17E2345D6A798, 0x5A0FC3E1B2478D69]),
    "fp8x2": (16, [byte * 256 + byte + 1 for byte in range(0, 256, 2)]),
}
# Ties, the limits of the integer types, and the ranges of the narrower floating types.
LANDMARKS = [0.25, 0.5, 0.75, 1.5, 2.5, math.pi, 17, 127.5, 255.5, 448, 464, 480, 57344, 61440]
LANDMARKS += [32767.5, 65504, 65520, 2.0**31, 2.0**32, 2.0**63, 2.0**64, 2.0**127, 2.0**128]
LANDMARKS += [1 + 2.0**-n for n in (4, 8, 11, 24)] + [1 + 3 * 2.0**-n for n in (8, 11, 24)]
LANDMARKS += [2.0**-n for n in (10, 17, 24, 25, 127, 149, 150)] + [2.0**-126 * (1 - 2.0**-25)]


def width(kind: str) -> int:
    if kind in SPECIAL:
        return SPECIAL[kind][0]
    scalar, pair, _ = kind.partition("x2")
    return (32 if scalar == "tf32" else int(scalar.lstrip("bfsu"))) * (2 if pair else 1)


def float_bits(value: float, kind: str) -> int:
    """The largest float at or under a positive value, or infinity."""
    exponent_bits, fraction_bits = FLOATS[kind]
    bias = 2 ** (exponent_bits - 1) - 1
    exponent = max(math.frexp(value)[1] - 1, 1 - bias)
    units = int(math.ldexp(value, fraction_bits - exponent))
    bits: int = ((exponent + bias - 1) << fraction_bits) + units
    return min(bits, (1 << exponent_bits) - 1 << fraction_bits)


def float_edges(kind: str) -> list[int]:
    exponent_bits, fraction_bits = FLOATS[kind]
    sign, normal, one = 1 << width(kind) - 1, 1 << fraction_bits, float_bits(1, kind)
    infinity = (1 << exponent_bits) - 1 << fraction_bits
    first = [0, one + 1, sign | one, infinity, infinity | normal // 2 | 5, sign | normal - 1]
    rest = [sign, 1, normal, one - 1, infinity - 1, sign | infinity, sign | infinity | 3]
    return [*first, *rest, float_bits(3, kind)]


def edges(kind: str) -> list[int]:
    """The six that matter most come first."""
    if kind in SPECIAL:
        return SPECIAL[kind][1]
    if kind in FLOATS:
        return float_edges(kind)
    if kind.endswith("x2"):
        halves = edges(kind[:-2])
        return [low | high << 16 for low, high in zip(halves, halves[3:] + halves[:3], strict=True)]
    top = 1 << width(kind)
    return [0, 1, top - 1, top // 2, top // 2 - 1, top // 3, 2, 7, top - 7, top // 2 + 1]


def landmarks(kind: str) -> list[int]:
    if kind in FLOATS:
        sizes = [float_bits(value, kind) for value in LANDMARKS]
        return sizes + [size | 1 << width(kind) - 1 for size in sizes]
    if kind in SPECIAL or kind.endswith("x2"):
        return []
    sizes = [128, 257, 2049, 2051, 32768, 65520, 2**24 + 1, 2**24 + 3, 2**31, 2**32, 2**53 + 1]
    return [sign * size % (1 << width(kind)) for size in sizes for sign in (1, -1)]


def draw(kind: str, generator: random.Random) -> int:
    """Floats are of like size, so that sums round and cancel."""
    if kind in SPECIAL:
        return generator.choice(edges(kind))
    if kind in FLOATS:
        size = float_bits(2 ** generator.uniform(-4, 4), kind)
        return size | generator.getrandbits(1) << width(kind) - 1
    if kind.endswith("x2"):
        return draw(kind[:-2], generator) | draw(kind[:-2], generator) << 16
    return generator.getrandbits(width(kind)) >> generator.choice([0, 0, width(kind) // 2])


def operand_rows(kinds: list[str]) -> list[tuple[int, ...]]:
    generator = random.Random(" ".join(kinds))
    lists = [
        edges(kind) if len(kinds) < 3 or kind in SPECIAL else edges(kind)[:6] for kind in kinds
    ]
    if len(kinds) == 1:
        lists = [lists[0] + landmarks(kinds[0])]
    rows = list(itertools.product(*lists))
    if len(rows) > 256:
        rows = generator.sample(rows, 256)
    rows += [tuple(draw(kind, generator) for kind in kinds) for _ in range(12 * len(kinds))]
    return list(dict.fromkeys(rows))


def pack(rows: list[tuple[int, ...]]) -> bytes:
    """As frame.ptx reads them: four operands, and room for the result."""
    return b"".join(struct.pack("<5Q", *row, *[0] * (5 - len(row))) for row in rows)
