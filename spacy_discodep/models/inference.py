"""Running modules without gradients."""

from contextlib import AbstractContextManager

import torch


def without_gradients(device: torch.device) -> AbstractContextManager[None]:
    """Give the context in which to predict on a device.

    Inference mode speeds up a CPU's many small operations. It is also stricter than
    `no_grad`, so other devices, where it is untested, do without it.
    """
    return torch.inference_mode() if device.type == "cpu" else torch.no_grad()
