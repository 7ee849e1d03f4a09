"""Tensors, and arrays on other devices, as their NumPy values."""

from typing import Any

import numpy as np

from fourfold.base.arrays import BFLOAT16


def as_numpy(values: Any) -> Any:
    """A tensor or an Array API array in main memory, without gradients. Others are unchanged."""
    kind = type(values)  # pandas would take an attribute for the name of a row or column
    if isinstance(values, np.ndarray | np.generic):
        return values
    if hasattr(kind, "detach"):  # PyTorch's, perhaps on a GPU or in a type that NumPy lacks
        tensor = values.detach().cpu()
        is_bfloat = "bfloat" in str(tensor.dtype)
        return np.asarray(tensor.float()).view(BFLOAT16) if is_bfloat else np.asarray(tensor)
    if hasattr(kind, "__dlpack__") and hasattr(kind, "device"):
        try:
            return np.asarray(values)
        except (RuntimeError, TypeError, ValueError):  # it leaves its device only if asked to
            return np.from_dlpack(values, device="cpu")
    if kind in (list, tuple) and values and hasattr(type(values[0]), "detach"):
        items = [as_numpy(item)[()] if hasattr(item, "detach") else item for item in values]
        # A scalar of NumPy's cannot say that it was a bfloat16.
        is_bfloat = all("bfloat" in str(getattr(item, "dtype", "")) for item in values)
        is_column = is_bfloat and len({np.shape(item) for item in items}) == 1
        return np.array(items).view(BFLOAT16) if is_column else items
    return values


def as_scalar(value: object) -> object:
    """The value in a tensor or an array of one element. Others are unchanged.

    >>> as_scalar(np.array(1)), as_scalar("spam")
    (1, 'spam')
    """
    if value is None or isinstance(value, str | int):
        return value
    array = as_numpy(value)
    return array.item() if isinstance(array, np.ndarray) and array.size == 1 else value
