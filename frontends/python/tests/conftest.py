import os
import signal
import sys

# A shell's background job ignores Ctrl-C, and the tests that press it would then run for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)

# MuJoCo's own renderer, which the mirror is held to, then needs no display.
if sys.platform == "linux":
    os.environ.setdefault("MUJOCO_GL", "egl")
    os.environ.setdefault("EGL_PLATFORM", "surfaceless")
