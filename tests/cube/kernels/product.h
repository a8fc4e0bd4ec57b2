// What the kernels in this folder share.
#include "kernel_operator.h"
using namespace AscendC;

template <typename T> auto gm(T* p)
{
    GlobalTensor<T> t;
    t.SetGlobalBuffer(p);
    return t;
}
template <typename T> LocalTensor<T> ub(int address, int size)
{
    return {TPosition::VECIN, address, size};
}
inline void drain() { PipeBarrier<PIPE_ALL>(); }
template <typename T> LocalTensor<T> at(TPosition position, int address = 0)
{
    return {position, address, 0};
}
constexpr uint64_t ONE = 0x3F800000;  // A quant word whose scale is 1.

// A and B are 32 by 32. Each result takes the next 1024 floats.
struct Product {
    GlobalTensor<half> a, b;
    GlobalTensor<float> out;
    LocalTensor<half> a1 = at<half>(TPosition::A1), b1 = at<half>(TPosition::B1, 2048);
    LocalTensor<half> a2 = at<half>(TPosition::A2), b2 = at<half>(TPosition::B2);
    LocalTensor<float> c = at<float>(TPosition::CO1);
    LocalTensor<uint64_t> words = at<uint64_t>(TPosition::C1, 8192);

    GlobalTensor<float> next()
    {
        drain();
        auto result = out;
        out = out[1024];
        return result;
    }
    void store()
    {
        Fixpipe(next(), c, {32, 32, 32, 32, false});
        drain();
    }
    void multiply()
    {
        drain();
        Mmad(c, a2, b2, {32, 32, 32, 0, false, true});
        store();
    }
    void fetch()
    {
        DataCopy(a1, a, {1, 32, 32, 0, 32, 32, 1, 0});
        DataCopy<half>(b1, b, Nd2NzParams(1, 32, 32, 0, 32, 32, 1, 0));
        Fill(words.ReinterpretCast<uint32_t>(), {1, 8, 0, uint32_t(ONE)});
        drain();
    }
    template <typename T> LoadData3DParamsV2<T> whole()
    {
        const uint8_t pads[4] = {};
        return {pads, 1, 32, 32, 32, 32, 0, 0, 1, 1, 1, 1, 1, 1, false, false, 0};
    }
};
