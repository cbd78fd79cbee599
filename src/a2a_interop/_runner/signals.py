"""Lets SIGTERM end a run as Ctrl-C does, with the results so far."""

import signal


def stop_on_sigterm() -> None:
    # A shell starts a background job with SIGINT ignored, and SIGTERM must still end it cleanly.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
