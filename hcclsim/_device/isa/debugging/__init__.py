"""The calls with which a kernel is debugged on a device."""
