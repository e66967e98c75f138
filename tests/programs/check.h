// Checks for the test programs. One that fails names its line and makes the program's status 9.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "acl/acl.h"

#define EXPECT(expected, actual)                                                                           \
    do {                                                                                                   \
        const long long got = (actual);                                                                    \
        if (got != static_cast<long long>(expected)) {                                                     \
            std::printf("%s:%d: %s is %lld, not %s\n", __FILE__, __LINE__, #actual, got, #expected);       \
            std::exit(9);                                                                                  \
        }                                                                                                  \
    } while (false)

#define MUST(call) EXPECT(ACL_SUCCESS, call)

// The call fails with `code`, and the text of the error holds `words`.
#define REFUSED(code, words, call)                                    \
    do {                                                              \
        EXPECT(code, call);                                           \
        const char* message = aclGetRecentErrMsg();                   \
        EXPECT(true, message && std::strstr(message, words));         \
    } while (false)

inline aclrtStream NewStream()
{
    aclrtStream stream;
    MUST(aclrtCreateStream(&stream));
    return stream;
}

inline int32_t* NewWords(size_t count = 64)
{
    void* words;
    MUST(aclrtMalloc(&words, 4 * count, ACL_MEM_MALLOC_HUGE_FIRST));
    MUST(aclrtMemset(words, 4 * count, 0, 4 * count));
    return static_cast<int32_t*>(words);
}

// Waits for the device, and reads one word of it.
inline int32_t Result(const int32_t* word)
{
    int32_t value;
    MUST(aclrtSynchronizeDevice());
    MUST(aclrtMemcpy(&value, 4, word, 4, ACL_MEMCPY_DEVICE_TO_HOST));
    return value;
}
