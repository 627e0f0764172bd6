"""`python -m lakediff` is the command."""

import os
import subprocess
import sys

from ._command import Error, find_binary

if __name__ == "__main__":
    try:
        command = [find_binary(), *sys.argv[1:]]
        if sys.platform == "win32":  # There exec would return to the shell at once.
            sys.exit(subprocess.call(command))
        os.execv(command[0], command)
    except (Error, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
