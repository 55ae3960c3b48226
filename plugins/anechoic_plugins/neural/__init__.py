"""Small convolutional networks over frames: trained with PyTorch, run with NumPy alone."""

from anechoic import Trainable, import_extra


class Neural(Trainable):
    """A component that trains a network."""

    def check_trainable(self) -> None:
        import_extra("torch", extra="train")
