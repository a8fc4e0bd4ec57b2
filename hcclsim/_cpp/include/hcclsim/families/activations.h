// The high-level mathematics, activations and SoftMax family.
#pragma once
