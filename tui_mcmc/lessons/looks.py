"""What the lessons' pictures have in common."""

import numpy as np

from tui_mcmc.views.palette import GROUND

WALKER = "(●)"  # a lone walker, who must be seen from the back of a room
# Contours for a hill from the side, as shares of its summit. Even its foot is a few shades up.
SHADES = np.linspace(-0.5, 0.8, len(GROUND) - 1)
