// Reductions, gathers, transposes, sorting, and the copies that rearrange.
#pragma once
