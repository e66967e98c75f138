// What the AscendCL reference allows and forbids. Usage: SCENARIO [FOLDER].
#include <cmath>
#include <fstream>
#include <string>

#include "check.h"

static const int BAD = ACL_ERROR_RT_PARAM_INVALID, INVALID = ACL_ERROR_INVALID_PARAM;
static const int LACKING = ACL_ERROR_RT_FEATURE_NOT_SUPPORT;

static aclrtEvent NewEvent(decltype(aclrtCreateEventWithFlag)* create, uint32_t flags)
{
    aclrtEvent event;
    MUST(create(&event, flags));
    return event;
}

static aclrtEventRecordedStatus Status(aclrtEvent event)
{
    aclrtEventRecordedStatus status;
    MUST(aclrtQueryEventStatus(event, &status));
    return status;
}

static void Start(const std::string& path)
{
    const auto init = [&](const std::string& text) {
        std::ofstream(path) << text;
        return aclInit(path.c_str());
    };
    int32_t device;
    REFUSED(INVALID, "not a JSON object", init("{\"dump\":"));
    REFUSED(INVALID, "nests 11 deep", init("{\"a\":" + std::string(11, '[') + std::string(11, ']') + "}"));
    EXPECT(ACL_ERROR_RT_INVALID_DEVICEID, init(R"({"defaultDevice": {"default_device": "1"}})"));
    MUST(init("{}"));
    EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtGetDevice(&device));
    MUST(aclFinalize());
    MUST(init(R"({"defaultDevice": {"default_device": "0"}})"));
    MUST(aclrtGetDevice(&device));

    MUST(aclrtSetDevice(0));
    MUST(aclrtSetDevice(0));
    MUST(aclrtResetDevice(0));
    MUST(aclrtResetDeviceForce(0));
    REFUSED(ACL_ERROR_RT_CONTEXT_NULL, "released already", aclrtResetDevice(0));
    EXPECT(ACL_ERROR_RT_CONTEXT_NULL, aclrtResetDeviceForce(0));
}

static void Streams()
{
    aclrtStream stream;
    int32_t* words = NewWords();
    for (uint32_t flags : {ACL_STREAM_FAST_LAUNCH | ACL_STREAM_FAST_SYNC, ACL_STREAM_HUGE, 0x100U}) {
        MUST(aclrtCreateStreamWithConfig(&stream, 0, flags));
        MUST(aclrtMemsetAsync(words, 4, 0, 4, stream));
        EXPECT(BAD, aclrtSynchronizeStreamWithTimeout(stream, 0));
        MUST(aclrtSynchronizeStreamWithTimeout(stream, 1));
    }
    for (uint32_t flags : {ACL_STREAM_PERSISTENT, ACL_STREAM_CPU_SCHEDULE, ACL_STREAM_DEVICE_USE_ONLY}) {
        MUST(aclrtCreateStreamWithConfig(&stream, 0, flags));
        REFUSED(LACKING, "ACL_STREAM_", aclrtMemsetAsync(words, 4, 0, 4, stream));
        MUST(aclrtSynchronizeStream(stream));
        MUST(aclrtDestroyStream(stream));
    }
}

