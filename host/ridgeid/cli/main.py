"""The `ridgeid` command: its table of subcommands, and how each of them fails."""

import importlib
import signal
import sys
from typing import Any

import click
from click.exceptions import Exit, NoArgsIsHelpError

from ridgeid.cli.output import warn
from ridgeid.errors import RidgeidError

# Command: its module in ridgeid.cli.
COMMANDS: dict[str, str] = {
    # Fingers
    "demo": "demo",
    "enroll": "enroll",
    "identify": "identify",
    "list": "fingers",
    "delete": "fingers",
    "explain": "explain",
    "reindex": "fingers",
    # Devices
    "pair": "keys",
    "flash": "transfer",
    "backup": "transfer",
    "sync": "transfer",
    "config": "config",
    "keys": "keys",
    # Boards and sensors
    "emulate": "emulate",
    "firmware": "firmware",
    "update-firmware": "firmware",
    "capture": "capture",
    "doctor": "doctor",
    # Models
    "train": "train",
    # Synthetic prints and evaluation
    "synth": "synth",
    "evaluate": "evaluate",
    # Distinct features
    "locate": "locate",
    # Clustering
    "cluster": "cluster",
}


class Commands(click.Group):
    """Loads a command only when it is needed, and turns expected failures into one line."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"ridgeid.cli.{COMMANDS[cmd_name]}")
        commands = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if close := get_close_matches(args[0], COMMANDS, n=1):
                raise RidgeidError(f"no command {args[0]!r}", f"did you mean `{close[0]}`?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when a reader such as `head` leaves
        except (Exit, NoArgsIsHelpError):
            raise
        except click.UsageError as error:
            cause = " ".join(error.format_message().split()).removesuffix(".")
            warn(f"error: {cause} (see `{(error.ctx or ctx).command_path} --help`)")
        except RidgeidError as error:
            warn(f"error: {error}")
        except OSError as error:
            warn(
                f"error: {error.filename}: {error.strerror}"
                if error.filename
                else f"error: {error}"
            )
        except KeyboardInterrupt:
            warn("interrupted")
            ctx.exit(128 + signal.SIGINT)
        except Exception:  # Python's own status, 1, would read as "no match"
            sys.excepthook(*sys.exc_info())
        raise SystemExit(2)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ridgeid")
def main() -> None:
    """Identify a finger among thousands, on this computer or on a microcontroller."""
