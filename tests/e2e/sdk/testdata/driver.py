"""Usage: driver.py STACK preview|up|destroy [--expect-no-changes]

Runs the working directory's __main__.py through the Automation API, in place of Python's language host.
"""

import os
import runpy
import sys

from pulumi import automation


def program() -> None:
    runpy.run_path("__main__.py", run_name="__main__")


def main(stack_name: str, command: str, *flags: str) -> None:
    workspace = automation.LocalWorkspace(work_dir=os.getcwd(), program=program)
    stack = automation.Stack.select(stack_name, workspace)
    if command == "destroy":
        print(stack.destroy(run_program=True).stdout)
        return
    unchanged = "--expect-no-changes" in flags
    result = stack.up() if command == "up" else stack.preview(diff=True, expect_no_changes=unchanged)
    print(result.stdout, result.stderr)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except automation.CommandError as error:
        sys.exit(str(error))
