// The C++ register API.
#pragma once
