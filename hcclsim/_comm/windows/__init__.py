"""Windows: each rank's two buffers in a group, which the other ranks' cores use like any GM.

A rank touches windows only while it holds the floor, so all accesses fall in one order that does
not depend on timing. The owner is then blocked, and serves each access as it is made.
"""
