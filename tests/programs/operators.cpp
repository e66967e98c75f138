// AI CPU operators. Their arguments are packed.
#include <cstdint>

struct __attribute__((packed)) Arguments {
    uint8_t step;
    int32_t* word;
};

extern "C" uint32_t Add(void* block)
{
    const auto* arguments = static_cast<Arguments*>(block);
    *arguments->word += arguments->step;
    return arguments->step == 0 ? 3 : 0;
}

extern "C" uint32_t RunCpuKernelWithBlock(void* block, void* position)
{
    const auto* countAndIndex = static_cast<uint32_t*>(position);
    static_cast<Arguments*>(block)->word[countAndIndex[1]] = 10 * countAndIndex[0] + countAndIndex[1];
    return 0;
}
