"""Windows: each rank's buffers in a group, which the other ranks' cores use like any GM.

Ranks run side by side. A write to a peer's window is posted, and needs no reply. When every rank is
blocked, the coordinator starts a round, in which each rank applies the posts that it has received,
in order of virtual time. A read gets only the writes that come before it, so it makes no difference
when its owner serves it. Results therefore repeat.
"""
