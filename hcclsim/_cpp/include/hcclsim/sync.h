// The classes around flags and mutexes. The functions come from the table.
#pragma once

namespace AscendC {

template <pipe_t source, pipe_t target>
struct TQueSync : hcclsim::Object {
    hcclsim::Value hcclsim_value() const { return made("TQueSync", {source, target}); }
    void SetFlag(int32_t id) { hcclsim::call("TQueSync::SetFlag", {*this, id}); }
    void WaitFlag(int32_t id) { hcclsim::call("TQueSync::WaitFlag", {*this, id}); }
};

// It only keeps the compiler from moving accesses across it.
inline void Barrier() {}

using MutexID = uint8_t;

struct Mutex {
    template <pipe_t pipe> static void Lock(MutexID id) {
        hcclsim::call("Mutex::Lock", {id, pipe});
    }
    template <pipe_t pipe> static void Unlock(MutexID id) {
        hcclsim::call("Mutex::Unlock", {id, pipe});
    }
};

}  // namespace AscendC

#include "cube_groups.h"
