"""The size and tiling functions of mathematics, the activations and the SoftMax family."""
