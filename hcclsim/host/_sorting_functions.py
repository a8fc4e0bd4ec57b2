"""The size and tiling functions of Sort and TopK."""
