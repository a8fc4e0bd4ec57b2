// The high-level reductions, normalisations, quantisation and changes of shape.
#pragma once
