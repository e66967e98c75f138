// The vendor's language extensions that mean nothing here. Memories are told apart by address, not by type.
#pragma once

#define __gm__
#define __ubuf__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __local_mem__

#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __check_sync_alias__
#define __sync_alias__
#define __sync_noalias__

// Every global is private to its block.
#define __BLOCK_LOCAL__
#define __WORKGROUP_LOCAL__

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
