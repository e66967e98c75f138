// Usage: IMAGE LISTING LIBRARY, which are made from kernels.cpp and operators.cpp.
#include <fstream>
#include <iterator>
#include <vector>

#include "check.h"
#include "pair.h"

static const int BAD = ACL_ERROR_RT_PARAM_INVALID;

static std::vector<char> Read(const char* path)
{
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

static aclrtBinaryLoadOptions* Option(aclrtBinaryLoadOptionType type, uint32_t value)
{
    static aclrtBinaryLoadOption option;
    static aclrtBinaryLoadOptions options{&option, 1};
    option = {type, {value}};
    return &options;
}

static aclrtFuncHandle Function(aclrtBinHandle binary, const char* name)
{
    aclrtFuncHandle function;
    MUST(aclrtBinaryGetFunction(binary, name, &function));
    return function;
}

template <typename... Values>
static aclrtArgsHandle Arguments(aclrtFuncHandle function, Values... values)
{
    aclrtArgsHandle arguments;
    aclrtParamHandle parameter;
    MUST(aclrtKernelArgsInit(function, &arguments));
    MUST((aclrtKernelArgsAppend(arguments, &values, sizeof values, &parameter) + ...));
    MUST(aclrtKernelArgsFinalize(arguments));
    return arguments;
}

static size_t FreeBytes()
{
    size_t free, total;
    MUST(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
    return free;
}

static void LoadOptions(const char* path)
{
    const std::vector<char> image = Read(path);
    aclrtBinHandle binary;
    aclrtFuncHandle function;
    const auto load = [&](auto* options) { return aclrtBinaryLoadFromData(image.data(), image.size(), options, &binary); };
    const size_t free = FreeBytes();
    MUST(load(Option(ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD, 1)));
    EXPECT(free, FreeBytes());
    Function(binary, "keyed");
    EXPECT(true, FreeBytes() < free);
    REFUSED(BAD, "combine", aclrtBinaryGetFunction(binary, "missing", &function));
    EXPECT(BAD, aclrtRegisterCpuFunc(binary, "Add", "Add", &function));
    MUST(aclrtBinaryUnLoad(binary));
    EXPECT(ACL_ERROR_RT_INVALID_HANDLE, aclrtBinaryUnLoad(binary));

    MUST(load(Option(ACL_RT_BINARY_LOAD_OPT_MAGIC, ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE)));
    REFUSED(BAD, "cube cores", aclrtBinaryGetFunction(binary, "vector_only", &function));
    aclrtBinaryLoadOptions empty{nullptr, 1};
    EXPECT(BAD, load(&empty));
    EXPECT(BAD, load(Option(ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD, 2)));
    EXPECT(BAD, load(Option(aclrtBinaryLoadOptionType{}, 0)));
    EXPECT(BAD, load(Option(ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, 1)));
    REFUSED(BAD, "not a shared library", load(Option(ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, 2)));
    EXPECT(BAD, aclrtBinaryLoadFromData(image.data(), 0, nullptr, &binary));
    EXPECT(BAD, aclrtBinaryLoadFromFile(path, Option(ACL_RT_BINARY_LOAD_OPT_MAGIC, ACL_RT_BINARY_MAGIC_ELF_AICORE), &binary));
    EXPECT(BAD, aclrtBinaryLoadFromFile(path, Option(ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, 2), &binary));
    REFUSED(BAD, "missing.o", aclrtBinaryLoadFromFile("missing.o", nullptr, &binary));
}

static void Launches(aclrtBinHandle binary, aclrtStream stream, int32_t* words)
{
    aclrtFuncHandle combine = Function(binary, "combine");
    struct {
        int32_t* out;
        int32_t factor;
        Pair pair;
    } block{words, 2, {3, 4}};
    int32_t* onDevice = NewWords();
    MUST(aclrtMemcpy(onDevice, sizeof block, &block, sizeof block, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclrtLaunchKernel(combine, 1, onDevice, sizeof block, stream));
    EXPECT(10, Result(words));
    REFUSED(BAD, "device memory", aclrtLaunchKernel(combine, 1, &block, sizeof block, stream));
    block.factor = 3;
    void* values[] = {&block.out, &block.factor, &block.pair};
    MUST(aclrtLaunchKernelWithArgsArray(combine, 1, stream, nullptr, values));
    EXPECT(13, Result(words));
    // Appended values lie 8 bytes apart, so the padding after the factor becomes the pair's first member.
    MUST(aclrtLaunchKernelWithConfig(combine, 1, stream, nullptr, Arguments(combine, words, 9, 6), nullptr));
    EXPECT(6, Result(words));

    uint64_t withData[] = {reinterpret_cast<uint64_t>(words), 0, 77};
    aclrtPlaceHolderInfo placeholder{8, 16};
    MUST(aclrtLaunchKernelWithHostArgs(Function(binary, "keyed"), 1, stream, nullptr, withData, 24, &placeholder, 1));
    EXPECT(77, Result(words));

    aclrtArgsHandle arguments;
    aclrtParamHandle parameter;
    MUST(aclrtKernelArgsInit(combine, &arguments));
    MUST(aclrtKernelArgsAppend(arguments, &block, sizeof block, &parameter));
    EXPECT(BAD, aclrtLaunchKernelWithConfig(combine, 1, stream, nullptr, arguments, nullptr));
    MUST(aclrtKernelArgsFinalize(arguments));
    EXPECT(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, aclrtKernelArgsAppend(arguments, &block, 4, &parameter));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtLaunchKernelWithConfig(combine, 0, stream, nullptr, arguments, nullptr));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtLaunchKernelWithConfig(combine, 1, stream, nullptr, arguments, &block));
    block.factor = 4;
    MUST(aclrtKernelArgsParaUpdate(arguments, parameter, &block, sizeof block));
    aclrtLaunchKernelAttr attribute{ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT, {}};
    attribute.value.timeout = 1;
    aclrtLaunchKernelCfg configuration{&attribute, 1};
    MUST(aclrtLaunchKernelWithConfig(combine, 1, stream, &configuration, arguments, nullptr));
    EXPECT(16, Result(words));
    aclrtLaunchKernelAttr pair[] = {attribute, {ACL_RT_LAUNCH_KERNEL_ATTR_TIMEOUT_US, {}}};
    configuration = {pair, 2};
    REFUSED(BAD, "both", aclrtLaunchKernelWithConfig(combine, 1, stream, &configuration, arguments, nullptr));
    pair[1] = {ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE, {2}};
    REFUSED(BAD, "schemMode", aclrtLaunchKernelWithConfig(combine, 1, stream, &configuration, arguments, nullptr));
    pair[1] = {ACL_RT_LAUNCH_KERNEL_ATTR_ENABLE_PROFILING, {1}};
    MUST(aclrtLaunchKernelWithConfig(combine, 1, stream, &configuration, arguments, nullptr));
    EXPECT(16, Result(words));

    MUST(aclrtKernelArgsInit(combine, &arguments));
    EXPECT(BAD, aclrtKernelArgsAppend(arguments, std::vector<char>(65537).data(), 65537, &parameter));
    for (int count = 1; count <= 129; ++count) {
        EXPECT(count <= 128 ? ACL_SUCCESS : BAD, aclrtKernelArgsAppend(arguments, &block, 1, &parameter));
    }
}

static void Operators(const char* listing, std::vector<char> library, aclrtStream stream, int32_t* words)
{
    aclrtBinHandle binary;
    aclrtFuncHandle function, again;
    const auto launch = [&](aclrtFuncHandle which, uint32_t blocks, uint8_t step) {
        MUST(aclrtLaunchKernelWithConfig(which, blocks, stream, nullptr, Arguments(which, step, words), nullptr));
    };
    for (uint32_t mode : {0, 1}) {
        MUST(aclrtBinaryLoadFromFile(listing, Option(ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, mode), &binary));
        EXPECT(BAD, aclrtBinaryGetFunction(binary, "NoInfo", &function));
        EXPECT(mode == 0 ? BAD : ACL_SUCCESS, aclrtBinaryGetFunction(binary, "NotBuiltIn", &function));
        MUST(aclrtMemsetAsync(words, 1, 100, 1, stream));
        launch(Function(binary, "Increase"), 1, mode + 1);
        MUST(aclrtBinaryUnLoad(binary));
        EXPECT(101 + mode, Result(words));
    }

    const auto load = [&](size_t bytes) {
        return aclrtBinaryLoadFromData(library.data(), bytes, Option(ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE, 2), &binary);
    };
    REFUSED(BAD, "truncated", load(library.size() / 2));
    MUST(load(library.size()));
    REFUSED(BAD, "Absent", aclrtRegisterCpuFunc(binary, "Absent", "Absent", &function));
    MUST(aclrtRegisterCpuFunc(binary, "RunCpuKernelWithBlock", "Blocks", &function));
    MUST(aclrtRegisterCpuFunc(binary, "RunCpuKernelWithBlock", "Blocks", &again));
    EXPECT(true, function == again);
    launch(function, 3, 0);
    EXPECT(32, Result(words + 2));
    MUST(aclrtRegisterCpuFunc(binary, "Add", "Increase", &function));
    launch(function, 1, 0);
    REFUSED(ACL_ERROR_RT_AICPU_EXCEPTION, "returned 3", aclrtSynchronizeStream(stream));

    // The two hazards of this program. In the first, the operator would crash if it ran.
    aclmdlRI model;
    int32_t* freed = NewWords();
    MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    MUST(aclrtLaunchKernelWithConfig(function, 1, stream, nullptr, Arguments(function, uint8_t{1}, freed), nullptr));
    MUST(aclmdlRICaptureEnd(stream, &model));
    MUST(aclrtFree(freed));
    MUST(aclmdlRIExecuteAsync(model, stream));
    REFUSED(ACL_ERROR_RT_MODEL_EXECUTE, "freed", aclrtSynchronizeStream(stream));
    launch(function, 1, 1);
    MUST(aclrtMemset(words, 4, 0, 4));
#ifndef __aarch64__
    library[18] = static_cast<char>(183);
    REFUSED(BAD, "vendor's compiler", load(library.size()));
#endif
}

int main(int, char** paths)
{
    aclrtBinHandle binary;
    MUST(aclrtSetDevice(0));
    LoadOptions(paths[1]);
    MUST(aclrtBinaryLoadFromFile(paths[1], nullptr, &binary));
    Launches(binary, NewStream(), NewWords());
    Operators(paths[2], Read(paths[3]), NewStream(), NewWords());
    std::puts("passed");
}
