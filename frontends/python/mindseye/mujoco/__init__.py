"""Eyes for a MuJoCo model. It needs the extra: pip install 'mindseye[mujoco]'."""

from ._mirror import Mirror

__all__ = ["Mirror"]
