"""What each colour means. Views name a role; the console's theme says how it looks."""

from functools import cache

from rich.color import blend_rgb, parse_rgb_hex
from rich.theme import Theme

THEMES = ("dark", "light")
GROUND = [f"ground{level}" for level in range(8)]  # backgrounds, from no ground to the summit
HEAT = [f"heat{level}" for level in range(4)]  # footprints, from few to many
HUES = [f"hue{number}" for number in range(6)]  # things with no fixed colour, such as samplers
WALKERS = ["hue1", "hue0", "hue4", "hue2"]  # a few walkers, each in its own colour wherever it is drawn

_SIXTEEN, _NO_COLOUR, _FEWER = 2, 3, 4  # columns of the two tables
# role: (dark, light, 16 colours, no colour)
_INKS = {
    "text": ("#c8d0e0", "#262626", "default", "none"),
    "strong": ("bold #ffffff", "bold #000000", "bold default", "bold"),
    "muted": ("#8a92a8", "#5f5f5f", "default", "none"),
    "caption": ("not bold #8a92a8", "not bold #5f5f5f", "not bold default", "not bold"),
    "faint": ("#666d85", "#808080", "bright_black", "dim"),
    "frame": ("#3d4358", "#b2b2b2", "bright_black", "dim"),
    "lit": ("bold #87afff", "bold #005fd7", "bold bright_blue", "bold"),
    "key": ("bold #87afff", "bold #005fd7", "bold bright_blue", "bold"),
    "data": ("#afc3e6", "#303a5f", "default", "none"),
    "walker": ("bold #ffc85a", "bold #d75f00", "bold yellow", "bold"),
    "trail": ("#d7a550", "#d78700", "yellow", "none"),
    "trail.old": ("#87703c", "#d7af5f", "yellow", "dim"),
    "proposal": ("#ff87d7", "#d70087", "bright_magenta", "none"),
    "taken": ("#5fe39a", "#008700", "green", "none"),
    "refused": ("#ff6b72", "#d70000", "red", "none"),
    "caution": ("#ffaf5f", "#af5f00", "yellow", "none"),
    "exact": ("#c9a9ff", "#8700d7", "magenta", "bold"),
    "prior": ("#d7d787", "#878700", "blue", "dim"),
    "footprint": ("#4fd0e0", "#0087af", "cyan", "none"),
    "warmup": ("#6c7286", "#949494", "bright_black", "dim"),
    "heat0": ("#2b7f93", "#5fafd7", "cyan", "dim"),
    "heat1": ("#35abc0", "#0087af", "cyan", "none"),
    "heat2": ("#5fdcec", "#005f87", "bright_cyan", "none"),
    "heat3": ("#d2fbff", "#00005f", "bold bright_cyan", "bold"),
    "hue0": ("#4fd0e0", "#0087af", "cyan", "none"),
    "hue1": ("#ffc85a", "#d75f00", "yellow", "none"),
    "hue2": ("#ff87d7", "#d70087", "magenta", "none"),
    "hue3": ("#87afff", "#005fd7", "bright_blue", "none"),
    "hue4": ("#afd75f", "#5f8700", "green", "none"),
    "hue5": ("#c9a9ff", "#8700d7", "bright_magenta", "none"),
    "tab": ("bold #10121a on #87afff", "bold #ffffff on #005fd7", "bold reverse bright_blue", "bold reverse"),
}
# role: (dark, dark in 256 colours, light, light in 256 colours, fewer). The 256 have no dark tints.
_PAPERS = {
    "paper": ("#10121a", "#121212", "#ffffff", "#ffffff", "none"),
    "band": ("#241f1b", "#262626", "#fff3dc", "#eeeeee", "none"),
    "selected": ("#28304a", "#303030", "#dbe7ff", "#d7d7ff", "reverse"),
}
_SUMMIT = {"dark": "#6c48b8", "light": "#b78cf5"}
_GROUND_256 = {
    "dark": (233, 234, 235, 236, 237, 54, 55, 56),
    "light": (231, 255, 254, 189, 183, 177, 141, 135),
}


@cache
def palette(theme: str = "dark", colours: str | None = "standard") -> Theme:
    """The roles' styles. `colours` is Rich's name for what the terminal has, or None for no colour."""
    if colours not in ("truecolor", "256"):
        styles = {role: looks[_SIXTEEN if colours else _NO_COLOUR] for role, looks in _INKS.items()}
        styles |= {role: looks[_FEWER] for role, looks in _PAPERS.items()}
        styles |= {f"{role}{half}": "none" for role in GROUND for half in ("", ".upper")}
        heights = ("on blue", "on blue", "on magenta", "on magenta") if colours else ("reverse", "reverse")
        styles |= dict(zip(GROUND[-len(heights) :], heights, strict=True))
        return Theme(styles)
    column = THEMES.index(theme)
    papers = {role: looks[2 * column + (colours == "256")] for role, looks in _PAPERS.items()}
    ends = parse_rgb_hex(papers["paper"][1:]), parse_rgb_hex(_SUMMIT[theme][1:])
    for level, role in enumerate(GROUND):
        blend = blend_rgb(*ends, (level / (len(GROUND) - 1)) ** 1.4).hex
        papers[role] = f"color({_GROUND_256[theme][level]})" if colours == "256" else blend
    inks = {role: looks[column] for role, looks in _INKS.items()}
    inks |= {f"{role}.upper": papers[role] for role in GROUND}
    if (theme, colours) == ("dark", "256"):  # Rich would round these greyish blues to teal
        inks |= {
            "text": "#d0d0d0",
            "data": "#d7d7ff",
            "muted": "#949494",
            "caption": "not bold #949494",
            "faint": "#6c6c6c",
            "frame": "#444444",
        }
    return Theme(inks | {role: f"on {colour}" for role, colour in papers.items()})
