"""Environments for reinforcement learning. docs/environments.md describes them."""

try:
    from ._mujoco import MujocoEyes
    from ._parallel import ParallelEnv, parallel_env
    from ._vector import VectorEnv, vector_env
except ModuleNotFoundError as error:
    raise ImportError(f"`mindseye.envs` lacks {error.name}, and needs its extra: pip install 'mindseye[envs]'") from error

__all__ = ["MujocoEyes", "ParallelEnv", "VectorEnv", "parallel_env", "vector_env"]
