"""TPipe's allocator, and queues."""
