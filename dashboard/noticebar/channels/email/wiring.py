from noticebar.channels.wiring import SLICE

__all__ = ["SLICE"]
