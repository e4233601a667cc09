"""How a challenge went, with the command that plays it again."""

from dataclasses import asdict, dataclass
from typing import Any

from rich.text import Text


@dataclass(frozen=True)
class Outcome:
    challenge: str
    seed: int
    answer: str
    reached: int
    goal: int
    said: str

    @property
    def passed(self) -> bool:
        return self.reached >= self.goal

    @property
    def command(self) -> str:
        return f"mcmc-tui shapes --challenge {self.challenge} --seed {self.seed} --answer {self.answer}"

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "passed": self.passed}

    def card_text(self) -> Text:
        then = "[key]C[/] lists the challenges. [key]q[/] quits, and prints a line that a teacher can check."
        return Text.assemble((f"{self.said}.\n", "strong"), Text.from_markup(then))

    def report(self, width: int) -> Text:
        verdict = ("passed", "taken") if self.passed else ("not passed", "refused")
        heading = f"Challenge {self.challenge}, seed {self.seed}: "
        command = (
            self.command
            if len(self.command) < width
            else self.command.replace(" --answer", " \\\n  --answer")
        )
        return Text.assemble((heading, "strong"), verdict, f".\n{self.said}. To check it, run:\n{command}")
