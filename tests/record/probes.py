"""Kernels in which a warp makes one request of shared memory, at addresses from a table."""

from typing import NamedTuple

SHARED_BYTES = 16384
SOURCE_BYTES = 8192
MOST_REQUESTS = 4

# Block 0 makes the table's first request, the next `radix` blocks the second, the next `radix`
# squared the third. A counter's total then has each request's count as one digit. Every block
# reads global memory of its own, so that nothing is found in L1.
FRAME = """
.visible .entry NAME(.param .u64 base, .param .u32 radix, .param .align 4 .b8 table[1536]) {
    .shared .align 1024 .b8 tile[16384];
    .reg .pred %p;
    .reg .b32 %block, %rest, %weight, %radix, %entry, %to, %from, %size, %tile, %r<4>;
    .reg .b64 %at, %source, %wide;
    mov.u32 %block, %ctaid.x;
    mov.u32 %rest, %block;
    mov.u32 %weight, 1;
    mov.u32 %entry, %laneid;
    mov.u32 %tile, tile;
    ld.param.u32 %radix, [radix];
    SETUP
find:
    setp.lt.u32 %p, %rest, %weight;
    @%p bra found;
    sub.u32 %rest, %rest, %weight;
    mul.lo.u32 %weight, %weight, %radix;
    add.u32 %entry, %entry, 32;
    bra find;
found:
    mov.u64 %at, table;
    mad.wide.u32 %at, %entry, 12, %at;
    ld.param.u32 %to, [%at];
    ld.param.u32 %from, [%at+4];
    ld.param.u32 %size, [%at+8];
    ld.param.u64 %source, [base];
    mad.wide.u32 %source, %block, 8192, %source;
    mad.wide.u32 %source, %from, 1, %source;
    cvt.u64.u32 %wide, %size;
    mov.u32 %r0, 0;
    bar.sync 0;
    setp.lt.s32 %p, %to, 0;
    @%p exit;
    add.u32 %to, %to, %tile;
    REQUEST
    cvt.u32.u64 %r1, %wide;
    xor.b32 %r0, %r0, %r1;
    setp.eq.u32 %p, %r0, 0x7654321;
    @%p st.global.u32 [%source], %r0;
}
"""
# A compare-and-swap loop repeats only where the sum changes, so memory must start at zero.
CLEAR = "mad.lo.u32 %to, %entry, 4, %tile;" + "".join(
    f" st.volatile.shared.u32 [%to+{row}], 0;" for row in range(0, SHARED_BYTES, 128)
)


class Probe(NamedTuple):
    request: str
    radix: int = 64  # above any count of one request
    clears: bool = False

    @property
    def requests_per_launch(self) -> int:
        return sum(self.radix**digit <= 1 << 18 for digit in range(MOST_REQUESTS))

    def entry(self, name: str) -> str:
        frame = FRAME.replace("NAME", name).replace("SETUP", CLEAR if self.clears else "")
        return frame.replace("REQUEST", self.request)


def copy(cache: str, size: int, variant: str) -> Probe:
    """A lane of size 0 stores zeros where it is `sized` or `ignoring`, nothing where `guarded`."""
    guard = "@!%p " if variant == ".guarded" else ""
    read = {".sized": ", %size", ".ignoring": ", %p"}.get(variant, "")
    request = f"{guard}cp.async.{cache}.shared.global [%to], [%source], {size}{read};"
    # With the addresses in use afterwards, ptxas keeps the guard and makes no branch of it.
    rest = "cp.async.wait_all; add.u32 %r0, %to, %from;"
    return Probe(f"setp.eq.u32 %p, %size, 0; {request} {rest}", 128 if read else 64)


def atomic(request: str, is_loop: bool = False) -> Probe:
    return Probe(request + ";", 4096 if is_loop else 128, clears=True)


def matrix(op: str, count: int, layout: str = "") -> Probe:
    name = f"{op}.sync.aligned.m8n8.x{count}{layout}.shared.b16"
    if op == "stmatrix":
        return Probe(f"{name} [%to], {{{', '.join(['%size'] * count)}}};")
    return Probe(f"{name} {{{', '.join(f'%r{i}' for i in range(count))}}}, [%to];")


def plain(op: str, size: int) -> Probe:
    name = f"{op}.volatile.shared{f'.v{size // 4}' if size > 4 else ''}.b32"
    words = ", ".join(f"%r{i}" if op == "ld" else "%size" for i in range(size // 4))
    return Probe(f"{name} {{{words}}}, [%to];" if op == "ld" else f"{name} [%to], {{{words}}};")


PROBES = {
    **{f"{op}.{size}": plain(op, size) for op in ("ld", "st") for size in (8, 16)},
    **{
        f"cp.async.{cache}.{size}{variant}": copy(cache, size, variant)
        for cache, size in (("ca", 4), ("ca", 8), ("ca", 16), ("cg", 16))
        for variant in ("", ".sized", ".ignoring", ".guarded")
    },
    "red.add.u32.one": atomic("red.shared.add.u32 [%to], 1"),
    "atom.add.u32.one": atomic("atom.shared.add.u32 %r0, [%to], 1"),
    "red.add.u32": atomic("red.shared.add.u32 [%to], %size"),
    "atom.add.u32": atomic("atom.shared.add.u32 %r0, [%to], %size"),
    "red.min.u32": atomic("red.shared.min.u32 [%to], %size"),
    "atom.exch.b32": atomic("atom.shared.exch.b32 %r0, [%to], %size"),
    "atom.cas.b32": atomic("atom.shared.cas.b32 %r0, [%to], 0, %size"),
    "atom.exch.b64": atomic("atom.shared.exch.b64 %wide, [%to], %wide"),
    "atom.cas.b64": atomic("atom.shared.cas.b64 %wide, [%to], 0, %wide"),
    "red.add.f32": atomic("red.shared.add.f32 [%to], 1.5", is_loop=True),
    "atom.add.f32": atomic("atom.shared.add.f32 %r0, [%to], 1.5", is_loop=True),
    "red.add.f16x2": atomic("red.shared.add.noftz.f16x2 [%to], %size", is_loop=True),
    "red.add.f64": atomic("red.shared.add.f64 [%to], 1.5", is_loop=True),
    "red.add.u64": atomic("red.shared.add.u64 [%to], %wide", is_loop=True),
    **{f"{op}.x{n}": matrix(op, n) for op in ("ldmatrix", "stmatrix") for n in (1, 2, 4)},
    **{f"{op}.x4.trans": matrix(op, 4, ".trans") for op in ("ldmatrix", "stmatrix")},
}
