"""The contract of each kind of component.

Audio is ``(samples,)`` or ``(samples, channels)``; features are ``(frames, bins)``.
"""
