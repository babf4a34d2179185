from noticebar.deliveries.planning import queue_digests, send_now

__all__ = ["queue_digests", "send_now"]
