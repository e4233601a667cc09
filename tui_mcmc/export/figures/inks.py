"""Roles as colours on white paper."""

from functools import cache

from tui_mcmc.views.palette import palette

_DEEPER = {"band": "#fbe6c2"}  # a tint that suits a lit screen vanishes in print


@cache
def ink(role: str) -> str:
    style = palette("light", "truecolor").styles[role or "text"]
    colour = style.color or style.bgcolor
    assert colour
    return _DEEPER.get(role) or colour.get_truecolor().hex
