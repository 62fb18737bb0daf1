"""An open sound card, whose own thread turns a cog for each buffer."""

import atexit

import numpy as np
from miniaudio import ffi, lib

from busk.core.cog import Cog
from busk.core.units import SAMPLE_RATE_HZ, Array
from busk.live.audio.cards import Card, Way, open_context
from busk.live.audio.kernels.callback import HEADER_BYTES, callback_address
from busk.live.hush import hushed

PERIOD_FRAMES, N_PERIODS = 128, 3  # asked for; a card may give longer ones


class Stream:
    def __init__(self, card: Card, way: Way, n_channels: int, cog: Cog, buffers: Array) -> None:
        """Raises OSError. Before the cog turns, `buffers` is given the output's and input's addresses."""
        self._alive = cog, buffers, card
        self._memory = np.zeros((HEADER_BYTES + ffi.sizeof("ma_device")) // 8 + 1, np.int64)
        self._memory[:3] = cog.code, cog.parcel, buffers.ctypes.data
        self._device = ffi.cast("ma_device *", self._memory.ctypes.data + HEADER_BYTES)
        settings = ffi.new(
            "ma_device_config *", lib.ma_device_config_init(getattr(lib, f"ma_device_type_{way}"))
        )
        settings.sampleRate, settings.periodSizeInFrames, settings.periods = (
            SAMPLE_RATE_HZ,
            PERIOD_FRAMES,
            N_PERIODS,
        )
        settings.noFixedSizedCallback = True  # which would cost one more buffer of delay
        settings.dataCallback = ffi.cast(ffi.typeof(settings.dataCallback), callback_address())
        side = getattr(settings, way)
        side.pDeviceID, side.format, side.channels = card.id, lib.ma_format_f32, n_channels
        if n_channels > 2:  # on a card of another width, these would be taken for surround sound and blended
            side.channelMixMode = lib.ma_channel_mix_mode_simple
        with hushed():
            if (context := open_context(card.backend)) is None:
                raise OSError("its sound system does not answer")
            if (result := lib.ma_device_init(context, settings, self._device)) != lib.MA_SUCCESS:
                lib.ma_context_uninit(context)
                raise OSError(f"miniaudio's error {result}")
        self._context = context
        atexit.register(self.close)  # which also keeps all this alive while the card's thread uses it
        if (result := lib.ma_device_start(self._device)) != lib.MA_SUCCESS:
            self.close()
            raise OSError(f"miniaudio's error {result}")

    def close(self) -> None:
        if self._context is not None:
            lib.ma_device_uninit(self._device)
            lib.ma_context_uninit(self._context)
            self._context = None
            atexit.unregister(self.close)
