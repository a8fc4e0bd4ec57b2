"""Line coverage of C++ sources, in the reports of coverage.py."""
