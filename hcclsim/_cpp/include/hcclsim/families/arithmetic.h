// Masks, element-wise calls, casts, comparisons and fills.
#pragma once
