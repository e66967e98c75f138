// The marks that a program leaves for the vendor's profiler. With no profiler attached they record nothing, as here.
#pragma once
#include "acl/acl_base.h"

static inline void* aclprofCreateStamp(void)
{
    static char stamp;
    return &stamp;
}

static inline void aclprofDestroyStamp(void* stamp) { (void)stamp; }
static inline aclError aclprofMark(void* stamp) { return stamp != NULL ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM; }
static inline aclError aclprofPush(void* stamp) { return aclprofMark(stamp); }
static inline aclError aclprofPop(void) { return ACL_SUCCESS; }

static inline aclError aclprofSetStampTraceMessage(void* stamp, const char* msg, uint32_t msgLen)
{
    (void)msgLen;
    return msg != NULL ? aclprofMark(stamp) : ACL_ERROR_INVALID_PARAM;
}

static inline aclError aclprofMarkEx(const char* msg, size_t msgLen, aclrtStream stream)
{
    (void)msgLen;
    (void)stream;
    return msg != NULL ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

static inline aclError aclprofRangeStart(void* stamp, uint32_t* rangeId)
{
    if (rangeId == NULL) {
        return ACL_ERROR_INVALID_PARAM;
    }
    *rangeId = 0;
    return aclprofMark(stamp);
}

static inline aclError aclprofRangeStop(uint32_t rangeId)
{
    (void)rangeId;
    return ACL_SUCCESS;
}
