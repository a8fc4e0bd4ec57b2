// Saturation, scalar conversions and atomics.
#pragma once
