"""Small convolutional networks over frames: trained with PyTorch, run with NumPy alone."""
