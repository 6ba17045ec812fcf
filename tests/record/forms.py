"""The instructions of the arithmetic table. These are candidates: ptxas says which exist."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from operands import width

INTEGERS = "u16,s16,u32,s32,u64,s64"
BITS = "b16,b32,b64"
HALVES = "f16,f16x2,bf16,bf16x2"
FLOATS = f"f32,f64,{HALVES}"
SCALARS = f"u8,s8,{INTEGERS},f16,bf16,f32,f64"
ROUNDINGS = "rn,rz,rm,rp"

# A pattern has the choices for each part of the name, where an empty choice leaves the part out.
# The kinds of the result and the sources follow: T is the name's last part and U the one before.
PATTERNS = [
    (f"add,sub ,sat {INTEGERS},u16x2,s16x2", "T T T"),
    (f"div,rem {INTEGERS}", "T T T"),
    (f"min,max ,relu {INTEGERS},u16x2,s16x2", "T T T"),
    (f"mul,mul24 lo,hi {INTEGERS}", "T T T"),
    (f"mad,mad24 lo,hi ,sat {INTEGERS}", "T T T T"),
    ("mul wide u16,s16", "u32 T T"),
    ("mul wide u32,s32", "u64 T T"),
    ("mad wide u16,s16", "u32 T T u32"),
    ("mad wide u32,s32", "u64 T T u64"),
    (f"sad {INTEGERS}", "T T T T"),
    ("neg,abs s16,s32,s64", "T T"),
    (f"and,or,xor pred,{BITS}", "T T T"),
    (f"not,cnot,brev pred,{BITS}", "T T"),
    (f"shl,shr {BITS},s16,s32,s64", "T T count"),
    ("popc,clz b32,b64", "u32 T"),
    ("bfind ,shiftamt u32,s32,u64,s64", "u32 T"),
    ("bfe u32,s32", "T word field field"),
    ("bfe u64,s64", "T long field field"),
    ("bfi b32", "T word word field field"),
    ("bfi b64", "T long long field field"),
    ("bmsk clamp,wrap b32", "T count count"),
    ("szext clamp,wrap u32,s32", "T word count"),
    ("fns b32", "T word bit step"),
    ("prmt b32 ,f4e,b4e,rc8,ecl,ecr,rc16", "u32 word word selector"),
    ("shf l,r clamp,wrap b32", "T word word count"),
    ("dp4a,dp2a.lo,dp2a.hi u32,s32 u32,s32", "u32 word word word"),
    (f"selp {BITS}", "T T T pred"),
    ("slct ,ftz b32 s32,f32", "U word word T"),
    (f"setp eq,ne,lt,le,gt,ge {INTEGERS}", "pred T T"),
    ("setp lo,ls,hi,hs u32", "pred T T"),
    ("setp eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan f16,bf16,f32,f64", "pred T T"),
    ("setp eq,ltu ftz f16,f32", "pred T T"),
    ("setp lt and,or,xor s32,f32", "pred T T pred"),
    ("set lt,neu u32,f32,f16,f16x2,bf16x2 s32,f32,f16x2,bf16x2", "U T T"),
    (f"add,sub,mul {ROUNDINGS} ,ftz ,sat {FLOATS}", "T T T"),
    ("add,sub,mul f32,f64,f16x2", "T T T"),
    (f"fma {ROUNDINGS} ,ftz ,sat f32,f64", "T T T T"),
    # ptxas also takes the other roundings for bf16, which PTX lacks, and then computes wrongly.
    (f"fma rn ,ftz ,sat,relu {HALVES}", "T T T T"),
    ("mad rn f32,f64", "T T T T"),
    (f"div {ROUNDINGS},approx,full ,ftz f32,f64", "T T T"),
    (f"rcp,sqrt {ROUNDINGS},approx ,ftz f32,f64", "T T"),
    (f"rsqrt,sin,cos,lg2,ex2,tanh approx ,ftz {FLOATS}", "T T"),
    (f"neg,abs ,ftz {FLOATS}", "T T"),
    (f"min,max ,ftz ,NaN ,xorsign.abs {FLOATS}", "T T T"),
    ("copysign f32,f64", "T T T"),
    ("testp finite,infinite,number,notanumber,normal,subnormal f32,f64", "pred T"),
    (f"cvt ,{ROUNDINGS},rni,rzi,rmi,rpi {SCALARS} {SCALARS}", "U T"),
    (f"cvt ,rn,rzi sat {SCALARS} {SCALARS}", "U T"),
    ("cvt ,rn,rp,rmi ftz s32,u64,f16,bf16,f32,f64 f16,bf16,f32,f64", "U T"),
    ("cvt rn,rz,rna ,relu ,satfinite f16,bf16,tf32 f32", "U T"),
    ("cvt rn,rz ,relu ,satfinite f16x2,bf16x2 f32", "U T T"),
    ("cvt rn satfinite ,relu e4m3x2,e5m2x2 f32", "u16 T T"),
    ("cvt rn satfinite ,relu e4m3x2,e5m2x2 f16x2", "u16 T"),
    ("cvt rn ,relu f16x2 e4m3x2,e5m2x2", "U fp8x2"),
    ("cvt pack sat u16,s16 s32", "u32 T T"),
    ("cvt pack sat u8,s8,u4,s4,u2,s2 s32 b32", "u32 U U word"),
]
ATOMICS = [
    "add,min,max,inc,dec u32,s32,u64,s64,f32,f64",
    "and,or,xor,exch,cas b32,b64",
    f"add noftz {HALVES}",
]


class Form(NamedTuple):
    ptx: str
    sources: tuple[str, ...]


def names(pattern: str) -> Iterator[list[str]]:
    for parts in itertools.product(*(choices.split(",") for choices in pattern.split())):
        yield [part for part in parts if part]


def register(letter: str, kind: str) -> str:
    return f"%{letter}p" if kind == "pred" else f"%{letter}{max(width(kind), 16)}"


def plain_forms() -> Iterator[Form]:
    for pattern, signature in PATTERNS:
        for parts in names(pattern):
            known = {"T": parts[-1], "U": parts[-2]}
            kinds = [known.get(kind, kind) for kind in signature.split()]
            registers = ", ".join(map(register, "rabcd", kinds))
            yield Form(f"{'.'.join(parts)} {registers};", tuple(kinds[1:]))


def special_forms() -> Iterator[Form]:
    for table in (0x00, 0x1E, 0x80, 0x96, 0xCA, 0xE8, 0xFE):
        yield Form(f"lop3.b32 %r32, %a32, %b32, %c32, {table};", ("word",) * 3)
    for op, bits in itertools.product(("add", "sub"), (32, 64)):
        a, b, c, r, x = (f"%{letter}{bits}" for letter in "abcrx")
        first, last = f"{op}.cc.u{bits} {x}, {a}, {b};", f"{op}c.u{bits} {r}, {c}, 0;"
        yield Form(f"{first} {last}", (f"u{bits}",) * 3)
        yield Form(f"{first} {op}c.cc.u{bits} {x}, {c}, {a}; {last}", (f"u{bits}",) * 3)
    for part in ("lo", "hi"):
        first = f"mad.{part}.cc.u32 %x32, %a32, %b32, %c32;"
        yield Form(f"{first} madc.hi.u32 %r32, %a32, %b32, 0;", ("u32",) * 3)


def atomic_forms() -> Iterator[Form]:
    """Operand a is what memory holds before, and the result is what it holds after."""
    for parts in itertools.chain(*map(names, ATOMICS)):
        kind, letters = parts[-1], "bc" if parts[0] == "cas" else "b"
        sources = ", ".join(register(letter, kind) for letter in letters)
        update = f"atom.global.{'.'.join(parts)} {register('x', kind)}, [%row], {sources};"
        read = f"ld.volatile.global.b{width(kind)} {register('r', kind)}, [%row];"
        yield Form(f"{update} {read}", (kind,) * (1 + len(letters)))


def candidates() -> list[Form]:
    return list(dict.fromkeys([*plain_forms(), *special_forms(), *atomic_forms()]))
