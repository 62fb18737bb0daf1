"""What turns the strings' motion into sound: a wooden body, or a loudspeaker, as a table of modes.

The bodies are the fitted ones of the instruments that follow a hand, made larger.
"""

from collections.abc import Mapping

import numpy as np

from busk.core.decibels import gain_of
from busk.core.units import Array
from busk.instruments.handheld import mandolin, violin_body
from busk.physics.strings.compile import mode_table

_TOP_SHARE = 0.3  # of a body's drop in pitch, that its highest modes have: its plates are thicker too
# A large body loses more in each period, to the air and to its player. This is fitted so that a double bass's
# body rings no longer than about a violin's, and does not blur the pitch of a short, soft note.
_LOSS_POWER = 0.8
_SPEAKER_Q = 0.9


def violin_modes(seed: int, lower: float, gain: float) -> Array:
    """With its lowest modes `lower` times as low as a violin's."""
    hz, kg, quality, across, _, heard = violin_body.body_modes(seed)
    return _enlarged(hz, quality, across * heard / kg * violin_body.LOUDNESS_PA_S_PER_M * gain, lower)


def mandolin_modes(seed: int, lower: float, gain: float) -> Array:
    hz, at_bridge, radiation = mandolin.body_modes(seed)
    gains = at_bridge * radiation / mandolin.BODY_KG * mandolin.LOUDNESS_PA_S_PER_M * gain
    return _enlarged(hz, np.full(len(hz), mandolin.BODY_Q), gains, lower)


def speaker_modes(levels_db: Mapping[float, float], top_hz: float, gain: float) -> Array:
    """Broad modes at these levels. One more cancels their tails, as a cone's own mass does above `top_hz`."""
    hz = np.array(list(levels_db))
    gains = gain * gain_of(np.array(list(levels_db.values()))) * 2 * np.pi * hz / _SPEAKER_Q
    return mode_table(np.append(hz, top_hz), np.full(len(hz) + 1, _SPEAKER_Q), np.append(gains, -gains.sum()))


def _enlarged(hz: Array, quality: Array, gains: Array, lower: float) -> Array:
    """Each mode's peak keeps its height."""
    ratios = lower ** -np.interp(np.log(hz), np.log([hz.min() * 2, hz.max()]), [1, _TOP_SHARE])
    lossier = lower**_LOSS_POWER
    return mode_table(hz * ratios, quality / lossier, gains * ratios * lossier)
