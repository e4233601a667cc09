"""The walk's keys."""

from textual.binding import Binding, BindingType

from tui_mcmc.app.page import BACK

STORY_KEYS: list[BindingType] = [
    Binding("enter,n,pagedown", "turn_beat(1)", "next", tooltip="Next beat (also n, PageDown)"),
    Binding("b,pageup", "turn_beat(-1)", "back", tooltip="Back a beat (also PageUp)"),
    Binding("right,greater_than_sign", "turn_page(1)", show=False, key_display="→", tooltip="Next beat"),
    Binding("left,less_than_sign", "turn_page(-1)", show=False, key_display="←", tooltip="Back a beat"),
    Binding("b,pageup", "resume", show=False, tooltip="Back to the lesson"),
    Binding("L", "lessons", "lessons", tooltip="Choose a lesson"),
    Binding("L", "go('learn')", show=False, tooltip="Learn: the lessons"),
    Binding("escape", "skip", "skip", key_display="esc", tooltip="Skip the lesson and drive"),
    Binding("escape", "give_up", "leave", key_display="esc", tooltip="Leave the challenge"),
    BACK,
]
SCENE_KEYS: list[BindingType] = [
    Binding("space", "play", "play", tooltip="Play"),
    Binding("space", "pause", "pause", tooltip="Pause"),
    Binding("up", "speed(1)", "speed", key_display="↑↓", tooltip="Faster"),
    Binding("down", "speed(-1)", show=False, key_display="↓", tooltip="Slower, down to one step in beats"),
    Binding("home", "story", show=False, tooltip="Start the lesson"),
]
WALK_KEYS = [
    Binding("c", "next_change", "next change", tooltip="The chart's next change"),
    Binding("p", "prior", "prior", tooltip="Another prior"),
    Binding(
        "right,plus,equals_sign,greater_than_sign",
        "step_size(1)",
        "steps",
        key_display="←→",
        tooltip="Larger steps (also +)",
    ),
    Binding(
        "left,minus,less_than_sign",
        "step_size(-1)",
        show=False,
        key_display="←",
        tooltip="Smaller steps (also -)",
    ),
    Binding("m", "method", "sampler", tooltip="The list of samplers. Each press takes the next"),
    Binding("right_curly_bracket", "length(1)", "length", key_display="{}", tooltip="Longer trajectories"),
    Binding("left_curly_bracket", "length(-1)", show=False, key_display="{", tooltip="Shorter trajectories"),
    Binding("v", "reveal", "reveal", tooltip="Reveal the true ground and the exact answer"),
    Binding("r", "reset", "reset", tooltip="Reset: replay the same walk"),
    Binding("d", "new_data", "new data", tooltip="New made-up data, with a new hidden truth"),
    Binding("full_stop", "one_step", "step", key_display=".", tooltip="One step"),
    Binding("w", "walkers", "walkers", tooltip="1, 4 or 32 walkers"),
    Binding("t", "trace", "trace", tooltip="Trace and autocorrelation"),
    Binding("right_square_bracket", "amount(2)", "more data", key_display="]", tooltip="More data"),
    Binding("left_square_bracket", "amount(0.5)", show=False, key_display="[", tooltip="Less data"),
    Binding("o", "overview", "overview", tooltip="Pull the camera back to the whole map, or let it follow"),
    Binding("x", "histogram", "dial", tooltip="Another dial in the histogram"),
    Binding("s", "save", "save", tooltip="Save the footprints as CSV"),
]
FREE_PLAY_KEYS: list[BindingType] = [
    Binding("vertical_line", "race", "race", key_display="|", tooltip="Race two samplers, with equal work"),
    Binding("vertical_line", "unrace", "end race", key_display="|", tooltip="End the race"),
    Binding("e", "formula", "formula", tooltip="Type a ground of your own, as a log score in x and y"),
    Binding("C", "challenges", "challenge", tooltip="The challenges"),
]
ZOOM_KEYS: list[BindingType] = [
    Binding("z", "zoom", "zoom", tooltip="Fill the screen with one panel, or go back"),
    Binding("Z", "zoom_next", show=False, tooltip="Fill the screen with the next panel"),
]
SOLO = {"one_step", "trace", "histogram", "overview", "save", "reveal"}  # actions that a race has no use for
WALK_ACTIONS = {binding.action.partition("(")[0] for binding in WALK_KEYS}
