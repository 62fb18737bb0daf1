"""The function that a sound card's thread calls. It turns a cog, and no Python is involved."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from busk.core.jit import entry_kernel

# The words that lie just before miniaudio's device in memory: the cog's code and parcel, and the address of
# the buffers' two words. So nothing here depends on how miniaudio lays out its own structure.
CODE, PARCEL, BUFFERS = range(3)
HEADER_BYTES = 64
OUTPUT, INPUT = range(2)


def _callback(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        word, void = ir.IntType(64), ir.VoidType()
        kind = ir.FunctionType(void, [word, word, word, ir.IntType(32)])
        function = ir.Function(builder.module, kind, builder.module.get_unique_name("on_audio"))
        function.linkage = "internal"
        body, (device, *buffers, n_frames) = ir.IRBuilder(function.append_basic_block()), function.args

        def at(address: Any, offset: int) -> Any:
            return body.inttoptr(body.add(address, word(offset)), word.as_pointer())

        code, parcel, slots = (body.load(at(device, 8 * n - HEADER_BYTES)) for n in (CODE, PARCEL, BUFFERS))
        for n, buffer in enumerate(buffers):
            body.store(buffer, at(slots, 8 * n))
        turn = body.inttoptr(code, ir.FunctionType(void, [word, word]).as_pointer())
        body.call(turn, [parcel, body.zext(n_frames, word)])
        body.ret_void()
        return builder.ptrtoint(function, word)

    return types.int64(), generate


_callback_address: Any = intrinsic(_callback)


@entry_kernel("live/audio")
def callback_address() -> int:
    """Of a C function of (device, output, input, n_frames), which turns the cog with n_frames as its tick."""
    return int(_callback_address())