static void Events()
{
    const auto withFlag = aclrtCreateEventWithFlag, extended = aclrtCreateEventExWithFlag;
    aclrtStream stream = NewStream();
    aclrtEvent event;
    MUST(aclrtCreateEvent(&event));
    const struct {
        aclrtEvent event;
        bool startsComplete, waits, resets;
    } kinds[] = {
        {event, false, true, false},
        {NewEvent(withFlag, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE), false, true, true},
        {NewEvent(withFlag, ACL_EVENT_EXTERNAL), false, true, true},
        {NewEvent(withFlag, ACL_EVENT_TIME_LINE), false, false, false},
        {NewEvent(extended, ACL_EVENT_SYNC), true, true, false},
        {NewEvent(extended, ACL_EVENT_IPC), true, true, false},
        {NewEvent(extended, ACL_EVENT_CAPTURE_STREAM_PROGRESS), true, false, false},
    };
    for (const auto& kind : kinds) {
        EXPECT(kind.startsComplete, Status(kind.event));
        MUST(aclrtRecordEvent(kind.event, nullptr));
        EXPECT(kind.waits ? 0 : LACKING, aclrtStreamWaitEvent(stream, kind.event));
        EXPECT(kind.resets ? 0 : LACKING, aclrtResetEvent(kind.event, stream));
        MUST(aclrtSynchronizeDevice());
        EXPECT(!kind.resets, Status(kind.event));
    }
    EXPECT(LACKING, aclrtStreamWaitEvent(stream, NewEvent(withFlag, ACL_EVENT_EXTERNAL)));
    EXPECT(BAD, aclrtRecordEvent(NewEvent(withFlag, ACL_EVENT_DEVICE_USE_ONLY), stream));
    EXPECT(BAD, withFlag(&event, ACL_EVENT_EXTERNAL | ACL_EVENT_SYNC));
    EXPECT(BAD, withFlag(&event, ACL_EVENT_IPC));
    EXPECT(BAD, extended(&event, ACL_EVENT_IPC | ACL_EVENT_SYNC));
}

static size_t FreeBytes(aclrtMemAttr attribute)
{
    size_t free, total;
    MUST(aclrtGetMemInfo(attribute, &free, &total));
    return free;
}

static void Allocations()
{
    void* pointer;
    for (int policy : {int(ACL_MEM_MALLOC_HUGE_FIRST_P2P), int(ACL_MEM_TYPE_HIGH_BAND_WIDTH), 99, 6}) {
        const size_t before = FreeBytes(ACL_MEM_HUGE);
        MUST(aclrtMalloc(&pointer, 33, static_cast<aclrtMemMallocPolicy>(policy)));
        EXPECT(policy == ACL_MEM_MALLOC_HUGE1G_ONLY ? 64 : 96, before - FreeBytes(ACL_HBM_MEM_NORMAL));
    }
    size_t bytes;
    EXPECT(BAD, aclrtGetMemInfo(static_cast<aclrtMemAttr>(ACL_MEM_P2P_HUGE1G + 1), &bytes, &bytes));
}

static void Copies()
{
    aclrtStream stream = NewStream();
    int32_t *one = NewWords(), *other = NewWords(), *pinned, host[4] = {1, 2, 3, 4};
    MUST(aclrtMallocHost(reinterpret_cast<void**>(&pinned), 16));
    MUST(aclrtMemcpy2d(one, 8, host, 8, 4, 2, ACL_MEMCPY_DEFAULT));
    for (auto kind : {ACL_MEMCPY_DEVICE_TO_DEVICE, ACL_MEMCPY_DEFAULT, ACL_MEMCPY_HOST_TO_DEVICE}) {
        EXPECT(INVALID, aclrtMemcpy2d(other, 8, one, 8, 4, 2, kind));
    }
    EXPECT(INVALID, aclrtMemcpy2d(pinned, 8, host, 8, 4, 2, ACL_MEMCPY_HOST_TO_HOST));
    EXPECT(INVALID, aclrtMemcpy2dAsync(pinned, 8, host, 8, 4, 2, ACL_MEMCPY_HOST_TO_HOST, stream));
    MUST(aclrtMemcpy2dAsync(other, 8, one, 8, 4, 2, ACL_MEMCPY_DEVICE_TO_DEVICE, stream));
    EXPECT(3, Result(other + 2));

    int32_t *large = NewWords(6 << 18), *larger = NewWords(6 << 18);
    const auto rows = [&](size_t width, size_t height) {
        return aclrtMemcpy2dAsync(large, width, larger, width, width, height, ACL_MEMCPY_DEVICE_TO_DEVICE, stream);
    };
    MUST(rows(5000000, 1));
    REFUSED(BAD, "at most", rows(5000001, 1));
    REFUSED(BAD, "at most", rows(1, (5 << 20) + 1));

    EXPECT(LACKING, aclrtMemcpyAsync(one, 4, pinned, 4, ACL_MEMCPY_HOST_TO_HOST, stream));
    EXPECT(BAD, aclrtMemcpyAsync(other, 4, one, 4, ACL_MEMCPY_INTER_DEVICE_TO_DEVICE, stream));
    *pinned = 5;
    MUST(aclrtMemcpyAsync(one, 4, pinned, 4, ACL_MEMCPY_HOST_TO_BUF_TO_DEVICE, stream));
    *pinned = 6;
    MUST(aclrtFreeHost(pinned));
    MUST(aclrtMemcpyAsync(other, 4, one, 4, ACL_MEMCPY_INNER_DEVICE_TO_DEVICE, stream));
    EXPECT(5, Result(other));
}

