"""The probabilities of labels in a chain, where each note's is tied to those of the few before it.

Many stretches of notes are worked at once, and are the last axis of every array, so that NumPy's inner
loops are long.
"""

from collections.abc import Iterator

import numpy as np

from busk.core.units import Array

_TINY = 1e-30
_CORE, _MARGIN = 64, 16  # notes of a stretch whose result is kept, and the context to each side of them


class Chain:
    """`own` is (n, labels, stretches), and `pair` is (order, n, labels, labels, stretches).

    Both are logarithms of weights. `pair[k, i]` is by the labels of notes i - k - 1 and i. A state is the
    labels of the last `order` notes, oldest first.
    """

    def __init__(self, own: Array, pair: Array) -> None:
        self._order, self._length, self._labels, _, self._stretches = pair.shape
        weights = np.exp(pair - pair.max(axis=(2, 3), keepdims=True)) + np.float32(1e-9)
        self._oldest = weights[-1]
        rest = np.exp(own - own.max(axis=1, keepdims=True))[:, None]
        for lag in range(self._order - 1):
            rest = (weights[lag][:, :, None] * rest[:, None]).reshape(self._length, -1, *own.shape[1:])
        self._rest = rest  # (n, states / labels, labels, stretches)
        self._before = [np.ones((self._labels, rest.shape[1], self._stretches), np.float32)]
        for note in range(self._length):
            state = np.einsum("amb,adb->mdb", self._before[-1], self._oldest[note]) * rest[note]
            self._before.append(_normal(state).reshape(self._before[0].shape))

    def beliefs(self) -> Array:
        """(n, labels, stretches) the probability of each label."""
        return np.stack([state.sum(axis=0) for _, state, _ in self._backward()][::-1])

    def pair_beliefs(self) -> Array:
        """The probability of each pair of labels, shaped as `pair`."""
        labels = self._labels
        found = np.empty((self._order, self._length, labels, labels, self._stretches), np.float32)
        for note, state, ahead in self._backward():
            found[-1, note] = _normal(
                np.einsum("amb,mdb->adb", self._before[note], ahead) * self._oldest[note]
            )
            for lag in reversed(range(self._order - 1)):
                state = state.reshape(labels, -1, labels, self._stretches)
                found[lag, note], state = state.sum(axis=1), state.sum(axis=0)
        return found

    def _backward(self) -> Iterator[tuple[int, Array, Array]]:
        """Each note from the last, with its state's probability, and the weight of it and all after it."""
        after = np.ones_like(self._rest[0])
        for note in reversed(range(self._length)):
            ahead = after * self._rest[note]
            yield note, _normal(self._before[note + 1].reshape(after.shape) * after), ahead
            after = _normal(np.einsum("mdb,adb->amb", ahead, self._oldest[note])).reshape(after.shape)


def _normal(weights: Array) -> Array:
    weights += np.float32(_TINY)
    weights /= weights.sum(axis=(0, 1))
    return weights


def beliefs(own: Array, pair: Array) -> Array:
    """(n, labels), for one long chain: `own` is (n, labels), and `pair` is (order, n, labels, labels)."""
    count = len(own)
    places = np.arange(-_MARGIN, min(_CORE, count) + _MARGIN)[:, None] + np.arange(0, count, _CORE)
    chain = Chain(*stretches(own, pair, places))
    return chain.beliefs()[_MARGIN:-_MARGIN].transpose(2, 0, 1).reshape(-1, own.shape[1])[:count]


def stretches(own: Array, pair: Array, places: np.ndarray) -> tuple[Array, Array]:
    """As a `Chain` wants them, for (n, stretches) places. Those beyond the ends are indifferent."""
    is_real = (places >= 0) & (places < len(own))
    inside = places.clip(0, len(own) - 1)
    own = own[inside] * is_real[..., None]
    pair = pair[:, inside] * is_real[..., None, None]
    return last(own, 1), last(pair, 2)


def last(array: Array, axis: int) -> Array:
    return np.ascontiguousarray(np.moveaxis(array, axis, -1), np.float32)
