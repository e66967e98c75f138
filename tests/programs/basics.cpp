// The calls that need no kernel, on a2.
#include <initializer_list>
#include <thread>

#include "check.h"
#include "matmul_tilings.h"
#include "tiling/platform/platform_ascendc.h"

static void StartAndContexts()
{
    aclrtStream stream;
    aclrtContext first, second, current;
    REFUSED(ACL_ERROR_RT_CONTEXT_NULL, "aclrtSetDevice", aclrtCreateStream(&stream));
    EXPECT(true, aclGetRecentErrMsg() == nullptr);
    EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL));
    EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtGetLastError(ACL_RT_THREAD_LEVEL));
    MUST(aclrtGetLastError(ACL_RT_THREAD_LEVEL));
    MUST(aclInit(nullptr));
    EXPECT(ACL_ERROR_REPEAT_INITIALIZE, aclInit(nullptr));
    MUST(aclFinalize());
    EXPECT(ACL_ERROR_REPEAT_FINALIZE, aclFinalize());
    MUST(aclInit(""));
    EXPECT(ACL_ERROR_RT_INVALID_DEVICEID, aclrtSetDevice(1));

    MUST(aclrtSetDevice(0));
    MUST(aclrtGetCurrentContext(&first));
    stream = NewStream();
    int32_t* words = NewWords();
    std::thread([&] {
        EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtSynchronizeStream(stream));
        MUST(aclrtSetDevice(0));
        MUST(aclrtSynchronizeStream(stream));
        MUST(aclrtResetDevice(0));
    }).join();
    MUST(aclrtCreateContext(&second, 0));
    EXPECT(ACL_ERROR_RT_STREAM_CONTEXT, aclrtSynchronizeStream(stream));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtDestroyContext(first));
    MUST(aclrtDestroyContext(second));
    EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtSetCurrentContext(second));
    MUST(aclrtGetCurrentContext(&current));
    EXPECT(true, current == first);

    MUST(aclrtResetDevice(0));
    EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtSynchronizeStream(stream));
    MUST(aclrtSetDevice(0));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(words));
}

static size_t FreeBytes()
{
    size_t free, total;
    MUST(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
    return free;
}

static void Memory()
{
    const auto policy = ACL_MEM_MALLOC_HUGE_FIRST;
    const size_t before = FreeBytes();
    char *device, *exact, *pinned, host[8] = "abcdefg";
    MUST(aclrtMalloc((void**)&device, 33, policy));
    EXPECT(96, before - FreeBytes());
    MUST(aclrtMallocAlign32((void**)&exact, 33, policy));
    EXPECT(96 + 64, before - FreeBytes());
    MUST(aclrtMallocHost((void**)&pinned, 8));
    EXPECT(0, ((uintptr_t)device | (uintptr_t)pinned) % 64);
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtMalloc(nullptr, 8, policy));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtMalloc((void**)&exact, 0, policy));
    EXPECT(ACL_ERROR_RT_MEMORY_ALLOCATION, aclrtMalloc((void**)&exact, SIZE_MAX, policy));

    MUST(aclrtMemset(device, 8, '-', 8));
    MUST(aclrtMemcpy2d(device, 3, host, 2, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE));
    MUST(aclrtMemsetAsync(device + 7, 1, 0, 1, nullptr));
    MUST(aclrtMemcpy2dAsync(pinned, 8, device, 8, 8, 1, ACL_MEMCPY_DEVICE_TO_HOST, nullptr));
    MUST(aclrtSynchronizeStream(nullptr));
    EXPECT(0, std::strcmp(pinned, "ab-cd-e"));
    MUST(aclrtMemcpy(host + 1, 7, host, 3, ACL_MEMCPY_HOST_TO_HOST));
    EXPECT(0, std::strcmp(host, "aabcefg"));

    const auto kind = ACL_MEMCPY_DEFAULT;
    MUST(aclrtMemcpy(device, 0, host, 0, kind));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtMemcpy(device, 4, host, 8, kind));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtMemcpy(nullptr, 8, host, 8, kind));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtMemcpy2d(device, 1, host, 2, 2, 2, kind));
    EXPECT(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, aclrtMemcpyAsync(pinned, 8, host, 8, ACL_MEMCPY_HOST_TO_HOST, nullptr));
    REFUSED(ACL_ERROR_RT_PARAM_INVALID, "overrun", aclrtMemcpy(device + 90, 8, host, 8, kind));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtMemcpy(host, 8, (void*)0x10, 8, kind));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtMemset(host, 8, 0, 8));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclrtFree(nullptr));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(pinned));
    MUST(aclrtFree(device));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtFree(device));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtMemcpy(device, 8, host, 8, kind));
    MUST(aclrtFreeHost(pinned));
}

