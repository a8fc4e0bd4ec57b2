// Buffer pools, synchronisation between cores, shapes and debugging.
#pragma once