static void Queries()
{
    int64_t value = -1;
    MUST(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_MAX_BLOCK_DIM_Z, &value));
    EXPECT(0, value);
    MUST(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_PHY_CHIP_ID, &value));
    EXPECT(LACKING, aclrtGetDeviceInfo(0, ACL_DEV_ATTR_HD_CONNECT_TYPE, &value));
    EXPECT(BAD, aclrtGetLastError(static_cast<aclrtLastErrLevel>(1)));
    EXPECT(LACKING, aclrtGetLastError(ACL_RT_THREAD_LEVEL));
    EXPECT(16, aclDataTypeSize(ACL_COMPLEX128));
    EXPECT(65536, aclFloat16ToFloat(0x7c00));
    EXPECT(-65536, aclFloat16ToFloat(0xfc00));
    EXPECT(98304, aclFloat16ToFloat(0x7e00));
    EXPECT(0x7bff, aclFloatToFloat16(NAN));
    EXPECT(0x7bff, aclFloatToFloat16(1e9f));
    EXPECT(0xfbff, aclFloatToFloat16(-INFINITY));
}

// On the inference product.
static void Limits()
{
    int32_t* words = NewWords();
    void* handle;
    EXPECT(INVALID, aclrtMemcpy2dAsync(words, 4, words + 8, 4, 4, 1, ACL_MEMCPY_DEVICE_TO_DEVICE, nullptr));
    EXPECT(LACKING, aclrtMalloc(&handle, 4, ACL_MEM_MALLOC_HUGE1G_ONLY));
    EXPECT(0, FreeBytes(ACL_MEM_HUGE1G));
    // The default stream is one of the 1,024.
    for (int count = 1; count <= 1024; ++count) {
        EXPECT(count < 1024 ? 0 : ACL_ERROR_RT_NO_STREAM_RESOURCE, aclrtCreateStream(&handle));
        EXPECT(count < 1024, aclrtCreateEventWithFlag(&handle, ACL_EVENT_SYNC) == ACL_SUCCESS);
        NewEvent(aclrtCreateEventExWithFlag, ACL_EVENT_SYNC);
    }
}

// Two streams wait for one event, and the second resets it.
static void Reset(const std::string& when)
{
    aclrtStream first = NewStream(), second = NewStream();
    aclrtEvent event = NewEvent(aclrtCreateEventWithFlag, ACL_EVENT_SYNC);
    MUST(aclrtRecordEvent(event, nullptr));
    if (when != "reset-before") {
        MUST(aclrtStreamWaitEvent(first, event));
    }
    if (when == "reset-after") {
        MUST(aclrtSynchronizeStream(first));
    }
    MUST(aclrtStreamWaitEvent(second, event));
    MUST(aclrtResetEvent(event, second));
    if (when == "reset-before") {
        MUST(aclrtStreamWaitEvent(first, event));
    }
}

int main(int, char** arguments)
{
    const std::string scenario = arguments[1];
    if (scenario == "calls") {
        Start(std::string(arguments[2]) + "/acl.json");
    }
    MUST(aclrtSetDevice(0));
    if (scenario == "calls") {
        Streams();
        Events();
        Allocations();
        Copies();
        Queries();
    } else if (scenario == "limits") {
        Limits();
    } else {
        Reset(scenario);
    }
    std::puts("passed");
}