static void Events()
{
    aclrtStream stream = NewStream();
    aclrtEvent start, end;
    aclrtEventRecordedStatus recorded;
    aclrtStreamStatus status;
    float milliseconds;
    MUST(aclrtCreateEvent(&start));
    MUST(aclrtCreateEventWithFlag(&end, ACL_EVENT_TIME_LINE | ACL_EVENT_SYNC));
    int32_t* words = NewWords();
    MUST(aclrtRecordEvent(start, stream));
    MUST(aclrtMemsetAsync(words, 4, 1, 4, stream));
    MUST(aclrtRecordEvent(end, stream));
    MUST(aclrtStreamQuery(stream, &status));
    EXPECT(ACL_STREAM_STATUS_NOT_READY, status);
    MUST(aclrtSynchronizeEvent(end));
    MUST(aclrtQueryEventStatus(end, &recorded));
    EXPECT(ACL_EVENT_RECORDED_STATUS_COMPLETE, recorded);
    MUST(aclrtEventElapsedTime(&milliseconds, start, end));
    EXPECT(10, milliseconds * 1000 + 0.5);
    uint64_t startUs = 0, endUs = 0;
    MUST(aclrtEventGetTimestamp(start, &startUs));
    MUST(aclrtEventGetTimestamp(end, &endUs));
    EXPECT(true, endUs - startUs >= 9 && endUs - startUs <= 11);
    MUST(aclrtResetEvent(end, stream));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclrtEventElapsedTime(&milliseconds, start, end));
    MUST(aclrtDestroyEvent(end));
    EXPECT(ACL_ERROR_RT_INVALID_HANDLE, aclrtRecordEvent(end, stream));
    EXPECT(ACL_ERROR_RT_INVALID_HANDLE, aclrtSynchronizeEvent(stream));
    EXPECT(ACL_ERROR_RT_STREAM_CONTEXT, aclrtSynchronizeStream(&status));
    MUST(aclrtDestroyStream(stream));
}

static void Capture(const char* dotFile)
{
    aclrtStream stream = NewStream(), branch = NewStream();
    aclmdlRI model = &model;
    aclmdlRICaptureStatus status;
    aclrtEvent event;
    int32_t *words = NewWords(), host = 0;
    MUST(aclrtCreateEventExWithFlag(&event, ACL_EVENT_SYNC));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclmdlRICaptureBegin(nullptr, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclmdlRICaptureEnd(nullptr, &model));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclmdlRICaptureGetInfo(nullptr, &status, &model));
    EXPECT(ACL_ERROR_INVALID_PARAM, aclmdlRICaptureGetInfo(stream, nullptr, nullptr));
    EXPECT(ACL_ERROR_RT_PARAM_INVALID, aclmdlRICaptureBegin(stream, static_cast<aclmdlRICaptureMode>(3)));
    for (bool joins : {false, true}) {
        MUST(aclmdlRICaptureBegin(stream, ACL_MODEL_RI_CAPTURE_MODE_GLOBAL));
        EXPECT(ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT, aclrtMemcpy(words, 4, &host, 4, ACL_MEMCPY_DEFAULT));
        EXPECT(ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC, aclrtMemcpyAsync(words, 4, &host, 4, ACL_MEMCPY_DEFAULT, branch));
        MUST(aclrtRecordEvent(event, stream));
        MUST(aclrtStreamWaitEvent(branch, event));
        MUST(aclmdlRICaptureGetInfo(branch, &status, nullptr));
        EXPECT(ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE, status);
        MUST(aclrtMemsetAsync(words, 1, 7, 1, branch));
        if (joins) {
            MUST(aclrtRecordEvent(event, branch));
            MUST(aclrtStreamWaitEvent(stream, event));
        }
        EXPECT(joins ? ACL_SUCCESS : ACL_ERROR_RT_STREAM_UNJOINED, aclmdlRICaptureEnd(stream, &model));
        EXPECT(joins, model != nullptr);
    }
    EXPECT(0, Result(words));
    MUST(aclmdlRIExecuteAsync(model, nullptr));
    EXPECT(7, Result(words));
    MUST(aicsimModelWriteDot(model, dotFile));
    MUST(aclmdlRIDestroy(model));
}

static void Queries()
{
    using platform_ascendc::CoreMemType;
    auto platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    int64_t value;
    uint64_t bytes;
    MUST(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &value));
    EXPECT(48, value);
    EXPECT(48, platform.GetCoreNum());
    MUST(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_AICORE_CORE_NUM, &value));
    EXPECT(value, platform.GetCoreNumAic());
    MUST(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_L2_CACHE_SIZE, &value));
    platform.GetCoreMemSize(CoreMemType::L2, bytes);
    EXPECT(value, bytes);
    platform.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
    platform.GetCoreMemSize(CoreMemType::UB, bytes);
    EXPECT(((192 - 16) << 10) - 256, bytes);
    EXPECT(3, platform.CalcTschNumBlocks(5, 24, 48));
    EXPECT(16 << 20, platform.GetLibApiWorkSpaceSize());
    EXPECT(true, platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND910B);
    EXPECT(0, std::strcmp(aclrtGetSocName(), "Ascend910B1"));
    EXPECT(0x3e00, aclFloatToFloat16(1.5f));
    EXPECT(-2, aclFloat16ToFloat(0xc000));
}

int main(int, char** arguments)
{
    StartAndContexts();
    Memory();
    Events();
    Capture(arguments[1]);
    Queries();
    MatmulTilings();
    std::puts("passed");
}
