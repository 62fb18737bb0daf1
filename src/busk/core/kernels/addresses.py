"""Code and memory by address, so that a loop which never stops can be given new parts."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

PARCEL_BYTES = 2**14  # room for a kernel's arguments; an array takes about 70
_WORD = ir.IntType(64)


def _bind(typing_context: Any, kernel: Any, parcel: Any, arguments: Any) -> Any:
    inner = kernel.get_call_type(typing_context, (types.int64, *arguments), {})

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed, compiled = values[2].type, kernel.dispatcher.overloads[inner.args]
        assert context.get_abi_sizeof(packed) <= PARCEL_BYTES
        builder.store(values[2], builder.inttoptr(values[1], packed.as_pointer()))
        context.add_linking_libs([compiled.library])
        name = builder.module.get_unique_name("turn")
        turn = ir.Function(builder.module, ir.FunctionType(ir.VoidType(), [_WORD, _WORD]), name)
        turn.linkage = "internal"
        body = ir.IRBuilder(turn.append_basic_block())
        unpacked = cgutils.unpack_tuple(body, body.load(body.inttoptr(turn.args[0], packed.as_pointer())))
        callee = context.declare_function(builder.module, compiled.fndesc)
        context.call_conv.call_function(
            body, callee, inner.return_type, inner.args, [turn.args[1], *unpacked]
        )
        body.ret_void()
        return builder.ptrtoint(turn, _WORD)

    return types.int64(kernel, types.int64, arguments), generate


def _array_at(typing_context: Any, address: Any, length: Any, like: Any) -> Any:
    kind = types.Array(like.dtype, 1, "C")

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, size = (
            context.make_array(kind)(context, builder),
            context.get_abi_sizeof(context.get_data_type(kind.dtype)),
        )
        data, stride = builder.inttoptr(values[0], array.data.type), _WORD(size)
        context.populate_array(
            array, data=data, shape=[values[1]], strides=[stride], itemsize=stride, meminfo=None
        )
        return array._getvalue()

    return kind(types.int64, types.int64, like), generate


def _fence(typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.fence("acq_rel")
        return context.get_dummy_value()

    return types.void(), generate


# bind(kernel, parcel, arguments) copies a tuple to the address `parcel`, and returns the address of a C
# function of (parcel, tick) that calls kernel(tick, *arguments).
bind: Any = intrinsic(_bind)
# array_at(address, length, like) is the flat array there, with the dtype of `like`: an array, or np.float32.
array_at: Any = intrinsic(_array_at)
# Another thread sees what was written before a fence no later than what is written after it.
fence: Any = intrinsic(_fence)
